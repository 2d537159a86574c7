import { describe, expect, test } from 'vitest';
import { MAX_BEHAVIOURS } from '../../shared/config/scorecard-options.ts';
import { MAX_JOINED_SHARDS, MAX_SHARDS, shardTasks } from '../../shared/pipeline/contract.ts';
import { fitTasks } from '../../shared/pipeline/fit-tasks.ts';
import { byScan, MOST_SCANS } from '../../shared/pipeline/scan-tasks.ts';
import { plan } from '../../shared/pipeline/steps/plan.ts';
import { mostSurveys } from '../../shared/pipeline/surveys/surveyor.ts';
import { CONFIG, csv } from '../cloud/books.ts';
import { interpret, newUsage, tasksOf } from '../cloud/emulator/interpreter.ts';
import { namedError, nameOf } from '../cloud/emulator/lambdas.ts';
import { authorizer, roleOf } from '../cloud/emulator/policies.ts';
import { synthesize } from '../cloud/emulator/template.ts';
import { MAX_HISTORY, MAX_PAYLOAD } from '../cloud/harness.ts';

const template = await synthesize();
const bucket = template.one('AWS::S3::Bucket', ({ name }) => name === template.outputs.Bucket);
const functions = template.all('AWS::Lambda::Function').filter((fn) => nameOf(fn) !== 'index');
const definition = JSON.parse(template.one('AWS::StepFunctions::StateMachine').properties.DefinitionString);
const isAllowed = authorizer(template);

describe('storage', () => {
  test('is private, encrypted and versioned, and refuses plain HTTP', () => {
    expect(bucket.properties).toMatchObject({
      BucketEncryption: {
        ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: { SSEAlgorithm: 'AES256' } }],
      },
      VersioningConfiguration: { Status: 'Enabled' },
    });
    expect(Object.values(bucket.properties.PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
    const read = { action: 's3:GetObject', resource: `${bucket.arn}/results/a` };
    expect(isAllowed('operator', read)).toBe(true);
    expect(isAllowed('operator', { ...read, context: { 'aws:SecureTransport': 'false' } })).toBe(false);
  });

  test.each(['s3:PutObject', 's3:DeleteObject', 's3:DeleteObjectVersion'])(
    "lets nobody %s a model's version",
    (action) => {
      expect(isAllowed('operator', { action, resource: `${bucket.arn}/models/motor/version/model.json` })).toBe(false);
      expect(isAllowed('operator', { action, resource: `${bucket.arn}/models/motor/current.json` })).toBe(true);
    },
  );

  test('expires work/ with its old versions, and abandoned uploads, but no input, model or result', () => {
    expect(bucket.properties.LifecycleConfiguration.Rules).toEqual([
      { Status: 'Enabled', AbortIncompleteMultipartUpload: { DaysAfterInitiation: 3 } },
      { Status: 'Enabled', Prefix: 'work/', ExpirationInDays: 14, NoncurrentVersionExpiration: { NoncurrentDays: 1 } },
      {
        Status: 'Enabled',
        Prefix: 'runs/',
        ExpiredObjectDeleteMarker: true,
        NoncurrentVersionExpiration: { NoncurrentDays: 14 },
      },
    ]);
  });

  test('hides a message for six times as long as its function may take', () => {
    const { EventSourceArn, FunctionName } = template.one('AWS::Lambda::EventSourceMapping').properties;
    const queue = template.one('AWS::SQS::Queue', ({ arn }) => arn === EventSourceArn);
    const fn = template.one('AWS::Lambda::Function', ({ name }) => name === FunctionName);
    expect(queue.properties.VisibilityTimeout).toBeGreaterThanOrEqual(6 * fn.properties.Timeout);
  });
});

describe('functions', () => {
  test.each([
    ['s3:GetObject', 'portfolio/motor/a.csv', ['plan', 'parse']],
    ['s3:GetObjectVersion', 'incoming/motor/a.csv', ['plan', 'parse']],
    ['s3:GetObject', 'results/motor/run/scores/part-00000.parquet', []],
    ['s3:PutObject', 'results/motor/run/scores/part-00000.parquet', ['deliver']],
    ['s3:PutObject', 'models/motor/current.json', ['api', 'register']],
    ['s3:PutObject', 'models/motor/version/model.json', []],
    ['s3:PutObject', 'incoming/motor/a.csv', []],
    ['s3:PutObject', 'portfolio/motor/a.csv', []],
    ['s3:PutObject', 'config/motor.json', []],
    ['s3:DeleteObject', 'results/motor/run/manifest.json', []],
    ['s3:DeleteObjectVersion', 'work/run/a', []],
  ])('%s on %s is for %j alone', (action, key, names) => {
    const need = { action, resource: `${bucket.arn}/${key}` };
    expect(functions.filter(({ properties }) => isAllowed(roleOf(properties.Role), need)).map(nameOf)).toEqual(names);
  });

  test('no grant is on every resource, or of every action', () => {
    const statements = template
      .all('AWS::IAM::Policy')
      .flatMap(({ properties }) => properties.PolicyDocument.Statement);
    expect(statements.flatMap(({ Resource }) => Resource)).not.toContain('*');
    expect(statements.flatMap(({ Action }) => Action).filter((action) => action.includes('*'))).toEqual([]);
  });

  test("each fits a new account's quotas, and keeps its logs for a limited time", () => {
    for (const { properties } of functions) {
      expect(properties).toMatchObject({ Runtime: 'nodejs26.x', Architectures: ['arm64'] });
      expect(properties).not.toHaveProperty('ReservedConcurrentExecutions');
      expect(properties.MemorySize).toBeLessThanOrEqual(3008);
      const logs = template.one('AWS::Logs::LogGroup', ({ name }) => name === properties.LoggingConfig.LogGroup);
      expect(logs.properties.RetentionInDays).toBe(90);
    }
  });
});

test("the API's access log needs no room in the account's log delivery policy", () => {
  const { DestinationArn } = template.one('AWS::ApiGatewayV2::Stage').properties.AccessLogSettings;
  const { LogGroupName } = template.one('AWS::Logs::LogGroup', ({ arn }) => arn === DestinationArn).properties;
  expect(LogGroupName).toMatch(/^\/aws\/vendedlogs\//);
});

test('every alarm goes to the topic, which lets CloudWatch in, and there is one dashboard', () => {
  const alarms = template.all('AWS::CloudWatch::Alarm');
  expect(alarms.map(({ id }) => id).join()).toMatch(/FailedRuns.*DeadLetters.*MissedNight.*ApiFaults/);
  for (const { properties } of alarms) expect(properties.AlarmActions).toEqual([template.outputs.AlarmTopicArn]);
  expect(template.one('AWS::SNS::TopicPolicy').properties.PolicyDocument.Statement).toContainEqual(
    expect.objectContaining({ Effect: 'Allow', Principal: { Service: 'cloudwatch.amazonaws.com' } }),
  );
  expect(template.all('AWS::CloudWatch::Dashboard')).toHaveLength(1);
});

describe('the state machine', () => {
  test('retries all but bad input, with backoff and jitter', () => {
    for (const [, { Retry }] of tasksOf(definition)) {
      const backoff = { BackoffRate: 2, JitterStrategy: 'FULL' };
      expect(Retry).toMatchObject([
        { ErrorEquals: ['InputError'], MaxAttempts: 0 },
        { ErrorEquals: ['Lambda.TooManyRequestsException'], ...backoff },
        { ErrorEquals: ['NotYetReadable'], ...backoff },
        { ErrorEquals: ['States.ALL'], ...backoff },
      ]);
    }
  });

  test('has every early ending explained from outside, as no Catch sees States.Runtime or a time-out', () => {
    const { EventPattern, Targets } = template.one('AWS::Events::Rule', ({ id }) =>
      id.includes('EndedEarly'),
    ).properties;
    expect(EventPattern.detail.status).toEqual(['FAILED', 'TIMED_OUT', 'ABORTED']);
    expect(functions.filter(({ arn }) => arn === Targets[0].Arn).map(nameOf)).toEqual(['crash']);
  });

  test('a plan for 50,000,000 rows has no more shards than the largest plan', async () => {
    const bytes = Buffer.from(csv(10_000, 1));
    const book = Array.from({ length: 5000 }, (_, at) => ({ key: `book/${at}.csv`, version: '1', size: bytes.length }));
    const store = {
      list: async () => book,
      read: async (_, { range = [] }) => bytes.subarray(...range),
      write: async () => {},
    };
    const { length: shards } = await plan(store, {
      work: 'work/',
      task: 'run',
      inputs: [{ key: 'book/' }],
      options: CONFIG,
    });
    expect(shards).toBeGreaterThan(MAX_SHARDS / 2);
    expect(shards).toBeLessThanOrEqual(MAX_SHARDS);
  });

  /** Most books need two rounds of the fit, and tied or sorted ones up to this many. */
  const MOST_ROUNDS = 6;

  /** A night that refits and then scores, with the most shards and single anchors that any input can have. */
  async function largestRun(throttles, behaviours = 0, surveys = 1) {
    const run = `${'x'.repeat(32)}--drop-${'y'.repeat(33)}`;
    const tasks = ['fit', 'score'];
    const shards = shardTasks(behaviours ? MAX_JOINED_SHARDS : MAX_SHARDS);
    const models = Array.from({ length: behaviours || 1 }, (_, model) => ({ model }));
    const dealt = behaviours
      ? { shards, tripShards: shards, joinShards: shards, driverSamples: shardTasks(MOST_SCANS), scorecards: [{}] }
      : { shards, tripShards: [], joinShards: [], driverSamples: [], scorecards: [] };
    const results = {
      prepare: () => ({ run, work: `work/${run}/1/`, task: tasks.shift() }),
      plan: () => (behaviours ? shardTasks(MAX_SHARDS * 1.2) : shards),
      inferSchema: () => ({ ...dealt, idRanges: tasks.length === 0 ? shardTasks(MOST_SCANS) : [] }),
      planSurvey: ({ surveying }) => {
        const round = surveying ? surveying.round + 1 : 0;
        if (round === surveys) return { round, surveys: [], audits: [], models };
        return {
          round,
          surveys: byScan(shards).map((_, shard) => ({ round, shard, models: [...models.keys()] })),
          audits: models.map(({ model }) => ({ model, round })),
          models,
        };
      },
      planRound: ({ fitting }) => {
        const round = fitting ? fitting.round + 1 : 0;
        if (round === MOST_ROUNDS) return { round, scans: [], fits: [] };
        const anchors = Array.from({ length: 98 }, (_, at) => at + 1);
        return {
          round,
          scans: byScan(shards).map((_, shard) => ({ round, shard })),
          fits: models.flatMap(({ model }) => fitTasks({ model, round }, anchors, { models: models.length })),
        };
      },
      register: () => ({ run, again: true }),
    };
    const attempts = new Map();
    const usage = newUsage();
    const invoke = async (arn, event) => {
      const name = nameOf(functions.find((fn) => fn.arn === arn));
      const task = JSON.stringify([name, event]);
      attempts.set(task, (attempts.get(task) ?? 0) + 1);
      if (attempts.get(task) % (throttles + 1)) throw namedError('Lambda.TooManyRequestsException');
      return results[name]?.(event) ?? null;
    };
    expect(await interpret(definition, { run }, invoke, usage)).toBeUndefined();
    return usage;
  }

  test.each([0, 2])(
    'stays within its limits on the largest plan, with every task throttled %i times',
    async (throttles) => {
      const { historyEvents, largestPayload } = await largestRun(throttles);
      expect(historyEvents).toBeGreaterThan((4 * MAX_SHARDS + 98) * (7 + 3 * throttles));
      expect(historyEvents).toBeLessThan(MAX_HISTORY);
      expect(largestPayload).toBeLessThan(MAX_PAYLOAD);
    },
  );

  test.each([0, 2, 4, 10, MAX_BEHAVIOURS])(
    "stays within AWS's limits with %i behaviours and the most surveys, with every task throttled twice",
    async (behaviours) => {
      const { historyEvents, largestPayload } = await largestRun(2, behaviours, mostSurveys(behaviours || 1));
      expect(historyEvents).toBeGreaterThan(1200 * 13);
      expect(historyEvents).toBeLessThan(25_000);
      expect(largestPayload).toBeLessThan(MAX_PAYLOAD);
    },
  );
});
