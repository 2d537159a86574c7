import { beforeAll, describe, expect, it } from 'vitest';
import { createScorer } from '../../dist/index.js';
import { tauscore, writeCsv } from '../helpers.ts';
import { book } from './book.ts';
import { mean, run } from './run.ts';

const regionOf = (i) => (i < 19 ? 'isle' : i < 39 ? 'coast' : undefined);
const DRIVERS = book(1500).map((driver, i) => ({ ...driver, region: regionOf(i) ?? driver.region }));
let result: Awaited<ReturnType<typeof run>>;
beforeAll(async () => {
  result = await run(DRIVERS, { method: 'plain', quantiles: '0.1,0.5,0.75' });
});

describe('scores', () => {
  it('lie inside their intervals, which widen with fewer peers', () => {
    for (const { score, score_low, score_high } of result.scores)
      expect([1, score_low, score, score_high, 99]).toEqual(
        [1, score_low, score, score_high, 99].sort((a, b) => a - b),
      );
    const width = (rows) => mean(rows.map(({ score_low, score_high }) => score_high - score_low));
    expect(width(result.scores.slice(19, 39))).toBeGreaterThan(2 * width(result.scores.slice(39)));
  });

  it('get 1 to 99, a flag and a warning in a category of 19 rows, but not of 20', () => {
    const isThin = ({ flags, score_low, score_high }) => [flags === 'thin_category', score_high - score_low === 98];
    expect(result.scores.map(isThin)).toEqual(DRIVERS.map((_, i) => [i < 19, i < 19]));
    expect(result.metrics.warnings.join()).toContain('region has 1 thin category, of under 20 rows: isle (19).');
  });

  it('are flagged where a covariate is outside training, or the response is floored', async () => {
    const changes = [{}, { km: 1e7 }, { urban: -1 }, { speeding: 0 }];
    const batch = changes.map((change) => ({ ...DRIVERS[100], ...change }));
    const { scores, metrics } = await run(batch, {}, { model: result.out });
    expect(scores.map(({ flags }) => flags || '')).toEqual(['', 'extrapolated', 'extrapolated', 'floored']);
    expect(metrics.flags).toEqual({ floored: 1, extrapolated: 2, thin_category: 0, new_category: 0 });
  });

  it('come with the further quantiles asked for, in the units of the response', () => {
    for (const [column, level] of Object.entries({ peer_p10: 0.1, peer_median: 0.5, peer_p75: 0.75, peer_p90: 0.9 }))
      expect(mean(result.scores.map((row) => row.observed <= row[column]))).toBeCloseTo(level, 1.5);
    expect(result.scores.map(({ peer_p50 }) => peer_p50)).toEqual(result.scores.map(({ peer_median }) => peer_median));
  });

  it('refuse a quantile that is not one of the 99', async () => {
    await expect(run(DRIVERS, { quantiles: '0.995' })).rejects.toThrow('--quantiles is not valid');
  });
});

describe('an explanation', () => {
  const explain = (driver, ...flags) =>
    tauscore('explain', result.input, '--model', result.out, '--driver', driver, ...flags);

  it("gives the batch's figures as JSON, and contributions that add up to the peers' median", () => {
    const { driver, score, score_low, observed, peer_median, peer_p90 } = result.scores.findLast(
      ({ score }) => score > 85,
    );
    const [own] = JSON.parse(explain(driver, '--json').stdout);
    expect(own).toMatchObject({ id: driver, score, scoreLow: score_low, observed });
    expect([own.peerMedian, own.peerP90]).toEqual([expect.closeTo(peer_median, 8), expect.closeTo(peer_p90, 8)]);
    const { average, contributions, crossing } = own.explanation;
    expect(contributions.map(({ term }) => term)).toEqual(['log(km)', 'urban', 'region']);
    expect(contributions.reduce((sum, { value }) => sum + value, average + crossing)).toBeCloseTo(
      Math.log(peer_median),
      9,
    );
    const slope = result.coefficients.find(({ tau, term }) => tau === '0.5' && term === 'urban').estimate;
    const above = DRIVERS.find((row) => row.driver === driver).urban - mean(DRIVERS.map(({ urban }) => urban));
    expect(contributions[1].value).toBeCloseTo(slope * above, 9);
  });

  it.each([
    ['a wide range', (speeding) => speeding],
    ['a narrow range', (speeding) => 5000 + Math.log(speeding)],
  ])('prints values that really score 75 and 50, for a response with %s', async (_, change) => {
    const drivers = DRIVERS.map((driver) => ({ ...driver, speeding: change(driver.speeding) }));
    const { input, out, model, scores } = await run(drivers, { method: 'plain' });
    const place = scores.findLastIndex(({ score }) => score > 85);
    const { stdout } = tauscore('explain', input, '--model', out, '--driver', drivers[place].driver);
    expect(stdout).toContain(`Driver ${drivers[place].driver} scores ${scores[place].score} of 99`);
    const mended = [...stdout.matchAll(/at most (\S+) speeding would bring the score to \d+/g)].map(([, speeding]) => ({
      ...drivers[place],
      speeding: speeding.replaceAll(',', ''),
    }));
    expect(
      createScorer(model)
        .score(mended)
        .map(({ score }) => score),
    ).toEqual([75, 50]);
  });

  /** For each target that any driver is given: it, and the score that its value gets. */
  function reached(model, drivers) {
    const scorer = createScorer(model);
    return scorer.score(drivers).flatMap(({ score, explanation: { targets } }, i) => {
      expect(targets.map((target) => target.score)).toEqual([75, 50].filter((target) => target < score));
      return targets.map(({ score, value }) => [score, scorer.score([{ ...drivers[i], speeding: value }])[0].score]);
    });
  }

  it('names, for every driver with peers, a value that gives the target', () => {
    const pairs = reached(result.model, DRIVERS.slice(39));
    expect(pairs.length).toBeGreaterThan(1000);
    expect(pairs.filter(([target, score]) => score !== target)).toEqual([]);
  });

  it.each(['log', 'log1p', 'sqrt'])(
    'reaches the target or goes under it on tied counts under %s',
    async (transform) => {
      const counts = DRIVERS.slice(39).map((driver) => ({ ...driver, speeding: Math.floor(driver.speeding / 900) }));
      const { model } = await run(counts, { formula: `${transform}(speeding) ~ urban + region` });
      const pairs = reached(model, counts);
      expect(pairs.length).toBeGreaterThan(300);
      expect(pairs.filter(([target, score]) => !(score <= target))).toEqual([]);
    },
  );

  it('says why a rejected driver has no score, and refuses an unknown one', () => {
    const input = writeCsv([{ ...DRIVERS[0], km: -5 }, ...DRIVERS.slice(1, 9)]);
    expect(tauscore('explain', input, '--model', result.out, '--driver', 'D1').stdout).toContain(
      'D1 has no score. The record could not be used. km',
    );
    expect(explain('nobody')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('No row has the driver "nobody"'),
    });
  });
});
