import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { App, Duration, Stack, Validations } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { AwsSolutionsChecks, NIST80053R5Checks } from 'cdk-nag';
import { Tauscore, TauscoreStack } from 'tauscore/cdk';
import { afterAll, expect, test } from 'vitest';
import { lifecycleOf } from '../../infra/lifecycle.ts';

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
const secured = new Stack(app, 'Secured');
new Tauscore(secured, 'Scores', {
  encryptionKey: new Key(secured, 'Key', { enableKeyRotation: true }),
  vpc: Vpc.fromVpcAttributes(secured, 'Vpc', {
    vpcId: 'vpc-01234567',
    availabilityZones: ['a'],
    privateSubnetIds: ['subnet-01234567'],
    privateSubnetRouteTableIds: ['rtb-01234567'],
  }),
  throttle: { rateLimit: 2.5 },
  retention: { inputs: Duration.days(30), results: Duration.days(730) },
});
Validations.of(app).addPlugins(new AwsSolutionsChecks(app));

test('the stack, and the construct in another stack, pass AwsSolutions and CDK validation', () => {
  const { stacks } = app.synth();
  expect(stacks.flatMap(({ messages }) => messages)).toEqual([]);
  const { pluginReports } = JSON.parse(readFileSync(path.join(outdir, 'validation-report.json'), 'utf8'));
  expect(pluginReports.flatMap(({ violations }) => violations)).toEqual([]);
});

test('with a key and a network it passes NIST 800-53 R5, and without them it does not', () => {
  const rulesBrokenBy = (stack) => {
    const { violations } = new NIST80053R5Checks().validateScope(stack);
    return new Set(violations.map(({ ruleName }) => ruleName.split('R5-')[1]));
  };
  expect(rulesBrokenBy(secured)).toEqual(new Set());
  expect(rulesBrokenBy(own)).toEqual(
    new Set(['CloudWatchLogGroupEncrypted', 'LambdaInsideVPC', 'S3DefaultEncryptionKMS', 'SNSEncryptedKMS']),
  );
});

test('each acknowledged finding is one that the manual lists, and has a reason', () => {
  const acknowledged = secured.node
    .findAll()
    .flatMap(({ node }) => node.metadata)
    .filter(({ type }) => type === Validations.ACKNOWLEDGED_RULES_METADATA_KEY)
    .flatMap(({ data }) => Object.entries(data))
    .filter(([id]) => /AwsSolutions|NIST/.test(id));
  const manual = readFileSync(`${import.meta.dirname}/../../docs/security.md`, 'utf8');
  const listed = [...manual.matchAll(/^\| (?:AwsSolutions|NIST) +\| `(\w+)`/gm)].map(([, rule]) => rule);
  expect(new Set(acknowledged.map(([id]) => id.split('-').at(-1)))).toEqual(new Set(listed));
  for (const [, reason] of acknowledged) expect(reason).toMatch(/^[A-Z].{30,}\.$/);
});

test('a throttle has a burst, and retention expires old versions too but no book or model', () => {
  const template = Template.fromStack(secured);
  template.hasResourceProperties('AWS::ApiGatewayV2::Stage', {
    DefaultRouteSettings: { ThrottlingRateLimit: 2.5, ThrottlingBurstLimit: 3 },
  });
  const daysOf = (retention) =>
    Object.fromEntries(
      lifecycleOf(retention)
        .slice(2)
        .map(({ prefix, expiration, noncurrentVersionExpiration: old }) => [
          prefix,
          [expiration?.toDays(), old.toDays()],
        ]),
    );
  expect(daysOf({ inputs: Duration.days(30), results: Duration.days(730) })).toEqual({
    'runs/': [730, 14],
    'incoming/': [30, 14],
    'results/': [730, 14],
  });
  expect(daysOf({ oldVersions: Duration.days(7) })).toEqual({
    'runs/': [undefined, 14],
    ...Object.fromEntries(
      ['incoming/', 'portfolio/', 'drivers/', 'results/'].map((prefix) => [prefix, [undefined, 7]]),
    ),
  });
  expect(JSON.stringify(template.findResources('AWS::S3::Bucket'))).toContain('"ExpirationInDays":730');
});

test('with no API, a grant is of its functions, and cannot be held to a portfolio', () => {
  const stack = new Stack(new App({ outdir }));
  const scores = new Tauscore(stack, 'Scores', { api: false });
  const role = new Role(stack, 'App', { assumedBy: new AccountRootPrincipal() });
  expect(() => scores.api).toThrow('api: false');
  expect(() => scores.grantScore(role, 'motor')).toThrow('Leave the portfolio out');
  expect(() => scores.grantUpload(role, '*')).toThrow("A portfolio's name");
  scores.grantScore(role);
  const { Statement } = stack.resolve(role.node.findChild('DefaultPolicy').document);
  expect(Statement).toMatchObject([
    { Action: 'lambda:InvokeFunction', Resource: { 'Fn::GetAtt': [expect.stringContaining('instant'), 'Arn'] } },
    { Action: 'cloudformation:DescribeStacks' },
  ]);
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
