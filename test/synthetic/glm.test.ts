import fs from 'node:fs';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { fitGlm } from '../../shared/numeric/glm.ts';
import { synthesizeRecords, total } from './portfolios.ts';

// Simulated policies, with the fits of R 4.5.3 at glm.control(epsilon = 1e-15):
//   glm(claims ~ value + age + urban + offset(log(years)), poisson)
//   glm(cost / claims ~ value + age + urban, Gamma("log"), weights = claims, subset = cost > 0)
const text = fs.readFileSync(new URL('glm-fixture.csv', import.meta.url), 'utf8');
const policies = Papa.parse(text, { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
const R = {
  poisson: { coefficients: [0.71866865619, 0.019800720402, -0.017008641511, 0.51650997595], deviance: 315.43471858 },
  gamma: { coefficients: [6.5541639999, 0.10313525713, 0.0033602775963, -0.14345271894], deviance: 154.79415437 },
};

const column = (rows, of) => Float64Array.from(rows, of);
const design = (rows) => ({
  x: Float64Array.from(rows.flatMap((row) => [1, row.value, row.age, row.urban])),
  columns: 4,
});
const paid = policies.filter(({ cost }) => cost > 0);
const DATA = {
  poisson: {
    ...design(policies),
    y: column(policies, (row) => row.claims),
    offsets: column(policies, (row) => Math.log(row.years)),
  },
  gamma: {
    ...design(paid),
    y: column(paid, (row) => row.cost / row.claims),
    weights: column(paid, (row) => row.claims),
  },
};

const worstError = (values, expected) => Math.max(...expected.map((value, k) => Math.abs(values[k] / value - 1)));

test.each(['poisson', 'gamma'])('the %s regression matches R', (family) => {
  const { coefficients, deviance } = fitGlm(family, DATA[family]);
  expect(worstError([...coefficients, deviance], [...R[family].coefficients, R[family].deviance])).toBeLessThan(1e-6);
});

test("synthesis.json holds R's slopes, per standard deviation", async () => {
  const { synthesis } = await synthesizeRecords(policies, {
    claimCount: 'claims',
    claimAmount: 'cost',
    exposure: 'years',
  });
  const spreadOf = (name) => {
    const moment = (power) => total(policies, (row) => row[name] ** power) / policies.length;
    return Math.sqrt(moment(2) - moment(1) ** 2);
  };
  for (const family of ['poisson', 'gamma']) {
    const slopes = synthesis.claims[family].coefficients.slice(1).map(({ term, real }) => real / spreadOf(term));
    expect(worstError(slopes, R[family].coefficients.slice(1))).toBeLessThan(1e-6);
  }
});

test('a repeated column gets 0, and a group without claims does not derail the fit', () => {
  const x = Float64Array.from([0, 0, 0, 1, 1, 1].flatMap((group) => [1, group, group]));
  const { coefficients } = fitGlm('poisson', { x, columns: 3, y: Float64Array.of(1, 2, 3, 0, 0, 0) });
  expect(coefficients[0]).toBeCloseTo(Math.log(2), 6);
  expect(coefficients[1]).toBeLessThan(-15);
  expect(coefficients[2]).toBe(0);
});
