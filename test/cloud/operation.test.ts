import { afterEach, describe, expect, test } from 'vitest';
import { readJson } from '../../shared/storage/object-store.ts';
import { CONFIG, csv, csvOf, drivers, inMiles } from './books.ts';
import { localScores } from './command-line.ts';
import { CALLER } from './emulator/gateway.ts';
import { alertsAbout, checkedStack, eventsOf, fittedPortfolio, portfolioWith } from './harness.ts';
import { RESPONSES } from './openapi.ts';

const FEW_ANCHORS = { anchors: '0.01,0.25,0.5,0.75,0.99' };
const DRIVERS = drivers(2000, 1);
const BOOK = { 'book.csv': csvOf(DRIVERS) };
/** The same book with each driver's behaviour moved to the next row. */
const CORRUPTED = { 'book.csv': csvOf(DRIVERS.map((row, at) => ({ ...row, Speed_km: DRIVERS.at(at - 1).Speed_km }))) };
const DAY = 86_400_000;

const stack = await checkedStack();
const latestOf = ({ name }) => readJson(stack.bucket, `results/${name}/latest.json`);
const choose = ({ name }, body) => stack.request(`PUT /portfolios/${name}/models/current`, { body });
const release = ({ id }) => stack.request(`POST /runs/${id}/release`);
const scoreNow = ({ name }, body) => stack.request(`POST /portfolios/${name}/scores`, { body });

const motor = await fittedPortfolio(stack, 'motor', BOOK, FEW_ANCHORS);
const firstNight = await motor.night();
const firstScores = await motor.scores(firstNight);
const firstVersion = firstNight.modelVersion;

/** Refits on more drivers like the first, and puts the book back. */
async function goodRefit(portfolio) {
  await portfolio.upload('portfolio', { 'more.csv': csv(1000, 2) });
  const run = await portfolio.refit();
  await stack.bucket.remove(`portfolio/${portfolio.name}/more.csv`);
  return run;
}

// Or one failure would leave a changed book to every later test.
afterEach(async () => void (await (await motor.configure(FEW_ANCHORS)).upload('portfolio', BOOK)));

describe('the life of a model', () => {
  test('a good refit is promoted, and its version records how it was made', async () => {
    const run = await goodRefit(motor);
    expect(run).toMatchObject({ requestedBy: CALLER, refit: { outcome: 'promoted' } });
    expect(alertsAbout(stack, run.id)).toEqual([]);
    const { body } = await stack.request(`GET /portfolios/motor/models/${run.modelVersion}`);
    expect(body).toMatchObject({
      run: run.id,
      options: FEW_ANCHORS,
      dataHash: (await readJson(stack.bucket, body.model)).dataHash,
      inputs: [{ key: 'portfolio/motor/book.csv' }, { key: 'portfolio/motor/more.csv' }],
    });
    await expect(stack.bucket.write(body.model, '{}')).rejects.toMatchObject({ name: 'AccessDenied' });
    await expect(stack.bucket.remove(body.model)).rejects.toMatchObject({ name: 'AccessDenied' });

    const night = await motor.night();
    expect(night.modelVersion).toBe(run.modelVersion);
    expect(await motor.scores(night)).not.toEqual(firstScores);
    expect(await latestOf(motor)).toEqual(eventsOf(stack, night.id)[0].Detail);
  });

  test('a refit on corrupted data waits, and the night goes on with the old model', async () => {
    const { version } = await motor.current();
    await motor.upload('portfolio', CORRUPTED);
    const run = await motor.refit();
    expect(run.refit.outcome).toBe('waiting');
    expect(run.refit.reasons).toContainEqual(expect.stringContaining('scores move'));
    expect(alertsAbout(stack, run.id)).toMatchObject([{ message: expect.stringContaining('scores move') }]);

    await motor.configure({ ...FEW_ANCHORS, refitNightly: true });
    expect(await motor.night()).toMatchObject({ modelVersion: version, refit: { outcome: 'waiting' } });
    await (await motor.configure(FEW_ANCHORS)).upload('portfolio', BOOK);
    expect(await motor.night()).toMatchObject({ state: 'succeeded', modelVersion: version });
  });

  test('a rollback restores the earlier scores, and survives a night that refits', async () => {
    const { body } = await choose(motor, { version: firstVersion, reason: 'Complaints' });
    expect(body).toMatchObject({ version: firstVersion, pinned: true });
    expect(body.history[0]).toMatchObject({ action: 'rollback', by: CALLER, reason: 'Complaints' });

    await motor.configure({ ...FEW_ANCHORS, refitNightly: true });
    const night = await motor.night();
    expect(night.refit).toMatchObject({ outcome: 'waiting', reasons: [`Version ${firstVersion} is pinned.`] });
    expect(await motor.scores(night)).toEqual(firstScores);

    expect((await stack.request('DELETE /portfolios/motor/models/current/pin')).body.pinned).toBe(false);
    expect((await motor.night()).refit.outcome).toBe('promoted');
  });

  test('the model, config and inputs that a result names give its scores again, after all were replaced', async () => {
    await (await motor.configure({ id: 'Age' })).upload('portfolio', CORRUPTED);
    const { inputs, model, options } = await motor.resultJson(firstNight, 'manifest.json');
    const book = await stack.bucket.read(inputs[0].key, { version: inputs[0].version });
    expect(options).toEqual({ ...CONFIG, ...FEW_ANCHORS });
    expect(await localScores({ 'book.csv': book }, await stack.bucket.read(model.key), options)).toEqual(firstScores);
  });

  test('a choice made on a stale view is refused', async () => {
    const before = await motor.current();
    expect(await choose(motor, { version: firstVersion, replaces: null })).toMatchObject({ status: 409 });
    expect(await choose(motor, { version: '20200101T000000000Z-00000000' })).toMatchObject({ status: 404 });
    expect(await motor.current()).toEqual(before);
    expect(await choose(motor, { version: firstVersion, replaces: before.version })).toMatchObject({ status: 200 });
  });

  test('a first model that fails its gate scores nothing until it is promoted', async () => {
    const holed = csvOf(DRIVERS.map((row, at) => (at % 2 ? { ...row, Age: '' } : row)));
    const portfolio = await portfolioWith(stack, 'holed', { 'book.csv': holed }, FEW_ANCHORS);
    const run = await portfolio.drop('file.csv', csv(100, 3));
    expect(run).toMatchObject({ state: 'failed', reasons: [expect.stringContaining('rows were rejected')] });
    const { body } = await choose(portfolio, { version: run.refit.version });
    expect(body).toMatchObject({ pinned: false, history: [{ action: 'promote' }] });
    expect(await portfolio.drop('file.csv', csv(100, 3))).toMatchObject({ state: 'succeeded' });
  });

  test.each([
    ['runs', 'runs', 'id'],
    ['models', 'versions', 'version'],
  ])('%s are listed newest first, a page at a time', async (path, list, name) => {
    const all = (await stack.request(`GET /portfolios/motor/${path}?limit=100`)).body[list];
    const times = all.map((item) => item.requestedAt ?? item.startedAt);
    expect(times).toEqual(times.toSorted().reverse());
    const paged = [];
    for (let query = 'limit=2'; query;) {
      const { body } = await stack.request(`GET /portfolios/motor/${path}?${query}`);
      paged.push(...body[list].map((item) => item[name]));
      query = body.next && `limit=2&after=${body.next}`;
    }
    expect(paged.length).toBeGreaterThan(4);
    expect(paged).toEqual(all.map((item) => item[name]));
  });
});

describe('a hold', () => {
  const MILES = { 'book.csv': csvOf(inMiles(DRIVERS)) };

  test('keeps a feed in miles out of results/ until it is released', async () => {
    const before = await latestOf(motor);
    const run = await (await motor.upload('portfolio', MILES)).night();
    expect(run).toMatchObject({ state: 'held', reasons: expect.arrayContaining([expect.stringContaining('miles')]) });
    expect(await motor.resultFiles(run)).toEqual(['held.json']);
    expect(await motor.resultJson(run, 'held.json')).toMatchObject({ reasons: run.reasons });
    expect(alertsAbout(stack, run.id)).toHaveLength(1);
    expect(eventsOf(stack, run.id)).toMatchObject([
      { DetailType: 'Run held', Detail: { portfolio: 'motor', reasons: run.reasons } },
    ]);
    expect(await latestOf(motor)).toEqual(before);

    const answers = await Promise.all([release(run), release(run)]);
    expect(answers).toMatchObject([{ status: 202 }, { status: 202 }]);
    expect(await motor.status(run.id)).toMatchObject({ state: 'succeeded', release: { by: CALLER } });
    expect(await motor.scores(run)).toEqual(
      await localScores(MILES, await stack.bucket.read(`models/motor/${run.modelVersion}/model.json`)),
    );
    expect(await motor.resultFiles(run)).not.toContain('held.json');
    expect(eventsOf(stack, run.id).map(({ DetailType }) => DetailType)).toEqual(['Run held', 'Run published']);
    expect(await latestOf(motor)).toMatchObject({ run: run.id });
  });

  test('stops a book that has shrunk, and its late release leaves latest.json on the newer night', async () => {
    const shrunk = await (await motor.upload('portfolio', { 'book.csv': csvOf(DRIVERS.slice(0, 1500)) })).night();
    expect(shrunk).toMatchObject({ state: 'held', reasons: [expect.stringContaining('fewer')] });
    const whole = await (await motor.upload('portfolio', BOOK)).night();
    expect(await release(whole)).toMatchObject({ status: 409 });

    stack.lambdas.clockAhead += 15 * DAY;
    expect(await release(shrunk)).toMatchObject({ status: 410 });
    stack.lambdas.clockAhead -= 15 * DAY;
    await release(shrunk);
    expect(await motor.status(shrunk.id)).toMatchObject({ state: 'succeeded' });
    expect(await latestOf(motor)).toMatchObject({ run: whole.id });
  });
});

describe('instant scores', () => {
  test('equal the batch scores of the same drivers', async () => {
    const { body } = await scoreNow(motor, { drivers: DRIVERS.slice(0, 1000) });
    const asBatch = ({ id, score, scoreLow, scoreHigh, peerMedian, peerP90 }) => ({
      id,
      score,
      score_low: scoreLow,
      score_high: scoreHigh,
      peer_median: peerMedian,
      peer_p90: peerP90,
    });
    expect(body.modelVersion).toBe(firstVersion);
    expect(firstScores.slice(0, 1000)).toMatchObject(body.results.map(asBatch));
  });

  test('give each bad driver a reason, in its place', async () => {
    const [driver] = DRIVERS;
    const body = Buffer.from(JSON.stringify({ drivers: [{ ...driver, Age: 'old' }, driver, {}] }));
    expect((await scoreNow(motor, body)).body.results).toMatchObject([
      { id: driver.id, rejected: { column: 'Age', value: 'old' } },
      { score: firstScores[0].score },
      { rejected: {} },
    ]);
  });

  test('come from the cache, and from a promoted model within a minute', async () => {
    const { versions } = (await stack.request('GET /portfolios/motor/models')).body;
    const ask = async () => (await scoreNow(motor, { drivers: [] })).body.modelVersion;
    stack.lambdas.clockAhead += 60_000;
    await ask();
    await choose(motor, { version: versions[0].version });
    const calls = stack.calls.length;
    expect(await ask()).toBe(firstVersion);
    expect(stack.calls).toHaveLength(calls);
    stack.lambdas.clockAhead += 59_000;
    expect(await ask()).toBe(versions[0].version);
  });

  test.each([
    [400, 'no body', undefined],
    [400, 'broken JSON', `{"drivers": [{"id": ${DRIVERS[0].id}`],
    [400, 'bytes that are not UTF-8', Buffer.from('{"drivers": [{"id": "Peña"}]}', 'latin1')],
    [400, 'a bare list', DRIVERS.slice(0, 2)],
    [400, 'a driver that is no object', { drivers: [DRIVERS[0], null] }],
    [400, 'an unknown field', { drivers: [], model: 'old' }],
    [413, '1,001 drivers', { drivers: DRIVERS.slice(0, 1001) }],
    [413, '5 MiB', { drivers: [{ note: 'x'.repeat(5 * 2 ** 20) }] }],
    [
      413,
      'an answer that Lambda could not return',
      { drivers: Array(1000).fill({ ...DRIVERS[0], id: '"'.repeat(900), Age: '"'.repeat(900) }) },
    ],
  ])('answer %i to %s', async (status, _, body) => {
    expect(await scoreNow(motor, body)).toMatchObject({ status, body: { message: expect.stringMatching(/\w+ \w+/) } });
  });
});

describe('the API', () => {
  test('has the routes that the OpenAPI file describes, each behind IAM', () => {
    const routes = stack.template.all('AWS::ApiGatewayV2::Route').map(({ properties }) => properties);
    expect(routes.map(({ RouteKey }) => RouteKey).sort()).toEqual([...RESPONSES.keys()].sort());
    expect(new Set(routes.map(({ AuthorizationType }) => AuthorizationType))).toEqual(new Set(['AWS_IAM']));
  });

  const send = (route, name, id) =>
    stack.request(route.replace('{name}', name).replace('{id}', id).replace('{version}', firstVersion), {
      body: route.includes('scores')
        ? { drivers: [] }
        : route.startsWith('PUT')
          ? { version: firstVersion }
          : undefined,
    });

  test.each([...RESPONSES.keys()])(
    '%s refuses a name that would leave its prefix, before any call to AWS',
    async (route) => {
      const calls = stack.calls.length;
      for (const name of ['..', 'motor%2F..%2Fholed', 'motor%00', '_misplaced', 'x'.repeat(33)]) {
        expect(await send(route, name, `${name}--drop-a`)).toMatchObject({ status: 400 });
      }
      expect(stack.calls).toHaveLength(calls);
    },
  );

  test.each([...RESPONSES.keys()])('%s finds nothing under an unknown name', async (route) => {
    const isList = /^GET .*\/(runs|models)$/.test(route);
    expect(await send(route, 'unknown', 'unknown--drop-a')).toMatchObject({ status: isList ? 200 : 404 });
  });

  test('refuses options for a refit, and a bad page', async () => {
    expect(await stack.request('POST /portfolios/motor/refits', { body: { anchors: 5 } })).toMatchObject({
      status: 400,
    });
    for (const query of ['limit=0', 'limit=many', 'after=../x', 'offset=2']) {
      expect(await stack.request(`GET /portfolios/motor/runs?${query}`)).toMatchObject({ status: 400 });
    }
  });

  test('starts a refit whose first request failed half-way when the request is repeated', async () => {
    const post = () => stack.request('POST /portfolios/motor/refits', { headers: { 'Idempotency-Key': 'retried' } });
    stack.intercept = ({ service }) =>
      service === 'states' ? { status: 400, code: 'ExecutionLimitExceeded' } : undefined;
    expect(await post()).toMatchObject({ status: 500 });
    stack.intercept = undefined;
    const { body, headers } = await post();
    expect([headers.location, body.statusUrl]).toEqual(Array(2).fill(`https://api.invalid/runs/${body.id}`));
    expect(await motor.status(body.id)).toMatchObject({ state: 'succeeded' });
  });
});
