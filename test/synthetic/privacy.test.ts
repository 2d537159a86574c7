import { expect, test } from 'vitest';
import { openInBrowser } from '../report/browser.ts';
import { generate, MOTOR, motorPolicy, pick, share, synthesizeRecords, total } from './portfolios.ts';

/** Written apart from the product's index: every pair, on standardised numbers. */
function nearestDistance(real) {
  const scales = Object.keys(real[0]).map((name) => {
    const mean = total(real, (row) => row[name]) / real.length;
    return [name, Math.sqrt(total(real, (row) => (row[name] - mean) ** 2) / real.length)];
  });
  const between = (a, b) => Math.sqrt(total(scales, ([name, scale]) => ((a[name] - b[name]) / scale) ** 2));
  return (row) => Math.min(...real.map((other) => (other === row ? Infinity : between(row, other))));
}

test.each([2, 8, 30])('no row of %i columns is nearer to a real one than strangers commonly are', async (width) => {
  const real = generate(400, (random) => Object.fromEntries(generate(width, (_, k) => [`x${k}`, random.normal()])));
  const { rows, synthesis } = await synthesizeRecords(real);
  const nearest = nearestDistance(real);
  expect(Math.min(...rows.map(nearest))).toBeGreaterThanOrEqual(synthesis.privacy.distance);
  expect(share(real, (row) => nearest(row) < synthesis.privacy.distance)).toBeGreaterThan(0.05);
  expect(synthesis.privacy.under).toBe(0);
});

test('repeated records do not switch the rule off', async () => {
  const people = generate(300, (random) => ({ km: 1000 * random.uniform(), speed: random.normal() }));
  const { rows, synthesis } = await synthesizeRecords([...people, ...people, ...people]);
  expect(synthesis.privacy.distance).toBeGreaterThan(0.005);
  expect(Math.min(...rows.map(nearestDistance(people)))).toBeGreaterThanOrEqual(synthesis.privacy.distance);
});

test('rows whose only continuous value is missing stay so, under the rule for labels', async () => {
  const real = generate(1000, (random) => ({
    income: random.uniform() < 0.4 ? null : random.uniform(),
    region: pick(random, ['north', 'south']),
  }));
  const { rows, synthesis } = await synthesizeRecords(real);
  expect(total(rows, ({ income }) => income === null)).toBe(total(real, ({ income }) => income === null));
  expect(synthesis.privacy).toMatchObject({ measured: total(rows, ({ income }) => income !== null), under: 0 });
});

test('zeros stay zeros where whole crowds have the same row, and no one else is copied', async () => {
  const real = generate(1000, (random, i) => ({
    speeding: i % 5 > 0 ? 0 : random.uniform(),
    region: pick(random, ['north', 'south']),
    sex: pick(random, 'FM'),
    ...(i % 100 === 0 && { region: 'island' }),
    ...(i === 1 && { region: 'island' }),
  }));
  const { rows } = await synthesizeRecords(real);
  expect(share(rows, ({ speeding }) => speeding === 0)).toBeCloseTo(0.8, 1);
  const keys = real.map((row) => JSON.stringify(row));
  const sharers = rows.map((row) => total(keys, (key) => key === JSON.stringify(row)));
  expect(sharers.filter((count) => count > 0 && count < 5)).toEqual([]);
});

test.each([
  ['driver_id', (i) => `D${i % 12}`],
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

test('a table of labels repeats no combination that only one person has, and invents no model of a make', async () => {
  const real = generate(600, (random) => {
    const make = pick(random, ['Ford', 'Kia', 'Fiat']);
    const labels = generate(3, (_, k) => [`q${k}`, pick(random, ['a', 'a', 'b', 'c', 'd'])]);
    return { make, model: make + pick(random, ['X', 'Y']), ...Object.fromEntries(labels) };
  });
  const keys = real.map((row) => JSON.stringify(row));
  const unique = new Set(keys.filter((key) => keys.indexOf(key) === keys.lastIndexOf(key)));
  const { rows } = await synthesizeRecords(real);
  expect(unique.size).toBeGreaterThan(50);
  expect(rows.filter((row) => unique.has(JSON.stringify(row)) || !row.model.startsWith(row.make))).toEqual([]);
  expect(Math.abs(share(rows, ({ q0 }) => q0 === 'a') - share(real, ({ q0 }) => q0 === 'a'))).toBeLessThan(0.05);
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
      'Claims',
      'Quantile regression',
      'Columns',
      'Method',
    ]);
    expect(await tab.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  });
});
