import { expect, test } from 'vitest';
import { openInBrowser } from '../report/browser.ts';
import { generate, MOTOR, motorPolicy, pick, synthesizeRecords, total } from './portfolios.ts';

test('missing values and zeros stay so where whole crowds have the same row', async () => {
  const real = generate(1000, (random, i) => ({
    speeding: i % 5 > 0 ? 0 : random.uniform(),
    income: random.uniform() < 0.4 ? null : random.uniform(),
    region: pick(random, ['north', 'south']),
  }));
  const { rows } = await synthesizeRecords(real);
  expect(total(rows, ({ income }) => income === null)).toBe(total(real, ({ income }) => income === null));
  expect(total(rows, ({ speeding }) => speeding === 0)).toBe(800);
});

test.each([{ id: 'driver_id' }, {}])(
  "a value on many rows is not passed on if they are one person's (%j)",
  async (options) => {
    const people = generate(300, (random, i) => ({ driver_id: i, income: random.uniform(), home: random.normal() }));
    const real = generate(1800, (random, i) => ({ ...people[i % 300], km: random.uniform() }));
    const { rows } = await synthesizeRecords(real, options);
    const own = new Set(people.flatMap(({ income, home }) => [income, home]));
    expect(rows.filter(({ income, home }) => own.has(income) || own.has(home))).toEqual([]);
  },
);

test("no figure in the summary, and no amount in the rows, is one policy's own", async () => {
  // An odd number of claims has a median that is one of them, and the regression on a label passes through rows.
  const real = generate(1503, (random, i) => ({
    sex: pick(random, 'FM'),
    km: 1000 + 1000 * random.uniform(),
    claims: Number(i % 3 === 0),
    cost: i % 3 === 0 ? Math.exp(7 + random.normal()) : 0,
  }));
  const { rows, synthesis } = await synthesizeRecords(real, { claimCount: 'claims', claimAmount: 'cost' });
  const own = real.flatMap(({ km, cost }) => [km, cost]).filter((value) => value > 0);
  const figures = JSON.stringify(synthesis)
    .match(/\d+\.\d+/g)
    .map(Number);
  expect(synthesis.claims.severityQuantiles).toHaveLength(3);
  expect(synthesis.quantileRegression.response).toBe('km');
  const isOwn = (figure) => own.some((value) => Math.abs(value - figure) < 1e-7);
  expect([...figures, ...rows.map(({ cost }) => cost)].filter(isOwn)).toEqual([]);
});

test.each([
  ['driver_id', (i) => `D${i % 60}`],
  ['Policyholder', (i) => `Person ${i % 50}`],
  ['full name', (i) => `Person ${i % 120}`],
  ['PolicyNum', (i) => 1009 * (i % 50) ** 2],
  ['IDpol', (i) => 1009 * i ** 2],
  ['k', (i) => 10_000_000 + 97 * i ** 2],
])('%s is left out without --id', async (name, idOf) => {
  const real = generate(600, (random, i) => ({
    [name]: idOf(i),
    km: random.uniform(),
    driver_age: 18 + random.below(60),
    region_id: random.below(30),
    policy: pick(random, ['full', 'third party']),
    policy_premium: Math.round(Math.exp(7 + random.normal())),
  }));
  expect(Object.keys((await synthesizeRecords(real)).rows[0])).toEqual(Object.keys(real[0]).slice(1));
});

test('ids, names, rare labels and extremes appear in no output', async () => {
  const real = generate(1500, (random, i) => ({
    ...motorPolicy(random, i),
    policy: `POLICY-${i}`,
    holder: `Person ${i}`,
    customerId: 7_000_000 + 13 * (i >> 1),
    serial: 900_000 + i,
    make: i < 4 ? 'Bugatti' : pick(random, ['Ford', 'Kia']),
    ...(i === 9 && { value: 987.65, claims: 1, clm: 1, cost: 7_654_321, average: 7_654_321 }),
  }));
  const { rows, everything, synthesis } = await synthesizeRecords(real, { ...MOTOR, rows: 6000 });
  expect(everything.match(/POLICY-|Person \d|Bugatti/i)?.[0]).toBeUndefined();
  expect(Object.keys(rows[0]).filter((name) => ['holder', 'customerId', 'serial'].includes(name))).toEqual([]);
  expect(synthesis.warnings.join()).toMatch(/"holder" was left out.*"customerId" was left out.*"serial".*"make"/);
  expect(Math.max(...rows.map(({ value }) => value))).toBeLessThan(0.8 * 987.65);
  expect(Math.max(...rows.map(({ cost }) => cost))).toBeLessThan(7_654_321);
  expect(everything).not.toMatch(/987\.65\b|\b7,?654,?321\b/);
});

test('--keep vouches for a column that looks like an id', async () => {
  const real = generate(200, (random, i) => ({ week: i, km: random.uniform() }));
  expect((await synthesizeRecords(real, { keep: ['Week'] })).rows[0]).toHaveProperty('week');
});

test('the report shows hostile names as text, and fits a phone', async () => {
  const hostile = '</script><img src=x onerror=alert(1)>';
  const real = generate(1500, (random, i) => ({ ...motorPolicy(random, i), [hostile]: pick(random, [hostile, 'b']) }));
  const { report } = await synthesizeRecords(real, MOTOR);
  await openInBrowser(async (show) => {
    const { tab, problems } = await show(report, 375);
    expect(problems).toEqual([]);
    expect(await tab.locator('img').count()).toBe(0);
    expect(await tab.locator('figcaption').allTextContents()).toContain(hostile);
    expect(await tab.locator('h2').allTextContents()).toEqual([
      'Privacy',
      'Likeness',
      'Claims',
      'Quantile regression',
      'Columns',
      'Method',
    ]);
    expect(await tab.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  });
});
