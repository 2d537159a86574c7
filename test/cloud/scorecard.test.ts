import { expect, test } from 'vitest';
import { csvOf, fleetOf, SMALL_CARD } from '../scorecard/fleets.ts';
import { CONFIG } from './books.ts';
import { localRun, localScores } from './command-line.ts';
import { namedError } from './emulator/lambdas.ts';
import { checkedStack, invocationsOf, portfolioWith } from './harness.ts';
import { killer, SCORECARD_STEPS } from './killer.ts';

const { trips, policies } = fleetOf(250);
const CARD = {
  ...Object.fromEntries(Object.keys(CONFIG).map((key) => [key, undefined])),
  ...SMALL_CARD,
};
const halves = [trips.filter((_, k) => k % 2 === 0), trips.filter((_, k) => k % 2 === 1)];
const BOOK = { 'even.csv': csvOf(halves[0]), 'odd.csv': csvOf(halves[1]) };
const DRIVERS = csvOf(policies);

const [stack, local] = await Promise.all([checkedStack(), localRun(BOOK, CARD, DRIVERS)]);

async function fleetNamed(name, options = {}) {
  return (await portfolioWith(stack, name, BOOK, { ...CARD, ...options })).upload('drivers', {
    'policies.csv': DRIVERS,
  });
}

test("a refit, a drop, a night and an instant score all give the command line's scorecard", async () => {
  const timeZone = 'Pacific/Auckland';
  const fleet = await fleetNamed('fleet');
  const refit = await fleet.refit();
  expect(refit).toMatchObject({ state: 'succeeded', refit: { outcome: 'promoted' } });
  const fits = invocationsOf(stack, 'fit', refit.id).map(({ event }) => `${event.model}:${event.percentiles}`);
  expect(fits.sort()).toEqual(['0:1', '0:50', '0:99', '1:1', '1:50', '1:99']);
  const model = await stack.bucket.read(`models/fleet/${refit.refit.version}/model.json`);
  expect(Buffer.from(model).toString()).toBe(Buffer.from(local.model).toString());

  const drop = await fleet.drop('trips.csv', csvOf(trips));
  expect(await fleet.scores(drop)).toEqual(local.scores);

  // It is already 21 June in Auckland.
  const zoned = { trips: { ...CARD.trips, timeZone } };
  await fleet.configure({ ...CARD, ...zoned });
  await stack.lambdas.invokeAsync('nightly', { time: '2026-06-20T16:00:00Z', portfolio: 'fleet' });
  const [night] = await fleet.runs();
  expect((await fleet.resultJson(night, 'metrics.json')).scorecard.window).toMatchObject({
    to: '2026-06-20',
    timeZone,
  });
  expect(await fleet.scores(night)).toEqual(
    await localScores(BOOK, local.model, { ...zoned, asOf: '2026-06-20' }, DRIVERS),
  );

  const drivers = local.scores.map((row, k) => ({
    ...policies[k],
    km: row.distance,
    speeding_km: row.speeding_km_observed,
    harsh_brakes: row.harsh_brakes_observed,
  }));
  const { body } = await stack.request('POST /portfolios/fleet/scores', { body: { drivers } });
  expect(body.results.map(({ status, score, habit }) => [status, score ?? null, habit ?? null])).toEqual(
    local.scores.map(({ status, score, habit }) => [status, score, habit]),
  );
});

test("a scorecard's steps lose and double nothing when they are throttled, or killed at each write and so run again", async () => {
  const [tried, invoked] = [new Set(), new Set()];
  for (let round = 0, known = -1; tried.size > known; round++) {
    known = tried.size;
    const kill = killer(tried);
    stack.intercept = (call) =>
      SCORECARD_STEPS.includes(call.caller) || /roster/.test(call.key) ? kill(call) : undefined;
    stack.lambdas.beforeInvoke = ({ name, event }) => {
      const task = `${name} ${event.work}`;
      if (!SCORECARD_STEPS.includes(name) || invoked.has(task)) return;
      invoked.add(task);
      throw namedError('Lambda.TooManyRequestsException');
    };
    const fleet = await fleetNamed(`round${round}`);
    const drop = await fleet.drop('trips.csv', csvOf(trips));
    expect(await fleet.scores(drop)).toEqual(local.scores);
    const { scorecard } = await fleet.resultJson(drop, 'metrics.json');
    expect(scorecard.trips).toMatchObject({ read: trips.length, used: new Set(trips.map(({ trip }) => trip)).size });
  }
  const victims = new Set([...tried].map((kill) => kill.split(' ', 2).join(' ')));
  const steps = [...SCORECARD_STEPS, 'inferSchema'];
  expect(victims).toEqual(new Set(steps.flatMap((name) => [`kill-before ${name}`, `kill-after ${name}`])));
});
