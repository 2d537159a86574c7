import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { S3Client } from '@aws-sdk/client-s3';
import { afterAll, describe, expect, test } from 'vitest';
import { folderStore } from '../../shared/storage/folder-store.ts';
import { writeJson } from '../../shared/storage/object-store.ts';
import { s3Store } from '../../shared/storage/s3-store.ts';
import { CONFIG, csv, csvOf, drivers } from './books.ts';
import { arnOfCaller } from './emulator/gateway.ts';
import { namedError, nameOf } from './emulator/lambdas.ts';
import { ACCOUNT, REGION } from './emulator/offline.ts';
import { authorizer, keyAdmits, keyNeeds, roleOf } from './emulator/policies.ts';
import { clientOptions } from './emulator/queues.ts';
import { checkedStack } from './harness.ts';
import { cloud } from './operator.ts';
import { nextNight, Portfolio, scoresIn } from './portfolio.ts';

// Every call here, the functions' and the command's, is checked against the policies of a stack with a key and a network.

const stack = await checkedStack({}, `${import.meta.dirname}/secured-app.ts`);
const { template } = stack;
const { Bucket } = template.outputs;
const [UPLOADER, READER, APPROVER, OWNER, APP] = ['Uploader', 'Reader', 'Approver', 'Owner', 'App'].map(
  (name) => template.one('AWS::IAM::Role', ({ id }) => id.slice(0, -8) === name).id,
);
const bucketOf = (role) => s3Store(new S3Client(clientOptions(stack.endpoint, role)), Bucket);
const json = async (...command) => JSON.parse((await cloud(stack, `${command[0]} --json`, ...command.slice(1))).stdout);

const scratch = fs.mkdtempSync(path.join(tmpdir(), 'tauscore-cloud-'));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

const DRIVERS = drivers(1500, 1);
const motor = new Portfolio(stack, 'motor');
await writeJson(bucketOf(APPROVER), 'config/motor.json', { ...CONFIG, anchors: '0.01,0.25,0.5,0.75,0.99' });
await bucketOf(UPLOADER).write('portfolio/motor/book.csv', csvOf(DRIVERS));

describe('check', () => {
  const verdictsIn = ({ text }) =>
    Object.fromEntries(
      [...text.matchAll(/^ {2}(passed|FAILED) {2}(.{15})/gm)].map(([, verdict, part]) => [part.trim(), verdict]),
    );
  const failuresIn = (outcome) =>
    Object.keys(verdictsIn(outcome)).filter((part) => verdictsIn(outcome)[part] === 'FAILED');

  test('passes, names its alarm, and leaves nothing that runs again', async () => {
    const outcome = await cloud(stack, 'check');
    expect(outcome).toMatchObject({ status: 0, text: expect.stringMatching(/the alarm \w*FailedRuns/) });
    expect(Object.values(verdictsIn(outcome))).toEqual(Array(8).fill('passed'));
    expect(outcome.text).toContain("2,000 scores equal this machine's\n");
    const [portfolio] = /tauscore-check-\w+/.exec(outcome.text);
    expect(stack.alerts.map(({ subject }) => subject)).toEqual([`tauscore: a run of ${portfolio} failed`]);

    await stack.idle();
    const left = (await stack.bucket.list('')).filter(({ key }) => key.includes(portfolio));
    expect(
      new Set(left.map(({ key }) => key.replace(/\/.*check-.*/, '') + (key.includes('_lines') ? ' line' : ''))),
    ).toEqual(new Set(['models', 'runs', 'work']));
    expect(stack.catalog.tables.size).toBe(0);
  });

  test('that was cut short leaves a portfolio which the schedule passes over', async () => {
    const abandoned = await new Portfolio(stack, 'tauscore-check-0').configure();
    await abandoned.upload('portfolio', { 'book.csv': csv(100, 1) });
    await stack.fireSchedule(nextNight());
    expect(await abandoned.runs()).toEqual([]);
    expect(await motor.runs()).toMatchObject([{ kind: 'nightly', state: 'succeeded' }]);
  });

  test('fails where scores are wrong, the catalogue refuses, or a function is down', async () => {
    stack.intercept = async ({ service, caller, operation, key }) => {
      if (service === 'glue') return { status: 400, code: 'AccessDeniedException' };
      if (caller !== 'deliver' || operation !== 'PutObject' || !/drop-drop.*manifest/.test(key)) return undefined;
      const part = (await stack.bucket.list('results/motor/')).find((object) => object.key.includes('/scores/'));
      await stack.bucket.copy(part.key, key.replace('manifest.json', 'scores/part-00000.parquet'));
    };
    stack.lambdas.beforeInvoke = ({ name }) => {
      if (name === 'instant') throw namedError('Runtime.ImportModuleError');
    };
    const outcome = await cloud(stack, 'check');
    expect(outcome.status).toBe(2);
    expect(failuresIn(outcome)).toEqual(['Drop', 'Athena', 'Instant score']);
  });

  test('fails where a step is denied, drops are not heard of, or the nightly function is down', async () => {
    stack.intercept = ({ caller }) =>
      caller === 'prepare' ? { status: 400, code: 'KMS.DisabledException' } : undefined;
    stack.lambdas.beforeInvoke = ({ name, event }) => {
      if (name === 'drop') event.Records = [];
      if (name === 'nightly') throw namedError('Runtime.ImportModuleError', '{"errorMessage": "No module."}');
    };
    const outcome = await cloud(stack, 'check --timeout 2');
    expect(outcome).toMatchObject({ status: 2, text: expect.stringContaining('has no record') });
    expect(failuresIn(outcome)).toEqual(['Refit', 'Drop', 'Bad file', 'Night', 'Instant score']);
  });
});

describe('an approver', () => {
  test('refits, rolls back, unpins and promotes', async () => {
    const { version: first } = await motor.current();
    const run = await json('refit motor --wait', APPROVER);
    expect(run).toMatchObject({
      state: 'succeeded',
      requestedBy: arnOfCaller(APPROVER),
      refit: { outcome: 'promoted' },
    });
    expect(await json('rollback motor --reason Complaints', APPROVER)).toMatchObject({
      version: first,
      pinned: true,
      history: [{ action: 'rollback', reason: 'Complaints' }, {}, {}],
    });
    expect((await cloud(stack, 'models motor', READER)).text).toMatch(
      new RegExp(`${first} +1,500 +passed +current, pinned`),
    );
    expect(await cloud(stack, 'refit motor --wait', APPROVER)).toMatchObject({
      status: 3,
      text: expect.stringContaining('is pinned'),
    });
    expect(await json('unpin motor', APPROVER)).toMatchObject({ pinned: false });
    expect(await cloud(stack, `promote motor ${run.modelVersion}`, APPROVER)).toMatchObject({ status: 0 });
    expect(await motor.current()).toMatchObject({ version: run.modelVersion, pinned: false });
  });

  test('looks at a held night, releases it, and redrives the release when it fails', async () => {
    await bucketOf(UPLOADER).write('portfolio/motor/book.csv', csvOf(DRIVERS.slice(0, 1000)));
    const { id, state } = await json('night motor --wait', OWNER);
    expect(state).toBe('held');
    expect(await cloud(stack, `get ${id} --out ${scratch}/held`, APPROVER)).toMatchObject({ status: 3 });
    const preview = await scoresIn(folderStore(scratch), 'held/');
    expect(preview).toHaveLength(1000);

    stack.intercept = ({ operation }) =>
      operation === 'CopyObject' ? { status: 403, code: 'AccessDenied' } : undefined;
    expect(await cloud(stack, `release ${id} --wait`, APPROVER)).toMatchObject({
      status: 2,
      text: expect.stringMatching(/CopyObject failed with 403.*tauscore cloud redrive/),
    });
    await stack.idle();
    stack.intercept = undefined;
    expect(await json(`redrive ${id} --wait`, APPROVER)).toMatchObject({
      state: 'succeeded',
      redrive: { by: arnOfCaller(APPROVER) },
    });

    expect(await cloud(stack, `get motor --out ${scratch}/latest`, READER)).toMatchObject({
      status: 0,
      text: expect.stringContaining(id),
    });
    expect(await scoresIn(folderStore(scratch), 'latest/')).toEqual(preview);
  });

  test('is told why a refused file has no result, and cannot be redriven', async () => {
    const { id } = await motor.drop('empty.csv', '');
    expect(await cloud(stack, `get ${id} --out ${scratch}/none`, READER)).toMatchObject({
      status: 2,
      text: expect.stringContaining('empty.csv'),
    });
    expect(fs.existsSync(`${scratch}/none`)).toBe(false);
    expect(await stack.request(`POST /runs/${id}/redrive`)).toMatchObject({ status: 409 });
  });
});

describe('signing', () => {
  test('holds on a second page, with a session token, and with the region from a flag', async () => {
    for (let k = 0; k < 100; k++) {
      const id = `motor--refit-old${k}`;
      const record = { id, portfolio: 'motor', kind: 'refit', state: 'succeeded', requestedAt: '2020-01-01T00:00:00Z' };
      await writeJson(stack.bucket, `runs/motor/${id}.json`, record);
      await stack.bucket.write(`runs/motor/newest-first/9.${id}`, '');
    }
    const settings = { AWS_REGION: undefined, AWS_SESSION_TOKEN: 'a/token+with=signs' };
    const runs = await json(`runs motor --limit 103 --region ${REGION}`, READER, settings);
    expect(new Set(runs.map(({ id }) => id)).size).toBe(103);
  });

  test.each([
    ['runs motor', { AWS_REGION: undefined }, 'No AWS region is set'],
    ['runs motor', { AWS_ACCESS_KEY_ID: undefined }, 'no AWS credentials'],
    ['runs motor', { AWS_SECRET_ACCESS_KEY: 'wrong' }, 'may not GET'],
    ['runs motor --stack Other', {}, 'There is no stack Other in us-east-1'],
    ['runs motor --construct Other', {}, 'in the stack Tauscore: Scores.'],
  ])('%s with %j says what is wrong', async (line, settings, message) => {
    expect(await cloud(stack, line, READER, settings)).toMatchObject({
      status: 2,
      text: expect.stringContaining(message),
    });
  });

  test('lets an app score drivers', async () => {
    fs.writeFileSync(`${scratch}/drivers.json`, JSON.stringify({ drivers: DRIVERS.slice(0, 1) }));
    const { stdout } = await cloud(stack, `score motor ${scratch}/drivers.json`, APP);
    expect(JSON.parse(stdout).results).toMatchObject([{ id: DRIVERS[0].id, score: expect.any(Number) }]);
  });
});

describe('the policies', () => {
  const isAllowed = authorizer(template);
  const api = `arn:aws:execute-api:${REGION}:${ACCOUNT}:${template.one('AWS::ApiGatewayV2::Api').id}/$default`;
  const table = `arn:aws:glue:${REGION}:${ACCOUNT}:table/${template.outputs.AthenaDatabase}`;
  const resourceOf = (action, name) =>
    ({ s3: `arn:aws:s3:::${Bucket}`, 'execute-api': api, glue: table })[action.split(':')[0]].concat('/', name);

  test.each([
    ['s3:PutObject', 'incoming/motor/a.csv', [UPLOADER]],
    ['s3:PutObject', 'drivers/motor/a.csv', [UPLOADER]],
    ['s3:DeleteObject', 'portfolio/motor/a.csv', [UPLOADER]],
    ['s3:PutObject', 'incoming/motor-b/a.csv', []],
    ['s3:PutObject', 'config/motor.json', [APPROVER, OWNER]],
    ['s3:PutObject', 'config/vans.json', [OWNER]],
    ['s3:PutObject', 'models/motor/current.json', []],
    ['s3:PutObject', 'results/motor/latest.json', []],
    ['s3:PutObject', 'runs/motor/motor--drop-a.json', []],
    ['s3:GetObject', 'results/motor/latest.json', [READER, APPROVER, OWNER]],
    ['s3:GetObject', 'results/motor-b/latest.json', [OWNER]],
    ['s3:GetObject', 'work/motor--drop-a/1/out/report.html', [APPROVER, OWNER]],
    ['s3:GetObject', 'work/motor--drop-a/1/raw/0', []],
    ['execute-api:Invoke', 'GET/runs/motor--drop-a', [READER, APPROVER, OWNER]],
    ['execute-api:Invoke', 'GET/runs/motor-b--drop-a', [OWNER]],
    ['execute-api:Invoke', 'POST/runs/motor--drop-a/release', [APPROVER, OWNER]],
    ['execute-api:Invoke', 'PUT/portfolios/motor/models/current', [APPROVER, OWNER]],
    ['execute-api:Invoke', 'POST/portfolios/motor/scores', [APP]],
    ['execute-api:Invoke', 'POST/portfolios/vans/scores', []],
    ['glue:GetTable', 'motor', [READER, APPROVER, OWNER]],
    ['glue:UpdateTable', 'motor', []],
  ])('give %s on %s to its roles alone', (action, name, roles) => {
    const need = { action, resource: resourceOf(action, name) };
    expect([UPLOADER, READER, APPROVER, OWNER, APP].filter((role) => isAllowed(role, need))).toEqual(roles);
  });

  test('put the bucket, the queues, the topic and the logs under the key, and let in the services that use it', () => {
    const { arn } = template.one('AWS::KMS::Key');
    const bucket = template.one('AWS::S3::Bucket', ({ name }) => name === Bucket);
    const others = ['AWS::SQS::Queue', 'AWS::SNS::Topic', 'AWS::Logs::LogGroup'].flatMap(template.all);
    for (const { id, properties } of [bucket, ...others]) expect(JSON.stringify(properties), id).toContain(arn);

    const admits = (service, context) =>
      ['kms:Decrypt', 'kms:GenerateDataKey'].every((action) =>
        keyAdmits(template, `${service}.amazonaws.com`, { action, context }),
      );
    for (const [account, isOurs] of [
      [ACCOUNT, true],
      ['999999999999', false],
    ]) {
      const group = `arn:aws:logs:${REGION}:${account}:log-group:any`;
      expect(admits('s3', { 'aws:SourceAccount': account })).toBe(isOurs);
      expect(admits('cloudwatch', { 'aws:SourceAccount': account })).toBe(isOurs);
      expect(admits(`logs.${REGION}`, { 'kms:EncryptionContext:aws:logs:arn': group })).toBe(isOurs);
    }
  });

  test("let Lambda attach each function to the network and write its log, but not the function's code", () => {
    for (const fn of template.all('AWS::Lambda::Function').filter((each) => nameOf(each) !== 'index')) {
      const role = roleOf(fn.properties.Role);
      const attach = { action: 'ec2:CreateNetworkInterface', resource: '*' };
      expect(fn.properties.VpcConfig.SubnetIds).toHaveLength(2);
      for (const need of [attach, ...keyNeeds(template, 'logs', 'PutLogEvents')])
        expect(isAllowed(role, need)).toBe(true);
      expect(isAllowed(role, { ...attach, context: { 'lambda:SourceFunctionArn': fn.arn } })).toBe(false);
    }
  });
});
