import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readJson } from '../../shared/storage/object-store.ts';
import { CONFIG, csv, csvOf, drivers, ID_START, parquet } from './books.ts';
import { localRun, localScores } from './command-line.ts';
import { nameOf } from './emulator/lambdas.ts';
import { ROOT } from './emulator/template.ts';
import { alertsAbout, checkedStack, eventsOf, fittedPortfolio, invocationsOf, portfolioWith } from './harness.ts';
import { nextNight, Portfolio } from './portfolio.ts';

const BOOK = { 'north.csv': csv(700, 1), 'south/part-0.parquet': parquet(800, 2), _SUCCESS: '' };
const FILE = csv(300, 3);

const [stack, local] = await Promise.all([checkedStack(), localRun(BOOK)]);
const localFileScores = await localScores({ 'file.csv': FILE }, local.model);

async function fittedLevels(portfolio, run) {
  const table = Buffer.from(await stack.bucket.read(`${portfolio.resultPrefix(run)}coefficients.csv`)).toString();
  const rows = table.split(/\r?\n/).filter((row) => row.includes('(Intercept)') && row.includes('true'));
  return rows.map((row) => Math.round(100 * Number.parseFloat(row)));
}

describe('the schedule', () => {
  test('scores every book in an execution of its own, and a failing one stops no other', async () => {
    const plain = await portfolioWith(stack, 'plain', BOOK);
    const broken = await portfolioWith(stack, 'broken', BOOK, { formula: 'Speed_km ~ mileage' });
    const dropsOnly = await portfolioWith(stack, 'drops-only', {});
    await stack.bucket.write('config/not a name.json', '{}');
    const time = nextNight();
    await stack.fireSchedule(time);
    await stack.fireSchedule(time);

    const [run, ...others] = await plain.runs();
    expect(others).toEqual([]);
    expect(run).toMatchObject({ kind: 'nightly', state: 'succeeded', rows: { read: 1500 } });
    expect(await plain.scores(run)).toEqual(local.scores);
    expect(await broken.runs()).toMatchObject([{ state: 'failed', reasons: [expect.stringContaining('mileage')] }]);
    expect(await dropsOnly.runs()).toEqual([]);
    expect(stack.alerts.map(({ subject }) => subject)).toContain('tauscore: a file belongs to no portfolio');

    const { Metrics } = stack.template.one('AWS::CloudWatch::Alarm', ({ id }) => id.includes('MissedNight')).properties;
    const { Namespace, MetricName, Dimensions } = Metrics[1].MetricStat.Metric;
    const emitted = JSON.parse(stack.lambdas.logs.split('\n').find((line) => line.includes(`"${MetricName}"`)));
    expect(emitted).toMatchObject({ [MetricName]: 1, [Dimensions[0].Name]: Dimensions[0].Value });
    expect(emitted._aws.CloudWatchMetrics).toMatchObject([{ Namespace, Dimensions: [[Dimensions[0].Name]] }]);
  });

  test('refits first only where the config asks for it', async () => {
    const portfolio = new Portfolio(stack, 'plain');
    const { version } = await portfolio.current();
    expect(await portfolio.night()).toMatchObject({ modelVersion: version });

    await portfolio.configure({ refitNightly: true });
    const run = await portfolio.night();
    expect(run.refit).toMatchObject({ outcome: 'promoted', version: run.modelVersion });
    expect(run.modelVersion).not.toBe(version);
    expect(await portfolio.scores(run)).toEqual(local.scores);
  });

  test('scores with the current model when the refit is refused', async () => {
    const portfolio = await new Portfolio(stack, 'plain').configure({
      refitNightly: true,
      formula: 'Speed_km ~ mileage',
    });
    const run = await portfolio.night();
    expect(run).toMatchObject({ state: 'succeeded', refit: { outcome: 'failed' } });
    expect(await portfolio.scores(run)).toEqual(local.scores);
    expect(alertsAbout(stack, run.id)).toHaveLength(1);
  });

  test('fails aloud when a book has vanished', async () => {
    for (const file of Object.keys(BOOK)) await stack.bucket.remove(`portfolio/plain/${file}`);
    const run = await new Portfolio(stack, 'plain').night();
    expect(run).toMatchObject({
      state: 'failed',
      reasons: [expect.stringContaining('no files under portfolio/plain/')],
    });
  });
});

describe('a refit through the API', () => {
  test('fits each anchor in one invocation, and gives the model of the command line', async () => {
    const portfolio = await fittedPortfolio(stack, 'refitted', BOOK);
    const [run] = await portfolio.runs();
    const anchors = await fittedLevels(portfolio, run);
    expect(anchors.length).toBeGreaterThanOrEqual(13);
    const fits = invocationsOf(stack, 'fit', run.id).map(({ event }) => event.percentiles);
    expect(fits.sort((a, b) => a[0] - b[0])).toEqual(anchors.map((anchor) => [anchor]));

    const model = await stack.bucket.read(`models/refitted/${run.modelVersion}/model.json`);
    expect(await localScores(BOOK, model)).toEqual(local.scores);
    expect(await portfolio.scores(await portfolio.drop('file.csv', FILE))).toEqual(localFileScores);
  });

  test('reads a book of several shards once a round for all anchors', async () => {
    const [book, options] = [{ 'book.csv': csv(140_000, 3) }, { anchors: '0.01,0.25,0.5,0.75,0.99' }];
    const portfolio = await fittedPortfolio(stack, 'sharded', book, options);
    const [run] = await portfolio.runs();
    const firstRound = (name) => invocationsOf(stack, name, run.id).filter(({ event }) => !event.round);
    expect(['surveyRows', 'scan', 'fit'].map((name) => firstRound(name).length)).toEqual([2, 2, 5]);
    const model = await stack.bucket.read(`models/sharded/${run.modelVersion}/model.json`);
    expect(await localScores(book, model)).toEqual((await localRun(book, options)).scores);
  });

  test('fits runs of neighbours when every level is an anchor', async () => {
    const portfolio = await fittedPortfolio(stack, 'every-level', BOOK, { anchors: 'all' });
    const [run] = await portfolio.runs();
    expect(invocationsOf(stack, 'fit', run.id)).toHaveLength(13);
    expect(await fittedLevels(portfolio, run)).toHaveLength(99);
    expect(await portfolio.scores(await portfolio.night())).toEqual((await localRun(BOOK, { anchors: 'all' })).scores);
  });
});

describe('a dropped file', () => {
  test('is scored by a model fitted on the book when there is no model', async () => {
    const portfolio = await portfolioWith(stack, 'booked', BOOK);
    const run = await portfolio.drop('2027/january.csv', FILE);
    expect(run.id).toMatch(/^booked--drop-january-csv-/);
    expect(await portfolio.scores(run)).toEqual(localFileScores);
    expect(await portfolio.current()).toMatchObject({ version: run.modelVersion });

    const manifest = await portfolio.resultJson(run, 'manifest.json');
    expect(manifest).toMatchObject({ run: run.id, inputs: [run.file], model: { version: run.modelVersion } });
    expect(await portfolio.resultFiles(run)).toEqual([...manifest.files, 'manifest.json'].sort());
    expect(eventsOf(stack, run.id)).toMatchObject([
      { Source: 'tauscore', Detail: { rows: run.rows, result: run.result } },
    ]);
    expect(await stack.bucket.head('results/booked/latest.json')).toBeUndefined();
  });

  test('is scored by a model of its own, which never becomes current, when there is no book either', async () => {
    const portfolio = await portfolioWith(stack, 'bookless', { _SUCCESS: '' });
    const run = await portfolio.drop('file.csv', FILE);
    expect(run.refit.outcome).toBe('one-off');
    expect(await portfolio.scores(run)).toEqual((await localRun({ 'file.csv': FILE })).scores);
    expect(await stack.bucket.head('models/bookless/current.json')).toBeUndefined();
  });

  test('is passed over when it is a folder, hidden, or outside incoming/', async () => {
    const started = stack.executions.byName.size;
    const names = ['folder/', '_SUCCESS', '.DS_Store', '_temporary/0/part.csv', 'a/.b/c.csv', '~$book.xlsx'];
    for (const name of names) await stack.bucket.write(`incoming/booked/${name}`, name.endsWith('/') ? '' : FILE);
    await stack.bucket.write('elsewhere/booked/file.csv', FILE);
    await stack.idle();
    expect(stack.executions.byName.size).toBe(started);
  });

  test.each(['incoming/stray.csv', 'incoming/two words/a.csv', 'incoming/a--b/a.csv'])(
    '%s is reported',
    async (key) => {
      await stack.bucket.write(key, FILE);
      await stack.idle();
      const [report] = /results\/_misplaced\/.*error\.json/.exec(stack.alerts.at(-1).message);
      expect(await readJson(stack.bucket, report)).toMatchObject({ file: key });
    },
  );

  test.each([
    ['no-config', undefined, 'There is no config/no-config.json'],
    ['not-json', `{"formula": ${ID_START}`, 'not valid JSON'],
    ['unknown-key', JSON.stringify({ ...CONFIG, ancors: 13 }), 'ancors'],
  ])('fails once with %s, and succeeds when dropped again after the mend', async (name, config, reason) => {
    const portfolio = new Portfolio(stack, name);
    if (config) await stack.bucket.write(`config/${name}.json`, config);
    const run = await portfolio.drop('file.csv', FILE);
    expect(run).toMatchObject({ state: 'failed', reasons: [expect.stringContaining(reason)] });
    expect(await portfolio.resultFiles(run)).toEqual(['error.json']);
    expect(await portfolio.resultJson(run, 'error.json')).toMatchObject({ file: run.file.key, reasons: run.reasons });
    expect(invocationsOf(stack, 'prepare', run.id)).toHaveLength(1);
    expect(stack.executions.byName.get(run.id)).toMatchObject({ status: 'FAILED', error: 'InputError' });

    await portfolio.configure({ anchors: 3 });
    expect(await portfolio.drop('file.csv', FILE)).toMatchObject({ state: 'succeeded' });
  });

  test('has its data quoted in results/ alone', async () => {
    const portfolio = new Portfolio(stack, 'booked');
    const headless = csvOf(drivers(20, 4)).replace(/.*\n/, '');
    const run = await portfolio.drop('headless.csv', headless);
    expect((await portfolio.resultJson(run, 'error.json')).reasons[0]).toContain(ID_START);
  });
});

test('the sample events, replayed in order, take a portfolio through every handler', async () => {
  const sample = (name) => JSON.parse(readFileSync(`${ROOT}/events/${name}.json`, 'utf8'));
  const names = stack.template
    .all('AWS::Lambda::Function')
    .map(nameOf)
    .filter((name) => name !== 'index');
  expect(readdirSync(`${ROOT}/events`).sort()).toEqual(names.map((name) => `${name}.json`).sort());
  const replay = (name) => stack.lambdas.invoke(name, sample(name));

  const portfolio = await portfolioWith(stack, 'motor', { 'book.csv': csv(600, 5) }, { anchors: '0.01,0.5,0.99' });
  const refit = JSON.parse((await replay('api')).body);
  expect(refit.id).toBe(sample('prepare').run);
  await stack.idle();
  expect(await replay('nightly')).toEqual({ runs: [sample('score').run] });
  await stack.idle();
  const before = await portfolio.runs();
  expect(before).toMatchObject([{ state: 'succeeded' }, { state: 'succeeded' }]);

  for (const name of [
    'plan',
    'parse',
    'inferSchema',
    'filterRows',
    'chooseAnchors',
    'planRound',
    'fit',
    'reduce',
    'score',
    'summarise',
  ]) {
    const earlier = stack.calls.length;
    await replay(name);
    const written = stack.calls.slice(earlier).filter(({ isWrite }) => isWrite);
    expect(new Set(written.map(({ key }) => key.startsWith(sample(name).work))), name).toEqual(new Set([true]));
  }
  expect(await replay('prepare')).toMatchObject({ run: refit.id });
  expect(await replay('register')).toMatchObject({ run: refit.id, again: false });
  await replay('deliver');
  expect(await portfolio.runs()).toEqual(before);
  expect(JSON.parse((await replay('instant')).body).results).toMatchObject([{ score: expect.any(Number) }]);

  // The sample names a version of a file that this bucket never held.
  expect(await replay('drop')).toEqual({ batchItemFailures: [] });
  await stack.idle();
  expect(await replay('refuse')).toMatchObject({ again: false });
  await replay('crash');
  await replay('dispatch');
  expect(await portfolio.status(sample('refuse').run)).toMatchObject({ state: 'failed' });
});
