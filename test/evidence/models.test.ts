import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { naturalSpline } from '../../shared/model/encoding/spline.ts';
import { readCsv } from '../helpers.ts';
import { book } from './book.ts';
import { run } from './run.ts';

const DRIVERS = book(900);
const ANCHORS = '0.01,0.13,0.37,0.63,0.87,0.99';
const termsOf = ({ coefficients }) => coefficients.filter(({ tau }) => tau === '0.5').map(({ term }) => term);
const scoresOf = ({ scores }) => scores.map(({ score }) => score);
const fitted = (formula, drivers = DRIVERS, options = {}) => run(drivers, { formula, evidence: 'off', ...options });

function expectSameFit(a, b) {
  expect(a.coefficients).toHaveLength(b.coefficients.length);
  a.coefficients.forEach((row, k) => {
    for (const key of ['estimate', 'std_error', 'lower', 'upper', 'p_value'])
      expect(Number(row[key]), `${key} of ${row.term} at ${row.tau}`).toBeCloseTo(Number(b.coefficients[k][key]), 7);
  });
}

describe('weights', () => {
  it.each([
    ['chosen anchors', {}],
    ['a spline', { formula: 'log(speeding) ~ ns(km, 3) + urban', anchors: ANCHORS }],
  ])('count as copies, and 0 as absence, with %s', async (_, options) => {
    const weighted = await run(DRIVERS, { ...options, weights: 'copies' });
    const copied = await run(
      DRIVERS.flatMap((driver) => Array(driver.copies).fill(driver)),
      options,
    );
    expectSameFit(weighted, copied);
    const byDriver = new Map(weighted.scores.map((row) => [row.driver, row]));
    const shown = ({ score, score_low, score_high }) => [score, score_low, score_high];
    expect(copied.scores.map(({ driver }) => shown(byDriver.get(driver)))).toEqual(copied.scores.map(shown));
    expect(weighted.scores).toHaveLength(DRIVERS.length);
  });

  it('of 0 keep a wild row out of the fit, the floor and the knots', async () => {
    const options = { formula: 'log(speeding) ~ ns(km, 3)', weights: 'copies' };
    const wild = { ...DRIVERS[0], driver: 'wild', km: 1e9, speeding: 1e-9, copies: 0 };
    const [alone, beside] = [await run(DRIVERS, options), await run([...DRIVERS, wild], options)];
    expect(beside.model.encoding).toEqual(alone.model.encoding);
    expectSameFit(alone, beside);
  });

  it('that are shares give the same scores, and say why there are no standard errors', async () => {
    const inShares = await run(
      DRIVERS.map((row) => ({ ...row, copies: row.copies / 1024 })),
      { weights: 'copies', anchors: 'all' },
    );
    const inCopies = await run(DRIVERS, { weights: 'copies', anchors: 'all' });
    expect(scoresOf(inShares)).toEqual(scoresOf(inCopies));
    expect(
      [inShares, inCopies].map(({ metrics }) => metrics.warnings.join().includes('scale it to a mean of 1')),
    ).toEqual([true, false]);
  });

  it('reject a row when negative or missing', async () => {
    const drivers = DRIVERS.map((driver, i) => ({ ...driver, copies: [-1, ''][i] ?? 1 }));
    const { out, metrics } = await run(drivers, { weights: 'copies' });
    expect(metrics.rows).toEqual({ read: 900, scored: 898, rejected: 2 });
    expect(readCsv(path.join(out, 'rejected.csv')).map(({ id, column }) => [id, column])).toEqual([
      ['D1', 'copies'],
      ['D2', 'copies'],
    ]);
  });
});

describe('formulas', () => {
  it('read a:b as the product', async () => {
    const withProduct = DRIVERS.map((driver) => ({ ...driver, product: driver.urban * driver.age }));
    const crossed = await fitted('log(speeding) ~ urban * age');
    expect(termsOf(crossed)).toEqual(['(Intercept)', 'urban', 'age', 'urban:age']);
    expect(scoresOf(crossed)).toEqual(scoresOf(await fitted('log(speeding) ~ urban + age + product', withProduct)));
  });

  it('give each category its own line with a * b', async () => {
    const together = await fitted('log(speeding) ~ urban * region', DRIVERS, { anchors: ANCHORS });
    const south = DRIVERS.filter(({ region }) => region === 'south');
    const alone = await fitted('log(speeding) ~ urban', south, { anchors: ANCHORS });
    const at = ({ coefficients }, name) =>
      Number(coefficients.find(({ tau, term }) => tau === '0.37' && term === name).estimate);
    expect(at(together, 'urban') + at(together, 'urban:region[south]')).toBeCloseTo(at(alone, 'urban'), 9);
  });

  it('take . as every column without another use, and - as leaving one out', async () => {
    const options = { weights: 'copies', protected: ['region'] };
    expect(termsOf(await fitted('log(speeding) ~ .', DRIVERS, options))).toEqual(['(Intercept)', 'km', 'urban', 'age']);
    expect(termsOf(await fitted('log(speeding) ~ . - km', DRIVERS, options))).toEqual(['(Intercept)', 'urban', 'age']);
    expect(termsOf(await fitted('log(speeding) ~ urban * age - age'))).toEqual(['(Intercept)', 'urban', 'urban:age']);
  });
});

describe('splines', () => {
  it('keep their knots in the model, so a slice of the book scores as it did in the whole', async () => {
    const whole = await fitted('log(speeding) ~ ns(km, 4)');
    const sorted = DRIVERS.map(({ km }) => km).sort((a, b) => a - b);
    const { knots } = whole.model.encoding.variables[0];
    expect([knots.length, knots[0], knots[4]]).toEqual([5, sorted[0], sorted[899]]);
    expect(knots[2]).toBeCloseTo((sorted[449] + sorted[450]) / 2, 6);
    const isFar = (_, i) => DRIVERS[i].km > knots[3];
    const slice = await run(DRIVERS.filter(isFar), {}, { model: whole.out });
    expect(scoresOf(slice)).toEqual(scoresOf(whole).filter(isFar));
  });

  it('are 1 at their own knot, 0 at the others, and straight past the ends', () => {
    const basis = naturalSpline([0, 1, 3, 7]);
    expect(basis(Float64Array.of(0, 1, 3, 7)).map((column) => [...column].map(Math.abs))).toEqual([
      [0, 1, 0, 0],
      [0, 0, 1, 0],
      [0, 0, 0, 1],
    ]);
    for (const [end, out] of [
      [0, -1],
      [7, 1],
    ]) {
      for (const [inside, edge, far] of basis(Float64Array.of(end - out * 1e-5, end, end + out * 50)))
        expect((far - edge) / 50).toBeCloseTo((edge - inside) / 1e-5, 6);
    }
  });
});
