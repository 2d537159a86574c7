import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readJson } from '../../shared/storage/object-store.ts';
import { csv, csvOf, drivers, ID_START } from './books.ts';
import { namedError } from './emulator/lambdas.ts';
import { ROOT } from './emulator/template.ts';
import { alertsAbout, checkedStack, eventsOf, fittedPortfolio, invocationsOf, portfolioWith } from './harness.ts';
import { releasedPortfolio } from './released-bucket.ts';

const FEW_ANCHORS = { anchors: '0.01,0.25,0.5,0.75,0.99' };
const DRIVERS = drivers(1200, 1);
const BOOK = { 'book.csv': csvOf(DRIVERS) };
const DAY = 86_400_000;

const stack = await checkedStack();
const motor = await fittedPortfolio(stack, 'motor', BOOK, FEW_ANCHORS);
const latestOf = ({ name }) => readJson(stack.bucket, `results/${name}/latest.json`);
const fitsOf = (runs) => runs.flatMap(({ id }) => invocationsOf(stack, 'reduce', id)).length;

/** The drivers, in some files of equal size. */
function partsOf(rows, count, folder = '') {
  const size = rows.length / count;
  const part = (k) => [`${folder}part-${String(k).padStart(5, '0')}.csv`, csvOf(rows.slice(k * size, (k + 1) * size))];
  return Object.fromEntries(Array.from({ length: count }, (_, k) => part(k)));
}

async function uploadedAgo(milliseconds, portfolio, area, files) {
  stack.versioning.backdating = milliseconds;
  await portfolio.upload(area, files);
  stack.versioning.backdating = 0;
}

describe('folders', () => {
  test('200 parts are one run and one fit, which the marker starts', async () => {
    const portfolio = await portfolioWith(stack, 'spark', {}, { ...FEW_ANCHORS, drops: 'folders' });
    await portfolio.upload('incoming', { ...partsOf(DRIVERS, 200, 'week=1/'), 'week=1/_temporary/0/_SUCCESS': '' });
    expect(await portfolio.runs()).toEqual([]);
    await portfolio.upload('incoming', { 'week=1/_SUCCESS': '' });
    const runs = await portfolio.runs();
    expect(runs).toMatchObject([{ state: 'succeeded', file: { key: 'incoming/spark/week=1/' }, rows: { read: 1200 } }]);
    expect(runs[0].id).toMatch(/^spark--drop-week-1-/);
    expect(fitsOf(runs)).toBe(1);
  });

  test("a file in no folder is still a run, and a marker in the portfolio's own folder starts none", async () => {
    await motor.configure({ ...FEW_ANCHORS, drops: 'folders' });
    const before = (await motor.runs()).length;
    await motor.upload('incoming', { 'loose.csv': csv(200, 2), _SUCCESS: '' });
    expect((await motor.runs()).slice(0, -before)).toMatchObject([{ state: 'succeeded', rows: { read: 200 } }]);
  });

  test('a folder that is being written again when its turn comes is not scored', async () => {
    await uploadedAgo(60_000, motor, 'incoming', { 'again/a.csv': csv(200, 2), 'again/_SUCCESS': '' });
    const run = await motor.drop('again/b.csv', csv(200, 3));
    expect(run).toMatchObject({
      state: 'failed',
      reasons: [expect.stringContaining('1 file newer than its _SUCCESS')],
    });
    await motor.configure(FEW_ANCHORS);
  });

  test('a book that asks for a marker is used only once the marker follows its last file', async () => {
    const portfolio = await portfolioWith(stack, 'marked', {}, { ...FEW_ANCHORS, bookMarker: true });
    const [first, second] = Object.entries(partsOf(DRIVERS, 2)).map((part) => Object.fromEntries([part]));
    await uploadedAgo(60_000, portfolio, 'portfolio', first);
    expect((await portfolio.refit()).reasons).toEqual([expect.stringContaining('has no _SUCCESS')]);
    await uploadedAgo(30_000, portfolio, 'portfolio', { _SUCCESS: '' });
    await portfolio.upload('portfolio', second);
    expect((await portfolio.night()).reasons).toEqual([expect.stringContaining('newer than its _SUCCESS')]);
    await portfolio.upload('portfolio', { _SUCCESS: '' });
    expect(await portfolio.night()).toMatchObject({ state: 'succeeded', rows: { read: 1200 } });
  });
});

test('side files start no run and raise no alarm', async () => {
  const before = [stack.executions.byName.size, stack.alerts.length];
  const names = ['README.md', 'a.csv.md5', 'query.csv.metadata', 'query-manifest.csv', 'manifest.json', 'day/_SUCCESS'];
  for (const name of names) await stack.bucket.write(`incoming/motor/${name}`, 'text');
  for (const name of ['README.md', '_SUCCESS']) await stack.bucket.write(`incoming/${name}`, 'text');
  await stack.idle();
  const bookless = await portfolioWith(stack, 'readme', { 'README.md': 'text' });
  expect(await bookless.night()).toBeUndefined();
  expect([stack.executions.byName.size, stack.alerts.length]).toEqual(before);
});

describe('a backfill', () => {
  const PARTS = partsOf(drivers(4800, 2), 4);

  test('waits its turn behind one fit, and holds up no other portfolio', async () => {
    const portfolio = await portfolioWith(stack, 'backfill', BOOK, FEW_ANCHORS);
    const running = () =>
      [...stack.executions.byName.values()].filter(
        ({ name, status }) => name.startsWith('backfill') && status === 'RUNNING',
      );
    let most = 0;
    stack.lambdas.beforeInvoke = () => {
      most = Math.max(most, running().length);
    };
    await portfolio.upload('incoming', partsOf(drivers(2400, 2), 12));
    const other = await motor.drop('urgent.csv', csv(200, 3));
    const runs = await portfolio.runs();
    expect(runs.map(({ state }) => state)).toEqual(Array(12).fill('succeeded'));
    expect([fitsOf(runs), most]).toEqual([1, 1]);
    expect(runs.filter(({ finishedAt }) => finishedAt > other.finishedAt).length).toBeGreaterThan(6);
    expect(await stack.bucket.list('runs/_lines/')).toEqual([]);
  });

  test('with no book is scored by one model, and a later drop gets one of its own', async () => {
    const portfolio = await (await portfolioWith(stack, 'no-book', {}, FEW_ANCHORS)).upload('incoming', PARTS);
    const runs = await portfolio.runs();
    expect(runs).toMatchObject(Array(4).fill({ state: 'succeeded', modelVersion: runs[0].modelVersion }));
    expect(fitsOf(runs)).toBe(1);
    expect((await portfolio.drop('later.csv', csv(600, 3))).refit.outcome).toBe('one-off');
  });

  test('on a book that fails the gate fits once, and again when the book is mended', async () => {
    const holed = csvOf(DRIVERS.map((row, at) => (at % 2 ? { ...row, Age: '' } : row)));
    const portfolio = await portfolioWith(stack, 'holed', { 'book.csv': holed }, FEW_ANCHORS);
    const runs = await (await portfolio.upload('incoming', PARTS)).runs();
    expect(runs).toMatchObject(Array(4).fill({ state: 'failed', reasons: [expect.stringContaining('not promoted')] }));
    expect(fitsOf(runs)).toBe(1);
    await portfolio.upload('portfolio', BOOK);
    expect(await portfolio.drop('file.csv', csv(200, 3))).toMatchObject({ state: 'succeeded' });
  });

  test('goes on after a crash whose end was never reported, once the timer goes off', async () => {
    stack.lambdas.beforeInvoke = ({ name }) => {
      if (['parse', 'crash', 'dispatch'].includes(name)) throw namedError('Sandbox.Timedout');
    };
    await motor.upload('incoming', { 'a.csv': csv(200, 2), 'b.csv': csv(200, 3) });
    const states = async () =>
      (await motor.runs())
        .slice(0, 2)
        .map(({ state }) => state)
        .sort();
    expect(await states()).toEqual(['failed', 'queued']);
    stack.lambdas.beforeInvoke = undefined;
    await stack.executions.fireTimers();
    expect(await states()).toEqual(['failed', 'succeeded']);
  });
});

describe('a night', () => {
  test('holds two dated copies of the book', async () => {
    const { id } = await motor.night();
    await motor.upload('portfolio', { 'book-2027-01-03.csv': BOOK['book.csv'] });
    const doubled = await motor.night();
    await stack.bucket.remove('portfolio/motor/book-2027-01-03.csv');
    expect(doubled).toMatchObject({
      state: 'held',
      reasons: expect.arrayContaining([expect.stringContaining('100.0% more than')]),
    });
    expect(await latestOf(motor)).toMatchObject({ run: id });
  });

  test('carries the age of its data, and reports once a book that has stopped changing', async () => {
    await uploadedAgo(8 * DAY, motor, 'portfolio', { 'book.csv': csvOf(DRIVERS.slice(1)) });
    const stale = await motor.night();
    expect(stale.data).toMatchObject({ ageDays: 8, stale: true });
    for (const carrier of [await motor.resultJson(stale, 'manifest.json'), await latestOf(motor)])
      expect(carrier.data).toEqual(stale.data);
    expect(alertsAbout(stack, stale.id)).toMatchObject([{ subject: expect.stringContaining('stopped changing') }]);

    const uploadedAgain = await (await motor.upload('portfolio', { 'book.csv': csvOf(DRIVERS.slice(1)) })).night();
    expect(uploadedAgain.data).toMatchObject({ ageDays: 8, changedAt: stale.data.changedAt });
    expect(alertsAbout(stack, uploadedAgain.id)).toEqual([]);
    expect((await (await motor.upload('portfolio', BOOK)).night()).data).toMatchObject({ ageDays: 0, stale: false });
    expect((await motor.drop('new.csv', csv(200, 2))).data).toMatchObject({ ageDays: 0 });
  });
});

describe('Athena', () => {
  const tableOf = (name) => stack.catalog.tables.get(`${stack.template.outputs.AthenaDatabase}.${name}`);

  test("a portfolio's table has the latest night's folder, and the columns of its files", async () => {
    const run = await motor.night();
    const { Location, Columns } = tableOf('motor').StorageDescriptor;
    expect(Location).toBe(`s3://${stack.template.outputs.Bucket}/${run.result.scores}`);
    expect(Columns.map(({ Name }) => Name)).toEqual(Object.keys((await motor.scores(run))[0]));
    expect(Columns.slice(0, 3).map(({ Type }) => Type)).toEqual(['string', 'int', 'double']);

    await (await motor.configure({ ...FEW_ANCHORS, format: 'csv' })).night();
    expect(tableOf('motor')).toMatchObject({
      Parameters: { 'skip.header.line.count': '1' },
      StorageDescriptor: { Columns: Columns.map(({ Name }) => ({ Name, Type: 'string' })) },
    });
    await motor.configure(FEW_ANCHORS);
  });

  test("a portfolio whose table's name is taken is published, and told so", async () => {
    const before = tableOf('motor');
    const run = await (await portfolioWith(stack, 'Motor', BOOK, FEW_ANCHORS)).night();
    expect(run.state).toBe('succeeded');
    expect(alertsAbout(stack, run.id)).toMatchObject([{ message: expect.stringContaining('another owner') }]);
    expect(tableOf('motor')).toBe(before);
  });
});

describe('a failure', () => {
  test.each([
    ['lacks-column.csv', csvOf(DRIVERS.map(({ Age: _, ...row }) => row)), 'A file has no column "Age".'],
    ['headless.csv', BOOK['book.csv'].replace(/.*\n/, ''), 'A file has no column'],
    ['empty.csv', '', 'The input has no rows.'],
    ['cut.parquet', `PAR1\0${ID_START}`, 'A file is damaged'],
  ])("of %s sends an email and an event that give the reason, and no driver's data", async (file, body, reason) => {
    const { id } = await motor.drop(file, body);
    const [{ subject, message }, ...others] = alertsAbout(stack, id);
    expect([subject, others]).toEqual(['tauscore: a run of motor failed', []]);
    expect(message).toContain(reason);
    expect(eventsOf(stack, id)).toMatchObject([
      {
        DetailType: 'Run failed',
        Detail: { portfolio: 'motor', kind: 'drop', reasons: [expect.stringContaining(reason)] },
      },
    ]);
  });

  test("on a fault does so with AWS's own diagnosis", async () => {
    stack.intercept = ({ caller, isWrite }) =>
      caller === 'score' && isWrite ? { status: 403, code: 'AccessDenied' } : undefined;
    const { id } = await motor.drop('denied.csv', csv(200, 2));
    expect(alertsAbout(stack, id)).toMatchObject([
      { message: expect.stringContaining('PutObject failed with 403 AccessDenied') },
    ]);
    expect(eventsOf(stack, id)).toMatchObject([{ DetailType: 'Run failed' }]);
  });
});

describe('an upgrade from 0.1.0', () => {
  test('keeps its outputs, and replaces nothing that holds data', () => {
    const { resources, outputs } = JSON.parse(readFileSync(`${ROOT}/test/released/0.1.0/stack.json`, 'utf8'));
    expect(Object.keys(stack.template.outputs)).toEqual(expect.arrayContaining(outputs));
    for (const [logicalId, type] of Object.entries(resources)) {
      const { properties } = stack.template.one(type, ({ id }) => id === logicalId);
      // CloudFormation replaces a resource when one of these changes, and 0.1.0 set only the last.
      const fixed = Object.entries(properties).filter(([name]) =>
        /^((Bucket|Queue|Topic|StateMachine)Name|Fifo(Queue|Topic)|StateMachineType|ProtocolType)$/.test(name),
      );
      expect(fixed).toEqual(type.endsWith('Api') ? [['ProtocolType', 'HTTP']] : []);
    }
  });

  test('opens its run records and results, scores with its model, and releases its held run', async () => {
    const portfolio = await releasedPortfolio(stack);
    const [held, failed, night, refit] = await portfolio.runs();
    expect([held, failed, night, refit].map(({ state }) => state)).toEqual([
      'held',
      'failed',
      'succeeded',
      'succeeded',
    ]);
    expect((await stack.request('GET /portfolios/released/models')).body.current).toBe(refit.modelVersion);

    const tonight = await portfolio.night();
    expect(tonight).toMatchObject({ state: 'succeeded', modelVersion: refit.modelVersion });
    const scoresOf = async (run) => (await portfolio.scores(run)).map(({ id, score }) => [id, score]);
    expect(await scoresOf(tonight)).toEqual(await scoresOf(night));

    stack.lambdas.clockAhead = Date.parse(held.finishedAt) - Date.now();
    await stack.request(`POST /runs/${held.id}/release`);
    expect(await portfolio.status(held.id)).toMatchObject({ state: 'succeeded' });
    stack.lambdas.clockAhead = 0;
    expect(await portfolio.scores(held)).toHaveLength(800);
  });
});
