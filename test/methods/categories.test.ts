import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { TRUE_TERMS, trueDrivers } from '../../bench/true-books.ts';
import { readCsv, readScores, scratch, tauscore, writeCsv } from '../helpers.ts';
import { run } from './run.ts';

const DRIVERS = trueDrivers('smooth', 1500, 7);

describe('thin categories', () => {
  it('score a lone driver by what they do, cost the large ones no column, and admit a new one', async () => {
    const alone = DRIVERS.with(0, { ...DRIVERS[0], region: 'isle', y: 1e4 });
    const { scores, out } = await run(alone);
    expect(scores[0]).toBe(99);
    const terms = new Set(readCsv(path.join(out, 'coefficients.csv')).map(({ term }) => term));
    expect([...terms].slice(3)).toEqual(['region[R1]', 'region[R2]', 'region[R3]']);
    const { rows } = await run([{ ...DRIVERS[1], region: 'moon' }], {}, { model: out });
    expect(rows).toMatchObject([{ flags: 'new_category' }]);
  });

  it('leave new drivers no more spread than percentiles are', async () => {
    const drivers = trueDrivers('smooth', 12_000, 13).map((driver, i) => {
      const region = (i >> 1) % 3000;
      return { ...driver, region: `R${region}`, y: driver.y * (1 + (region % 7) ** 2) };
    });
    const { out } = await run(drivers.slice(0, 6000));
    const { scores } = await run(drivers.slice(6000), {}, { model: out });
    expect(scores.filter((score) => score > 95).length / scores.length).toBeLessThan(0.06);
  });

  it('leave a well-filled factor to reject a new level', async () => {
    const { out } = await run(DRIVERS);
    const { metrics } = await run([{ ...DRIVERS[1], region: 'moon' }, DRIVERS[2]], {}, { model: out });
    expect(metrics.rejections).toEqual([{ column: 'region', reason: 'category not seen in training', rows: 1 }]);
  });

  it('do not excuse an id as a covariate', async () => {
    await expect(run(DRIVERS, { formula: 'log(y) ~ id', id: undefined })).rejects.toThrow('--id');
  });

  it('get their shifts from every row of a book that is larger than the sample', async () => {
    const drivers = trueDrivers('territory counts', 110_000, 8, 3000);
    const [input, out] = [writeCsv(drivers.map(({ truth, ...driver }) => driver)), scratch()];
    expect(
      tauscore('run', input, '--formula', `y ~ ${TRUE_TERMS}`, '--id', 'id', '--evidence', 'off', '--out', out).status,
    ).toBe(0);
    const squares = (await readScores(out)).reduce((total, { score }, i) => total + (score - drivers[i].truth) ** 2, 0);
    // Knowing the law, the whole book allows about 3.1, and the sample alone about 3.7.
    expect(Math.sqrt(squares / drivers.length)).toBeLessThan(3.4);
  });
});

describe('a wild covariate', () => {
  const wild = DRIVERS.with(70, { ...DRIVERS[70], urban: 9999999 }).with(80, { ...DRIVERS[80], urban: -999999 });
  const others = DRIVERS.filter((_, i) => i !== 70 && i !== 80);

  it('costs its own row, and changes no other score', async () => {
    const { scores, metrics } = await run(wild);
    expect(scores).toEqual((await run(others)).scores);
    expect(metrics.method.adjustments.join()).toContain('urban is far beyond every other value in 2 rows');
  });

  it('is listed by a fit alone, and rejected by a model that never saw one', async () => {
    const fitted = await run(wild, {}, { task: 'fit' });
    const scored = await run(wild, {}, { model: (await run(others)).out });
    for (const { out } of [fitted, scored])
      expect(readCsv(path.join(out, 'rejected.csv')).map(({ id }) => id)).toEqual(['D71', 'D81']);
  });

  it('is not an honest long tail, a rare flag or a mostly-zero amount', async () => {
    const drivers = DRIVERS.map((driver, i) => ({
      ...driver,
      value: (driver.km / 1000) ** 2,
      tows: Number(i < 3),
      fines: i % 300 === 0 ? 10 ** (i / 300) : 0,
    }));
    expect((await run(drivers, { formula: 'log(y) ~ km + value + tows + fines' })).metrics.rows.rejected).toBe(0);
  });
});
