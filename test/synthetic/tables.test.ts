import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { generate, MOTOR, motorPolicy, pick, poisson, share, synthesizeRecords, total } from './portfolios.ts';

const DAY = 86_400_000;
const dayText = (days) => new Date(days * DAY).toISOString().slice(0, 10);

const CELLS = {
  real: (random) => random.normal(),
  huge: (random) => 1e12 + random.below(1e9),
  tiny: (random) => 1e-12 * random.uniform(),
  zeros: (random) => (random.uniform() < 0.8 ? 0 : random.uniform()),
  count: (random) => poisson(random, 2),
  label: (random) => pick(random, ['north', 'south', '__proto__']),
  constant: () => 7,
  empty: () => null,
  gappy: (random) => (random.uniform() < 0.5 ? null : random.normal()),
  date: (random) => dayText(18_000 + random.below(2000)),
};

test('any mix of columns gives valid rows', async () => {
  const kinds = fc.subarray(Object.keys(CELLS));
  const property = fc.asyncProperty(
    kinds,
    fc.integer({ min: 20, max: 150 }),
    fc.boolean(),
    async (names, size, withClaims) => {
      const real = generate(
        size,
        (random) => {
          const claims = poisson(random, 0.3);
          const cells = names.map((name) => [name, CELLS[name](random)]);
          return {
            ...Object.fromEntries(cells),
            sex: pick(random, ['F', 'M']),
            claims,
            cost: claims * random.uniform(),
          };
        },
        size,
      );
      const options = withClaims ? { claimCount: 'claims', claimAmount: 'cost' } : {};
      // A few dozen rows are often too few to hide anyone, and are then refused.
      const method = size < 50 ? 'smote' : 'trees';
      const { rows, everything } = await synthesizeRecords(real, { rows: 60, method, ...options });
      expect(rows).toHaveLength(60);
      expect(everything).not.toMatch(/NaN|Infinity|undefined/);
      for (const name of Object.keys(rows[0])) {
        const known = real.map((row) => row[name]).filter((cell) => cell !== null);
        const isValid = (cell) =>
          cell === null ? known.length < size : known.some((low) => low <= cell) && known.some((high) => high >= cell);
        expect(rows.map((row) => row[name]).filter((cell) => !isValid(cell))).toEqual([]);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test('dates and times stay such, and in order, past the limit on categories', async () => {
  const real = generate(2000, (random) => {
    const start = 15_000 + random.below(4000);
    const seen = new Date(start * DAY + 1000 * random.below(86_400)).toISOString().replace('T', ' ').slice(0, 19);
    return { start: dayText(start), end: dayText(start + random.below(400)), seen, km: random.uniform() };
  });
  const { text } = await synthesizeRecords(real);
  const lines = text.trim().split(/\r?\n/).slice(1);
  expect(lines.filter((line) => !/^(20\d\d-\d\d-\d\d,){2}20\d\d-\d\d-\d\dT\d\d:\d\d:\d\dZ,/.test(line))).toEqual([]);
  expect(lines.filter((line) => line.slice(0, 10) > line.slice(11, 21))).toEqual([]);
});

test('--categories keeps codes apart, and --drop leaves a column out', async () => {
  const real = generate(1500, (random) => ({
    zone: 3 * random.below(120),
    km: random.uniform(),
    sex: pick(random, 'FM'),
  }));
  const { rows } = await synthesizeRecords(real, { categories: ['zone'], drop: ['sex'] });
  expect(Object.keys(rows[0])).toEqual(['zone', 'km']);
  expect(rows.filter(({ zone }) => zone % 3 !== 0)).toEqual([]);
});

test('either claim column works alone, and counts go past the cascade', async () => {
  const real = generate(1500, (random) => ({ km: random.uniform(), claims: poisson(random, 3) }));
  const counted = await synthesizeRecords(real, { claimCount: 'claims' });
  expect(total(counted.rows, ({ claims }) => claims) / total(real, ({ claims }) => claims)).toBeCloseTo(1, 1);

  const costs = real.map(({ km, claims }, i) => ({ km, cost: claims > 4 ? 100 + i : 0 }));
  const paid = await synthesizeRecords(costs, { claimAmount: 'cost' });
  expect(Object.keys(paid.rows[0])).toEqual(['km', 'cost']);
  expect(share(paid.rows, ({ cost }) => cost > 0) / share(costs, ({ cost }) => cost > 0)).toBeCloseTo(1, 1);
});

test('a portfolio without claims gives none', async () => {
  const real = generate(100, (random) => ({ km: random.uniform(), claims: 0, cost: 0 }));
  const { rows } = await synthesizeRecords(real, { claimCount: 'claims', claimAmount: 'cost' });
  expect(total(rows, ({ claims, cost }) => claims + cost)).toBe(0);
});

test.each([
  [19, MOTOR, 'The source has 19 rows. At least 20'],
  [50, { claimCount: 'claim' }, 'no column "claim". Did you mean "claims"?'],
  [50, { claimCount: 'value' }, '--claim-count needs whole numbers'],
  [50, { exposure: 'body' }, '--exposure needs numbers'],
  [50, { claimCount: 'claims', claimAmount: 'CLAIMS' }, '"claims" is named twice'],
  [50, { response: 'body' }, '--response needs a feature that holds numbers'],
  [50, { method: 'gan' }, '--method is not valid'],
  [50, { id: 'age', drop: ['policy'] }, 'The source has 6 different ids. At least 20'],
  [50, { format: 'xlsx' }, '--format is not valid'],
  [50, { drop: ['value', 'years', 'clm', 'claims', 'cost', 'average', 'body', 'age'] }, 'No column is left'],
])('%i rows with %j are refused', async (rows, options, message) => {
  const refusal = { name: 'InputError', message: expect.stringContaining(message) };
  await expect(synthesizeRecords(generate(rows, motorPolicy), options)).rejects.toMatchObject(refusal);
});

test("labels keep a fixed-width source's padding, so that they still match it", async () => {
  const real = generate(300, (random) => ({ size: random.normal(), grade: pick(random, ['A  ', 'B1 ', 'C12']) }), 1);
  const { rows } = await synthesizeRecords(real);
  expect(new Set(rows.map(({ grade }) => grade))).toEqual(new Set(['A  ', 'B1 ', 'C12']));
});
