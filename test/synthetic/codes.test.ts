import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { gridOf } from '../../shared/synthetic/grid.ts';
import { tally } from '../../shared/synthetic/summaries.ts';
import { generate, pick, share, synthesizeRecords } from './portfolios.ts';

/** Policies in towns of very different sizes. */
function townsfolk(rows, towns, codeOf = (k) => 1000 + 10 * k + (k % 7)) {
  const places = generate(towns, (random, k) => ({
    postcode: codeOf(k),
    long: Number((4 + random.normal()).toFixed(5)),
    lat: Number((50 + random.normal()).toFixed(5)),
    province: `P${Math.floor((5 * k) / towns)}`,
  }));
  const draw = (random) => places[(37 * Math.floor(towns * random.uniform() ** 3)) % towns];
  return generate(rows, (random) => ({ km: random.uniform(), ...draw(random) }), 2);
}

const placeOf = ({ postcode, long, lat, province }) => [postcode, long, lat, province].join();

test.each([
  ['numbers', 'trees', undefined],
  ['text', 'trees', (k) => `B-${k}`],
  ['numbers', 'smote', undefined],
])('postcodes in %s stay real under %s, each at its own place', async (_, method, codeOf) => {
  const clean = townsfolk(4000, 301, codeOf);
  const real = clean.map((row, i) => (i % 1000 === 0 ? { ...row, lat: 0 } : row));
  const { rows, synthesis } = await synthesizeRecords(real, { method });
  const counts = new Map();
  for (const place of clean.map(placeOf)) counts.set(place, (counts.get(place) ?? 0) + 1);
  expect([...counts.values()].filter((count) => count < 5).length).toBeGreaterThan(20);
  expect(rows.filter((row) => !(counts.get(placeOf(row)) >= 5))).toEqual([]);
  expect(new Set(rows.map(placeOf)).size).toBeGreaterThan(150);
  expect(synthesis.method.codes).toEqual([['postcode', 'long', 'lat', 'province']]);
});

test('a postcode with nothing beside it stays real too', async () => {
  const real = townsfolk(3000, 101).map(({ postcode, km }) => ({ postcode, km }));
  const known = new Set(real.map(({ postcode }) => postcode));
  expect((await synthesizeRecords(real)).rows.filter(({ postcode }) => !known.has(postcode))).toEqual([]);
});

test('postcodes that are mostly rare are left out, not invented', async () => {
  const { rows, synthesis } = await synthesizeRecords(townsfolk(600, 800));
  expect(Object.keys(rows[0])).toEqual(['km', 'long', 'lat', 'province']);
  expect(synthesis.warnings.join()).toContain('"postcode" was left out: it looks like a code');
});

test('no make gets a model or a body that it never had, even in place of a rare one', async () => {
  const bodies = { Ford: ['van', 'hatch'], Kia: ['hatch', 'suv'], Jeep: ['suv', 'van'] };
  const real = generate(900, (random, i) => {
    const make = pick(random, Object.keys(bodies));
    return { make, model: make + (i < 12 ? i : pick(random, 'XY')), body: pick(random, bodies[make]) };
  });
  const { rows } = await synthesizeRecords(real);
  const isKnown = ({ make, model, body }) => [`${make}X`, `${make}Y`].includes(model) && bodies[make].includes(body);
  expect(rows.filter((row) => !isKnown(row))).toEqual([]);
  const isKia = ({ make }) => make === 'Kia';
  expect(share(rows, isKia)).toBe(share(real, isKia));
});

const GRIDS = {
  days: (k) => Number((k / 365.25).toFixed(10)),
  roundedDays: (k) => Number((k / 365).toFixed(3)),
  months: (k) => k / 12,
  hundreds: (k) => 100 * k,
  midpoints: (k) => 2.5 + 5 * k,
  miles: (k) => Number((160.9344 * k).toFixed(4)),
  cents: (k) => k / 100,
};

test('a grid is found from part of its points, and rounds to the others', async () => {
  const cases = [fc.constantFrom(...Object.values(GRIDS)), fc.integer({ min: 150, max: 3000 })];
  const property = fc.property(...cases, (pointAt, rows) => {
    const values = Float64Array.from(generate(rows, (random) => pointAt(1 + random.below(365)), rows));
    const grid = gridOf(tally(values).distinct);
    const step = (pointAt(365) - pointAt(0)) / 365;
    const misses = generate(365, (_, k) => Math.abs(grid.round(pointAt(k + 1) + 0.2 * step) - pointAt(k + 1)) / step);
    expect(Math.max(...misses)).toBeLessThan(1e-5);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test('measurements get no grid but their decimals', () => {
  for (let rows = 8; rows < 300; rows += 3) {
    const values = Float64Array.from(generate(rows, (random) => Number(random.normal().toFixed(4)), rows));
    expect(gridOf(tally(values).distinct).step).toBeCloseTo(1e-4, 12);
  }
});

test.each(['trees', 'smote'])('features and amounts stay on their grids under %s', async (method) => {
  const real = generate(1000, (random) => ({
    years: GRIDS.days(1 + random.below(365)),
    value: 250 * Math.ceil(Math.exp(4 + random.normal())),
    cost: random.uniform() < 0.5 ? 0 : 50 * Math.ceil(Math.exp(3 + random.normal())),
  }));
  const { rows } = await synthesizeRecords(real, { method, claimAmount: 'cost' });
  const isOnGrid = ({ years, value, cost }) =>
    Math.abs(years - GRIDS.days(Math.round(365.25 * years))) < 1e-9 && value % 250 === 0 && cost % 50 === 0;
  expect(rows.filter((row) => !isOnGrid(row))).toEqual([]);
});
