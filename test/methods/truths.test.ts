import { describe, expect, it } from 'vitest';
import { TRUE_TERMS, trueDrivers } from '../../bench/true-books.ts';
import { shuffled } from '../helpers.ts';
import { run } from './run.ts';

it.each([
  ['counts', 1.6],
  ['rare counts', 1.6],
  ['Poisson counts', 1.6],
  ['clustered counts', 1.6],
  ['skewed counts', 1.8],
  ['some never do', 1.6],
  ['amounts with zeros', 1.6],
  ['capped amounts', 1.8],
  ['territories', 5],
  ['territory counts', 4.5],
  ['territory zeros', 4.5],
])('scores 8,000 drivers of %s within %d points of the truth', async (name, limit) => {
  const drivers = trueDrivers(name, 8000, 1);
  const { error, rows, metrics } = await run(drivers);
  expect(error).toBeLessThan(limit);
  expect(rows.filter(({ observed, score }) => observed === 0 && score > 50)).toEqual([]);
  expect(rows.filter((row) => !(row.peer_median >= 0 && row.peer_p90 >= row.peer_median))).toEqual([]);
  expect(metrics.method.adjustments).not.toEqual([]);
});

it('leaves a smooth response with well-filled categories as it is written', async () => {
  const drivers = trueDrivers('smooth', 1500, 2);
  const [auto, plain] = [await run(drivers), await run(drivers, { method: 'plain' })];
  expect(auto.model.coefficients).toEqual(plain.model.coefficients);
  expect(auto.model.method).toEqual({ name: 'auto', scale: 'log(y)', adjustments: [] });
});

describe.each(['counts', 'amounts with zeros'])('%s', (name) => {
  const drivers = trueDrivers(name, 1000, 3);

  it('score alike under every spelling and unit of the response', async () => {
    const { scores } = await run(drivers);
    for (const response of ['y', 'log1p(y)'])
      expect((await run(drivers, { formula: `${response} ~ ${TRUE_TERMS}` })).scores).toEqual(scores);
    expect((await run(drivers.map((driver) => ({ ...driver, y: 25 * driver.y })))).scores).toEqual(scores);
  });

  it('score no zero over 50 and give no negative peer under the plain method either', async () => {
    const { rows } = await run(drivers, { formula: `y ~ ${TRUE_TERMS}`, method: 'plain' });
    expect(rows.filter((row) => (row.observed === 0 && row.score > 50) || row.peer_median < 0)).toEqual([]);
  });
});

it('scores identical rows with no ids near the truth, whatever their order', async () => {
  const coarse = trueDrivers('rare counts', 6000, 4).map(({ y, km }) => ({ y, far: Number(km > 1500) }));
  const share = (keep, far) => {
    const peers = coarse.filter((driver) => driver.far === far);
    return peers.filter(keep).length / peers.length;
  };
  const known = new Map();
  const drivers = coarse.map(({ y, far }) => {
    const key = `${y} ${far}`;
    if (!known.has(key)) known.set(key, 50 * (share((peer) => peer.y < y, far) + share((peer) => peer.y <= y, far)));
    return { y, far, truth: known.get(key) };
  });
  const options = { formula: 'y ~ far', id: undefined };
  const [first, second] = [await run(drivers, options), await run(shuffled(drivers), options)];
  expect(first.error).toBeLessThan(0.6);
  expect(second.scores).toEqual(shuffled(first.scores));
});

it('lets no error code among the counts move the other drivers far', async () => {
  const drivers = trueDrivers('counts', 3000, 5);
  const broken = drivers.map((driver, i) => (i % 100 ? driver : { ...driver, y: 2147483647, truth: 99 }));
  const { error, scores } = await run(broken);
  expect(error).toBeLessThan(2.5);
  expect((await run(broken.toReversed())).scores.toReversed()).toEqual(scores);
});

describe('an offset', () => {
  const drivers = trueDrivers('smooth', 1000, 6);

  it('is taken from the response, and given back to the peers', async () => {
    const offset = await run(drivers, { formula: 'log(y) ~ offset(log(km)) + urban' });
    const rate = await run(
      drivers.map((driver) => ({ ...driver, y: driver.y / driver.km })),
      { formula: 'log(y) ~ urban' },
    );
    expect(offset.scores).toEqual(rate.scores);
    offset.rows.forEach((row, i) => {
      expect(row.peer_p90 / drivers[i].km / rate.rows[i].peer_p90).toBeCloseTo(1, 8);
    });
  });

  it("keeps a coefficient of 1 in a count's mean", async () => {
    const { model, error } = await run(trueDrivers('counts', 8000, 6), {
      formula: 'y ~ offset(log(km)) + urban + region',
    });
    expect(model.encoding.stage.mean.coefficients[1]).toBe(1);
    expect(error).toBeLessThan(2.2);
  });

  it.each(['y / km ~ urban', 'log(y / km) ~ urban'])('is offered in place of %s', async (formula) => {
    await expect(run(drivers, { formula })).rejects.toThrow(/"y ~ log\(km\) \+ \.\.\.".*offset\(log\(km\)\)/);
  });
});
