import { describe, expect, it } from 'vitest';
import { liftOf } from '../../shared/evidence/lift.ts';
import { seededRandom } from '../../shared/numeric/random.ts';
import { book, trueScore } from './book.ts';
import { mean, run } from './run.ts';

const random = seededRandom(7);
// Men speed more, which the formula is not told. Claims follow the true score; thefts follow nothing.
const DRIVERS = book(4000).map((driver) => {
  const [sex, years] = [random.below(2) ? 'M' : 'F', 0.2 + 0.8 * random.uniform()];
  return {
    ...driver,
    sex,
    years,
    speeding: driver.speeding * (sex === 'M' ? 1.5 : 1),
    claims: Number(random.uniform() < (years * trueScore(driver)) / 250),
    theft: random.uniform() < 0.1 ? 'yes' : 'no',
  };
});
const total = (values) => values.reduce((sum, value) => sum + value, 0);

describe('groups', () => {
  it('are reported in and outside the formula, as the scores themselves give them', async () => {
    const { metrics, scores } = await run(DRIVERS, { groups: 'sex,region,age' });
    const of = (name) => metrics.groups.find(({ column }) => column === name).groups;
    for (const column of ['sex', 'region']) {
      expect(total(of(column).map(({ rows }) => rows))).toBe(4000);
      for (const { label, rows, meanScore, highShare, levels, calibrated } of of(column)) {
        const own = scores.filter((_, i) => DRIVERS[i][column] === label);
        expect(rows).toBe(own.length);
        expect(meanScore).toBeCloseTo(mean(own.map(({ score }) => score)), 9);
        expect(highShare).toBeCloseTo(mean(own.map(({ score }) => score > 90)), 9);
        expect(levels[2].coverage).toBeCloseTo(mean(own.map((row) => row.observed <= row.peer_p90 * (1 + 1e-9))), 9);
        expect(calibrated).toBe(column === 'region');
      }
    }
    expect(of('age').map(({ rows }) => Math.round(rows / 200))).toEqual([4, 4, 4, 4, 4]);
    expect(metrics.warnings.join()).toContain('not calibrated for some groups of sex: F, M.');
  });

  it('keep drivers whose group is missing', async () => {
    const { metrics } = await run(
      DRIVERS.map((row, i) => (i < 50 ? { ...row, sex: '' } : row)),
      { groups: 'sex' },
    );
    expect(metrics.rows.rejected).toBe(0);
    expect(metrics.groups.find(({ column }) => column === 'sex').groups[2]).toMatchObject({
      label: '(missing)',
      rows: 50,
    });
  });
});

describe('a protected column', () => {
  it('is audited, and changes no score', async () => {
    const [plain, guarded] = [await run(DRIVERS), await run(DRIVERS, { protected: 'sex' })];
    expect(guarded.scores).toEqual(plain.scores);
    expect(guarded.metrics.groups.map(({ column }) => column)).toContain('sex');
  });

  it.each(['sex', 'SEX', 'factor(sex)', 'urban:sex', 'log(age)', 'ns(age, 3)'])('is refused as %s', async (term) => {
    const options = { formula: `log(speeding) ~ km + ${term}`, protected: 'sex,age' };
    await expect(run(DRIVERS.slice(0, 100), options)).rejects.toThrow('is protected');
  });
});

describe('claims', () => {
  it('give frequency by decile over exposure, and the Gini of the Lorenz curve', async () => {
    const { metrics, scores } = await run(DRIVERS, { claims: 'claims', exposure: 'years' });
    const between = (key, from, to) =>
      total(DRIVERS.filter((_, i) => scores[i].score >= from && scores[i].score <= to).map((row) => row[key]));
    const { deciles, gini } = metrics.claims;
    expect(deciles).toHaveLength(10);
    for (const { from, to, frequency } of deciles)
      expect(frequency.value).toBeCloseTo(between('claims', from, to) / between('years', from, to), 9);
    let area = 0;
    for (let score = 1; score <= 99; score++)
      area += (between('years', score, score) * (between('claims', 1, score - 1) + between('claims', 1, score))) / 2;
    expect(gini.value).toBeCloseTo(1 - (2 * area) / between('years', 1, 99) / between('claims', 1, 99), 9);
    // Frequency in proportion to the score has a Gini of a third.
    expect([gini.lower < 1 / 3, 1 / 3 < gini.upper, gini.lower > 0]).toEqual([true, true, true]);
  });

  it('show no lift where there is none, from yes and no', async () => {
    const { claims, gini } = (await run(DRIVERS, { claims: 'theft' })).metrics.claims;
    expect(claims).toBe(DRIVERS.filter(({ theft }) => theft === 'yes').length);
    expect(gini.lower * gini.upper).toBeLessThan(0);
  });

  it('unrelated to the score give a Gini interval that holds 0 nine times in ten', () => {
    const [own, exposure] = [seededRandom(1), Array(99).fill(10)];
    const holds = Array.from({ length: 500 }, () => {
      const claims = Array(99).fill(0);
      for (let claim = 0; claim < 100; claim++) claims[own.below(99)]++;
      const { gini } = liftOf({ rows: exposure, claims, exposure });
      return gini.lower < 0 && gini.upper > 0;
    });
    expect(mean(holds)).toBeCloseTo(0.9, 1);
  });

  it('that are unusable cost no driver a score', async () => {
    const faults = [{ claims: '' }, { claims: -1 }, { years: 0 }];
    const drivers = DRIVERS.slice(0, 500).map((driver, i) => ({ ...driver, ...faults[i] }));
    const { metrics } = await run(drivers, { claims: 'claims', exposure: 'years' });
    expect([metrics.rows.scored, metrics.claims.rows]).toEqual([500, 497]);
    expect(metrics.warnings.join()).toContain('The claims lift leaves out 3 rows');
  });

  it('are refused when they are not counts, as is exposure alone', async () => {
    await expect(run(DRIVERS.slice(0, 100), { claims: 'sex' })).rejects.toThrow('--claims needs counts');
    await expect(run(DRIVERS.slice(0, 100), { exposure: 'years' })).rejects.toThrow('give that too');
  });

  it("have the intervals of R's poisson.test(10, 200, conf.level = 0.9)", () => {
    const first = (value) => [value, ...Array(98).fill(0)];
    const [{ frequency }] = liftOf({ rows: first(200), claims: first(10), exposure: first(200) }).deciles;
    expect(frequency).toEqual({
      value: 0.05,
      lower: expect.closeTo(0.02712703, 7),
      upper: expect.closeTo(0.0848111, 7),
    });
  });
});
