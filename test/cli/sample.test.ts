import fs from 'node:fs';
import { expect, it } from 'vitest';
import { SIMULATED_FORMULA } from '../../shared/simulation/simulated-drivers.ts';
import { readCsv, readScores, scratch, tauscore } from '../helpers.ts';

/** Mean, median and standard deviation, from Table 2 of Pitarque and Guillen (2022). */
const TABLE_2 = {
  Speed_km: [1398.21, 689.23, 1995.37],
  lnKm: [9.27, 9.37, 0.75],
  P_urban: [26.29, 23.39, 14.18],
  P_night: [7.02, 5.31, 6.13],
  Age: [24.78, 24.63, 2.82],
};

function sample(name, ...flags) {
  const file = scratch(name);
  expect(tauscore('sample', ...flags, '--out', file).stdout).toContain('simulated drivers');
  return file;
}

function summaryOf(values) {
  const mean = values.reduce((a, b) => a + b) / values.length;
  const variance = values.reduce((total, value) => total + (value - mean) ** 2, 0) / (values.length - 1);
  return [mean, values.toSorted((a, b) => a - b)[values.length >> 1], Math.sqrt(variance)];
}

it("is within 5% of the paper's means, medians and spreads, with a few zeros", () => {
  const rows = readCsv(sample('drivers.csv', '--rows', '50000'));
  const column = (name) => rows.map((row) => Number(row[name]));
  expect(Object.keys(rows[0])).toEqual(['id', ...Object.keys(TABLE_2), 'Male']);
  for (const [name, figures] of Object.entries(TABLE_2)) {
    for (const [k, found] of summaryOf(column(name)).entries())
      expect.soft(Math.abs(found / figures[k] - 1), `${name}: ${found} for ${figures[k]}`).toBeLessThan(0.05);
  }
  expect(summaryOf(column('Male'))[0]).toBeCloseTo(4873 / 9614, 2);
  expect(column('Speed_km').filter((value) => value === 0).length / rows.length).toBeCloseTo(0.002, 3);
});

it('gives the same file for the same seed only', () => {
  const [a, b, c] = ['7', '7', '8'].map((seed) => fs.readFileSync(sample('a.csv', '--rows', '20', '--seed', seed)));
  expect(a).toEqual(b);
  expect(a).not.toEqual(c);
});

it('has a spread that depends on the covariates', async () => {
  const out = scratch();
  tauscore('run', sample('drivers.parquet'), '--formula', SIMULATED_FORMULA, '--out', out);
  expect(await readScores(out)).toHaveLength(9614);
  const { inference } = JSON.parse(fs.readFileSync(`${out}/model.json`, 'utf8'));
  const [low, high] = [25, 75].map((level) => inference.find(({ percentile }) => percentile === level).terms);
  // The terms of lnKm and P_urban.
  expect(high[1].upper).toBeLessThan(low[1].lower);
  expect(high[2].lower).toBeGreaterThan(low[2].upper);
});
