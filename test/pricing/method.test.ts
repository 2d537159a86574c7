import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashText } from '../../shared/numeric/hash.ts';
import { deriveTable } from '../../shared/pricing/pricing.ts';
import { policies } from './books.ts';

/** docs/pricing.md gives the figures that are printed with more books. */
const BOOKS = Number(process.env.PRICING_BOOKS ?? 100);
const note = (figures) => process.env.PRICING_BOOKS && console.log(figures);
const LIMITS = { bands: 5, min: 0.8, max: 1.25 };
const total = (rows, of) => rows.reduce((sum, row) => sum + of(row), 0);
const share = (items, holds) => items.filter(holds).length / items.length;
const seeds = (count) => Array.from({ length: count }, (_, seed) => seed + 1);

const bookOf = (rows) => ({
  scores: Uint8Array.from(rows, ({ score }) => score),
  drivers: Int32Array.from(rows, ({ driver }) => Number(driver.slice(1))),
  folds: Uint8Array.from(rows, ({ driver }) => (hashText(driver) >>> 0) % 10),
  tariff: Float64Array.from(rows, ({ tariff }) => tariff),
  claims: Float64Array.from(rows, ({ claims }) => claims),
  groups: [],
});

function derived(rows, limits = LIMITS) {
  const book = bookOf(rows);
  return deriveTable(book, book.claims, limits);
}

// R 4.5 on policies({ rows: 4000 }), with fold = hashText(driver) mod 10 and glm.control(epsilon = 1e-14):
//   glm(claims ~ qnorm(score / 100) + offset(log(tariff)), poisson)
// and, for the gain, the deviances of each fold under that fit and under claims ~ offset(log(tariff)) on the others.
const R = { intercept: 0.022209114025, slope: 0.31004220662, standardError: 0.0277551229937, gain: 125.48236142 };

test("the Poisson fit and the held-out gain match R's glm", () => {
  const { fit, lift } = derived(policies());
  const ours = {
    intercept: fit.intercept + Math.log(fit.level),
    slope: fit.slope,
    standardError: fit.standardError / Math.sqrt(fit.dispersion),
    gain: lift.gain,
  };
  for (const [name, value] of Object.entries(R)) expect(Math.abs(ours[name] / value - 1), name).toBeLessThan(1e-6);
});

test.each([
  ['Poisson claims', {}, 1],
  ['claims that vary far more', { spread: 1.2 }, 1],
  ['every row given four times', {}, 4],
])('lift is seldom shown where the tariff explains %s', (_, law, copies) => {
  const tables = seeds(BOOKS).map((seed) =>
    derived(policies({ rows: 2000, slope: 0, seed, ...law }).flatMap((row) => Array(copies).fill(row))),
  );
  const shown = share(tables, ({ lift }) => lift.shown);
  note({ shown });
  expect(shown).toBeLessThanOrEqual(0.08);
  expect(share(tables, ({ lift }) => lift.claims >= lift.claimsNeeded)).toBeGreaterThan(0.9);
  for (const { lift, bands } of tables)
    if (!lift.shown) expect(bands.map((band) => band.relativity)).toEqual([1, 1, 1, 1, 1]);
});

test.each([
  ['Poisson claims', 0, { min: 0.3, max: 3 }],
  ['claims that vary more', 0.8, { min: 0.3, max: 3 }],
  ['caps that bind other bands', 0, LIMITS],
])("with planted lift and %s, a band's interval holds the truth nine times in ten", (_, spread, { min, max }) => {
  const bands = seeds(BOOKS).flatMap((seed) => {
    const rows = policies({ slope: 0.2, spread, seed });
    const ratioOf = (some) => total(some, ({ mean }) => mean) / total(some, ({ tariff }) => tariff);
    const free = derived(rows, { bands: 5, min, max }).bands.filter(
      ({ relativity }) => relativity > min && relativity < max,
    );
    return free.map((band) => ({
      ...band,
      truth: ratioOf(rows.filter(({ score }) => score >= band.from && score <= band.to)) / ratioOf(rows),
    }));
  });
  const covered = share(bands, ({ truth, ratioLow, ratioHigh }) => ratioLow <= truth && truth <= ratioHigh);
  const near = share(bands, (band) => Math.abs(band.relativity - band.truth) <= (band.ratioHigh - band.ratioLow) / 2);
  note({ covered, near });
  expect(Math.abs(covered - 0.9)).toBeLessThan(0.04);
  expect(Math.abs(near - 0.9)).toBeLessThan(0.05);
});

test('the claims said to be needed show a moderate lift about four times in five', () => {
  const tables = seeds(2 * BOOKS).map((seed) =>
    derived(policies({ rows: 930, slope: Math.log(1.2), seed, frequency: 0.28 })),
  );
  const mean = (of) => total(tables, of) / tables.length;
  expect(mean(({ lift }) => lift.claims / lift.claimsToDetect)).toBeCloseTo(1, 1);
  note({ shown: share(tables, ({ lift }) => lift.shown) });
  expect(Math.abs(share(tables, ({ lift }) => lift.shown) - 0.8)).toBeLessThan(0.1);
});

test('no price moves on a few claims, on none, on one score for all, or where higher scores claim less', () => {
  const books = [
    policies({ rows: 80, slope: 1 }),
    policies().map((row) => ({ ...row, claims: 0 })),
    policies().map((row) => ({ ...row, score: 50 })),
    policies({ slope: -0.4 }),
    policies({ slope: 0 }).map((row, i) => (i === 0 ? { ...row, score: 99, claims: 300 } : row)),
  ];
  for (const { lift, bands } of books.map((rows) => derived(rows))) {
    expect(lift.shown).toBe(false);
    expect(new Set(bands.map(({ relativity }) => relativity))).toEqual(new Set([1]));
  }
});

test('any table covers every score, rises, keeps within its caps and leaves the total unchanged', () => {
  const limits = fc.record({
    bands: fc.integer({ min: 2, max: 20 }),
    min: fc.double({ min: 0.3, max: 0.999, noNaN: true }),
    max: fc.double({ min: 1.001, max: 3, noNaN: true }),
  });
  const property = fc.property(limits, fc.nat(), fc.integer({ min: 1, max: 40 }), (limits, seed, step) => {
    // Scores tie in steps, and some policies are too new to have a claim count.
    const rows = policies({ rows: 1500, slope: 0.5, seed }).map((row, i) => ({
      ...row,
      score: row.score - ((row.score - 1) % step),
      claims: i % 5 === 0 && row.score > 50 ? Number.NaN : row.claims,
    }));
    const { bands, lift } = derived(rows, limits);
    expect(lift.shown).toBe(true);
    bands.forEach(({ from, relativity }, k) => {
      expect(from).toBe((bands[k - 1]?.to ?? 0) + 1);
      expect(relativity).toBeGreaterThanOrEqual(bands[k - 1]?.relativity ?? limits.min);
      expect(relativity).toBeLessThanOrEqual(limits.max);
    });
    expect(bands.at(-1).to).toBe(99);
    const priced = total(rows, ({ score, tariff }) => tariff * bands.find(({ to }) => score <= to).relativity);
    expect(priced / total(rows, ({ tariff }) => tariff)).toBeCloseTo(1, 10);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("bands hold equal expected claims, and the tariff's unit does not matter", () => {
  const rows = policies();
  const [plain, inMoney] = [rows, rows.map((row) => ({ ...row, tariff: 2500 * row.tariff }))].map((some) =>
    derived(some),
  );
  for (const { expected } of plain.bands) expect(expected / plain.lift.claims).toBeCloseTo(0.2, 1);
  expect(plain.bands[0].drivers).toBeGreaterThan(1.4 * plain.bands[4].drivers);
  expect(inMoney.lift.gain).toBeCloseTo(plain.lift.gain, 6);
  for (const [k, { relativity }] of inMoney.bands.entries())
    expect(relativity).toBeCloseTo(plain.bands[k].relativity, 9);
});
