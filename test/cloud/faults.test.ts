import { DeleteObjectCommand } from '@aws-sdk/client-s3';
import { describe, expect, test } from 'vitest';
import { csv, csvOf, drivers, ID_START, parquet } from './books.ts';
import { localRun, localScores } from './command-line.ts';
import { namedError } from './emulator/lambdas.ts';
import {
  checkedStack,
  collideAt,
  eventsOf,
  fittedPortfolio,
  invocationsOf,
  pauseAt,
  portfolioWith,
} from './harness.ts';
import { nextNight } from './portfolio.ts';

const FEW_ANCHORS = { anchors: '0.01,0.25,0.5,0.75,0.99' };
const DRIVERS = drivers(1500, 1);
const BOOK = { 'book.csv': csvOf(DRIVERS) };
const FILE = csv(200, 2);

const [stack, local] = await Promise.all([checkedStack(), localRun(BOOK, FEW_ANCHORS)]);
const fileScores = await localScores({ 'file.csv': FILE }, local.model);
const motor = await fittedPortfolio(stack, 'motor', BOOK, FEW_ANCHORS);

/** The runs that an action adds to a portfolio. */
async function runsFrom(portfolio, action) {
  const before = (await portfolio.runs()).length;
  await action();
  const runs = await portfolio.runs();
  return runs.slice(0, runs.length - before);
}

describe('an event that comes three times starts one run', () => {
  test('a notification, at once and again long after', async () => {
    stack.queues.deliveries = 3;
    const runs = await runsFrom(motor, async () => {
      await motor.drop('thrice.csv', FILE);
      await stack.queues.send(stack.queues.batches.flat().find((body) => body.includes('thrice')));
    });
    expect(runs).toHaveLength(1);
    expect(await motor.scores(runs[0])).toEqual(fileScores);
    expect(eventsOf(stack, runs[0].id)).toHaveLength(1);
  });

  test('the schedule', async () => {
    const time = nextNight();
    const runs = await runsFrom(motor, () => Promise.all([1, 2, 3].map(() => stack.fireSchedule(time))));
    expect(runs).toHaveLength(1);
    expect(await motor.scores(runs[0])).toEqual(local.scores);
  });

  test('a request with an Idempotency-Key', async () => {
    const post = () => stack.request('POST /portfolios/motor/refits', { headers: { 'Idempotency-Key': 'a/b ../c' } });
    const answers = [];
    const runs = await runsFrom(motor, async () => {
      answers.push(...(await Promise.all([post(), post()])));
      await stack.idle();
      answers.push(await post());
    });
    expect(runs).toHaveLength(1);
    expect(answers.map(({ status, body }) => [status, body.id])).toEqual(Array(3).fill([202, runs[0].id]));
    expect(invocationsOf(stack, 'reduce', runs[0].id)).toHaveLength(1);
  });
});

describe('files', () => {
  test('keys with spaces, plus signs, equals signs and accents are each their own file', async () => {
    const names = [
      'a b.csv',
      'a+b.csv',
      'a%20b.csv',
      'día=1/Peña & Müller.csv',
      '運転手.csv',
      `${'long'.repeat(50)}.csv`,
    ];
    const files = Object.fromEntries(names.map((name) => [name, FILE]));
    const runs = await runsFrom(motor, () => motor.upload('incoming', files));
    expect(runs.map(({ file }) => file.key).sort()).toEqual(names.map((name) => `incoming/motor/${name}`).sort());
    for (const run of runs) expect(await motor.scores(run)).toEqual(fileScores);
  });

  test('a drop that is overwritten before its run starts is still scored, as is its successor', async () => {
    const runs = await runsFrom(motor, async () => {
      await motor.upload('incoming', { 'same.csv': FILE });
      await motor.upload('incoming', { 'same.csv': BOOK['book.csv'] });
    });
    runs.sort((a, b) => a.rows.read - b.rows.read);
    expect(await Promise.all(runs.map((run) => motor.scores(run)))).toEqual([fileScores, local.scores]);
  });

  test('a book that is overwritten, then deleted, mid-run is scored as it was', async () => {
    const parse = pauseAt(stack, 'parse');
    const night = motor.night();
    await parse.reached;
    await motor.upload('portfolio', { 'book.csv': FILE });
    await stack.s3.send(
      new DeleteObjectCommand({ Bucket: stack.template.outputs.Bucket, Key: 'portfolio/motor/book.csv' }),
    );
    parse.resume();
    expect(await motor.scores(await night)).toEqual(local.scores);
    await motor.upload('portfolio', BOOK);
  });

  test('a corrupt file in a batch fails once, and alone', async () => {
    const files = { 'a.csv': FILE, 'corrupt.parquet': parquet(200, 2).subarray(0, 3000), 'b.csv': FILE };
    const runs = await runsFrom(motor, () => motor.upload('incoming', files));
    expect(stack.queues.batches.at(-1)).toHaveLength(3);
    const [a, b, corrupt] = runs.sort((x, y) => x.id.localeCompare(y.id));
    expect([await motor.scores(a), await motor.scores(b)]).toEqual([fileScores, fileScores]);
    expect(await motor.resultFiles(corrupt)).toEqual(['error.json']);
    expect(corrupt.reasons[0]).toContain('corrupt.parquet');
    for (const step of ['plan', 'parse']) expect(invocationsOf(stack, step, corrupt.id).length).toBeLessThan(2);
  });

  test('a message that can never be read goes to the dead-letter queue, and takes no other with it', async () => {
    const runs = await runsFrom(motor, async () => {
      await stack.queues.send('not a notification');
      await motor.upload('incoming', { 'beside.csv': FILE });
    });
    expect(runs).toMatchObject([{ state: 'succeeded' }]);
    expect(stack.queues.batches.flat().filter((body) => body.includes('beside'))).toHaveLength(1);
    expect(await stack.queues.takeDeadLetters()).toEqual(['not a notification']);
  });

  test('a book of 1,500 files is scored whole', async () => {
    const files = DRIVERS.map((driver, at) => [`part-${String(at).padStart(4, '0')}.csv`, csvOf([driver])]);
    const portfolio = await portfolioWith(stack, 'scattered', Object.fromEntries(files), FEW_ANCHORS);
    const run = await portfolio.night();
    expect(await portfolio.scores(run)).toEqual(local.scores);
    expect((await portfolio.resultJson(run, 'manifest.json')).inputs).toHaveLength(1500);
    expect(invocationsOf(stack, 'score', run.id).length).toBeGreaterThan(1);
  });
});

describe('passing faults', () => {
  test('throttling of Lambda and Step Functions, and 503 and 409 from S3, are outlasted', async () => {
    const portfolio = await portfolioWith(stack, 'throttled', BOOK, FEW_ANCHORS);
    const seen = new Map();
    const isAmongFirst = (count, ...what) => {
      seen.set(String(what), (seen.get(String(what)) ?? 0) + 1);
      return seen.get(String(what)) <= count;
    };
    stack.lambdas.beforeInvoke = ({ name, event }) => {
      if (event.run && isAmongFirst(8, name)) throw namedError('Lambda.TooManyRequestsException');
    };
    stack.intercept = ({ service, caller, operation, key, headers }) => {
      if (service === 'states' && isAmongFirst(1, operation)) return { status: 400, code: 'ThrottlingException' };
      if (service !== 's3') return undefined;
      // As many as the SDK's own attempts, so that the state machine has to retry too.
      const isDown = caller === 'reduce' && key.endsWith('model.json') && isAmongFirst(5, key);
      if (isDown || isAmongFirst(1, caller)) return { status: 503, code: 'ServiceUnavailable' };
      if (isAmongFirst(1, operation)) return { status: 503, code: 'SlowDown' };
      const isConditional = headers['if-match'] || headers['if-none-match'];
      return isConditional && isAmongFirst(1, 409, key)
        ? { status: 409, code: 'ConditionalRequestConflict' }
        : undefined;
    };
    const run = await portfolio.drop('file.csv', FILE);
    expect(await portfolio.scores(run)).toEqual(fileScores);
    expect(invocationsOf(stack, 'reduce', run.id).length).toBeGreaterThan(1);
    expect(seen.get('409,models/throttled/current.json')).toBe(2);
  });

  test('a download that breaks off is asked for again, without running its step again', async () => {
    const broken = new Set();
    stack.intercept = ({ operation, caller, key }) =>
      operation !== 'GetObject' || broken.has(caller + key) || !broken.add(caller + key) ? undefined : 'break-off';
    const run = await motor.drop('broken-off.csv', FILE);
    expect(await motor.scores(run)).toEqual(fileScores);
    expect(broken).toContain('parseincoming/motor/broken-off.csv');
    for (const step of ['prepare', 'plan', 'parse', 'score'])
      expect(invocationsOf(stack, step, run.id)).toHaveLength(1);
  });

  test("a new bucket's false 404s lose no config, model or file of the book", async () => {
    const halves = { 'a.csv': csvOf(DRIVERS.slice(0, 750)), 'b.csv': csvOf(DRIVERS.slice(750)) };
    const portfolio = await portfolioWith(stack, 'new-bucket', halves, FEW_ANCHORS);
    // The file's 404s outlast the five retries that other faults get.
    const left = new Map([
      ['prepare GetObject config/new-bucket.json', 5],
      ['prepare GetObject models/new-bucket/current.json', 2],
      ['plan HeadObject portfolio/new-bucket/b.csv', 30],
      ['parse GetObject portfolio/new-bucket/a.csv', 5],
    ]);
    stack.intercept = ({ caller, operation, key }) => {
      const call = `${caller} ${operation} ${key}`;
      if (!left.get(call)) return undefined;
      left.set(call, left.get(call) - 1);
      return { status: 404, code: 'NoSuchKey' };
    };
    expect(await portfolio.scores(await portfolio.night())).toEqual(local.scores);
    expect([...left.values()]).toEqual([0, 0, 0, 0]);
  });

  test('a lasting fault fails the run with a reason and no manifest, and a redrive resumes at that step', async () => {
    const message = `Not authorized on "arn:aws:s3:::b/results/${ID_START}" with an explicit deny in a resource-based policy`;
    stack.intercept = ({ operation, key }) =>
      operation === 'CopyObject' && key.endsWith('metrics.json')
        ? { status: 403, code: 'AccessDenied', message }
        : undefined;
    const run = await motor.drop('unlucky.csv', FILE);
    expect(run).toMatchObject({ state: 'failed', reasons: [expect.stringContaining('AccessDenied')] });
    expect(stack.lambdas.logs).toMatch(/CopyObject failed with 403 AccessDenied, request id EMULATED.*explicit deny/);
    expect(await motor.resultFiles(run)).toContain('error.json');
    expect(await motor.resultFiles(run)).not.toContain('manifest.json');
    expect(await stack.bucket.head(`work/${run.id}/fault.txt`)).toBeDefined();

    stack.intercept = undefined;
    expect(await stack.request(`POST /runs/${run.id}/redrive`)).toMatchObject({ status: 202 });
    expect(await motor.status(run.id)).not.toHaveProperty('reasons');
    expect(await motor.scores(run)).toEqual(fileScores);
    expect(await motor.resultFiles(run)).not.toContain('error.json');
    expect(invocationsOf(stack, 'score', run.id)).toHaveLength(1);
  });

  test('the API knows of a failure that was never reported', async () => {
    stack.lambdas.beforeInvoke = ({ name }) => {
      if (name === 'parse' || name === 'crash') throw namedError('Sandbox.Timedout');
    };
    const run = await motor.drop('unreported.csv', FILE);
    expect(run).toMatchObject({ state: 'failed', reasons: [expect.stringContaining('Sandbox.Timedout')] });
  });
});

describe('races', () => {
  const conflictsAt = (key) => stack.calls.filter((call) => call.key === key && call.status === 412).length;

  test('of two refits that finish together, the newer ends up current', async () => {
    const portfolio = await portfolioWith(stack, 'two-refits', BOOK, FEW_ANCHORS);
    collideAt(stack, 'models/two-refits/current.json');
    await Promise.all([portfolio.startRefit(), portfolio.startRefit()]);
    const versions = (await portfolio.runs()).map(({ refit }) => refit.version).sort();
    expect(conflictsAt('models/two-refits/current.json')).toBe(1);
    expect(await portfolio.current()).toMatchObject({ version: versions[1] });
    expect(await portfolio.scores(await portfolio.night())).toEqual(local.scores);
  });

  test('an older refit that finishes late does not replace a newer one', async () => {
    const register = pauseAt(stack, 'register');
    const older = await motor.startRefit();
    await register.reached;
    const newer = await motor.startRefit();
    await stack.executions.byName.get(newer).done;
    register.resume();
    expect((await motor.status(older)).refit.outcome).toBe('superseded');
    expect(await motor.current()).toMatchObject({ version: (await motor.status(newer)).modelVersion });
  });

  test('a first drop and a first night are scored by one and the same model', async () => {
    const portfolio = await portfolioWith(stack, 'two-drops', BOOK, FEW_ANCHORS);
    collideAt(stack, 'models/two-drops/current.json');
    await Promise.all([portfolio.drop('a.csv', FILE), portfolio.night()]);
    const runs = (await portfolio.runs()).sort((a, b) => a.rows.read - b.rows.read);
    const { version, history } = await portfolio.current();
    expect(conflictsAt('models/two-drops/current.json')).toBe(1);
    expect(history).toHaveLength(1);
    expect(runs.map(({ modelVersion }) => modelVersion)).toEqual([version, version]);
    expect(await Promise.all(runs.map((run) => portfolio.scores(run)))).toEqual([fileScores, local.scores]);
  });
});
