import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { App, Stack, Validations } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { AwsSolutionsChecks } from 'cdk-nag';
import { Tauscore, TauscoreStack } from 'tauscore/cdk';
import { afterAll, expect, test } from 'vitest';

const outdir = mkdtempSync(path.join(tmpdir(), 'tauscore-synth-'));
afterAll(() => rmSync(outdir, { recursive: true }));

const app = new App({ outdir, context: { '@aws-cdk/core:validateAgainstDefaultRules': true } });
const own = new TauscoreStack(app, 'Own');
const host = new Stack(app, 'Host');
new Tauscore(host, 'Spain', {
  nightlyAt: '05:07',
  timeZone: 'Europe/Madrid',
  alarmEmail: 'pricing@example.com',
  eventBus: new EventBus(host, 'Bus'),
});
Validations.of(app).addPlugins(new AwsSolutionsChecks(app));

test('the stack, and the construct in another stack, pass AwsSolutions and CDK validation', () => {
  const { stacks } = app.synth();
  expect(stacks.flatMap(({ messages }) => messages)).toEqual([]);
  const { pluginReports } = JSON.parse(readFileSync(path.join(outdir, 'validation-report.json'), 'utf8'));
  expect(pluginReports.flatMap(({ violations }) => violations)).toEqual([]);
});

test('each acknowledged finding is one we know, and has a reason', () => {
  const acknowledged = own.node
    .findAll()
    .flatMap(({ node }) => node.metadata)
    .filter(({ type }) => type === Validations.ACKNOWLEDGED_RULES_METADATA_KEY)
    .flatMap(({ data }) => Object.entries(data))
    .filter(([id]) => id.includes('AwsSolutions'));
  expect(new Set(acknowledged.map(([id]) => id.split('-').at(-1)))).toEqual(
    new Set(['IAM4', 'IAM5', 'L1', 'SF1', 'SF2']),
  );
  for (const [, reason] of acknowledged) expect(reason).toMatch(/^[A-Z].{30,}\.$/);
});

test('the props reach the template', () => {
  const template = Template.fromStack(host);
  template.hasResourceProperties('AWS::Scheduler::Schedule', {
    ScheduleExpression: 'cron(7 5 * * ? *)',
    ScheduleExpressionTimezone: 'Europe/Madrid',
  });
  template.hasResourceProperties('AWS::SNS::Subscription', { Endpoint: 'pricing@example.com' });
  template.hasResourceProperties('AWS::Lambda::Function', {
    Environment: { Variables: { EVENT_BUS_ARN: { 'Fn::GetAtt': ['BusEA82B648', 'Arn'] } } },
  });
});

test('the buckets and their policies outlive the stack', () => {
  for (const type of ['AWS::S3::Bucket', 'AWS::S3::BucketPolicy']) {
    Template.fromStack(own).allResources(type, { DeletionPolicy: 'Retain', UpdateReplacePolicy: 'Retain' });
  }
});
