import fs from 'node:fs';
import path from 'node:path';
import { parquetReadObjects } from 'hyparquet';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { runSynthJob } from '../../local/synth-job.ts';
import { kolmogorovSmirnov } from '../../shared/synthetic/summaries.ts';
import { generate, MOTOR, motorPolicy, pick, scratchFolder, share, synthesizeRecords, total } from './portfolios.ts';

const sortedColumn = (rows, name) => Float64Array.from(rows, (row) => row[name]).sort();

test('a motor portfolio keeps its distributions and its claims', async () => {
  const real = generate(20_000, motorPolicy);
  const { rows, synthesis } = await synthesizeRecords(real, MOTOR);
  const ratio = (measure) => measure(rows) / measure(real);
  const frequency = (some) => total(some, (row) => row.claims) / total(some, (row) => row.years);

  expect(rows).toHaveLength(real.length);
  expect(Object.keys(rows[0])).toEqual(Object.keys(real[0]));
  expect(ratio(frequency)).toBeCloseTo(1, 1);
  expect(ratio((some) => total(some, (row) => row.cost) / total(some, (row) => row.claims))).toBeCloseTo(1, 1);
  const young = ratio((some) => frequency(some.filter(({ age }) => age <= 2)));
  expect(Math.abs(young - 1)).toBeLessThan(0.1);
  expect(ratio((some) => share(some, ({ body }) => body === 'ute'))).toBeCloseTo(1, 2);
  for (const name of ['value', 'years', 'age', 'cost']) {
    expect(kolmogorovSmirnov(sortedColumn(real, name), sortedColumn(rows, name))).toBeLessThan(0.03);
  }
  expect(synthesis.checks.map(({ met }) => met)).toEqual(Array(7).fill(true));
  expect(synthesis.claims.frequency.synthetic).toBeCloseTo(frequency(rows), 9);

  const byAge = synthesis.claims.poisson.byFeature.find(({ column }) => column === 'age');
  expect(byAge.groups.map(({ value }) => value)).toEqual([1, 2, 3, 4, 5, 6]);

  expect(synthesis.method.derivedColumns).toEqual(['clm', 'average']);
  expect(rows.filter(({ clm, claims, cost }) => clm !== Number(claims > 0) || cost > 0 !== claims > 0)).toEqual([]);
  expect(rows.filter(({ claims, average }) => (claims === 0) !== (average === null))).toEqual([]);
  const claimants = rows.filter(({ claims }) => claims > 0);
  expect(claimants.filter(({ average, cost, claims }) => Math.abs(average - cost / claims) > 1e-6)).toEqual([]);
  expect(rows.every(({ cost, age }) => Number.isInteger(cost) && Number.isInteger(age))).toBe(true);
});

test('the Kolmogorov-Smirnov distance is the largest gap, ties and all', () => {
  expect(kolmogorovSmirnov(Float64Array.of(1, 1, 1, 4), Float64Array.of(1, 2, 3, 4, 5))).toBe(0.55);
});

function telematicsDriver(random, i) {
  const days = Array.from({ length: 4 }, () => Math.exp(0.3 * random.normal()));
  const [mon, tue, wed, thu] = days.map((day) => (i === 7 ? 0 : day / total(days, (each) => each)));
  const brake6 = Math.floor(Math.exp(3 + random.normal()));
  const brake8 = Math.floor(brake6 * random.uniform() ** 3);
  const brake9 = Math.floor(brake8 * random.uniform() ** 3);
  const [day, night, age] = [random.below(300), random.below(200), 18 + random.below(60)];
  return {
    ...{ mon, tue, wed, thu, brake6, brake8, brake9, day, night, trips: day + night, age },
    licensed: Math.min(age - 17, random.below(50)),
    band: age < 30 ? 'young' : age < 60 ? 'middle' : 'old',
    territory: pick(random, [11, 18, 35, 62, 91]),
    long: random.uniform() < 0.7 ? 0 : random.uniform(),
  };
}

test.each(['trees', 'smote'])('sums, orders, bands, codes, zeros and bounds survive %s', async (method) => {
  const real = generate(2000, telematicsDriver);
  const { rows } = await synthesizeRecords(real, { rows: 6000, method });
  const broken = (holds) => rows.filter((row) => !holds(row)).length;
  // SMOTE uses the one faulty source row, whose shares are all 0, three times.
  expect(broken(({ mon, tue, wed, thu }) => Math.abs(mon + tue + wed + thu - 1) < 1e-6)).toBeLessThanOrEqual(
    method === 'smote' ? 3 : 0,
  );
  expect(broken(({ brake6, brake8, brake9 }) => brake6 >= brake8 && brake8 >= brake9 && brake9 >= 0)).toBe(0);
  expect(broken(({ day, night, trips }) => Number.isInteger(day) && day + night === trips)).toBe(0);
  expect(broken(({ age, licensed }) => licensed <= age - 17 && age >= 18 && age <= 77)).toBe(0);
  expect(broken(({ age, band }) => band === (age < 30 ? 'young' : age < 60 ? 'middle' : 'old'))).toBe(0);
  expect(broken(({ territory }) => [11, 18, 35, 62, 91].includes(territory))).toBe(0);
  expect(share(rows, ({ long }) => long === 0)).toBeCloseTo(
    share(real, ({ long }) => long === 0),
    2,
  );
});

test('shares saved to three decimals still sum to about 1', async () => {
  const real = generate(400, (random) => {
    const parts = Array.from({ length: 4 }, random.uniform);
    const shares = parts.map((part, k) => [`s${k}`, (part / total(parts, (each) => each)).toFixed(3)]);
    return Object.fromEntries([...shares, ...Array.from({ length: 4 }, (_, k) => [`x${k}`, random.normal()])]);
  });
  const { rows } = await synthesizeRecords(real);
  expect(rows.filter(({ s0, s1, s2, s3 }) => Math.abs(s0 + s1 + s2 + s3 - 1) > 0.002)).toEqual([]);
});

test('shares still sum to 100 where many source rows have none', async () => {
  const real = generate(1000, (random, i) => {
    const parts = Array.from({ length: 3 }, random.uniform);
    const shareOf = (part) => (i % 10 === 0 ? 0 : i % 3 === 0 ? null : (100 * part) / total(parts, (each) => each));
    const [town, road, motorway] = parts.map(shareOf);
    return { ...Object.fromEntries(generate(6, (_, k) => [`x${k}`, random.normal()])), town, road, motorway };
  });
  const isWhole = ({ town, road, motorway }) => Math.abs(town + road + motorway - 100) < 1e-6;
  const { rows } = await synthesizeRecords(real);
  const isEmpty = ({ town, road, motorway }) => town === road && road === motorway && !town;
  expect(rows.filter((row) => !isWhole(row) && !isEmpty(row))).toEqual([]);
  expect(total(rows, isWhole)).toBe(total(real, isWhole));
});

test('columns keep their spread and decimals beside an outlier', async () => {
  const real = generate(2000, (random, i) => ({
    ...Object.fromEntries(generate(8, (_, k) => [`x${k}`, random.uniform().toFixed(4)])),
    turns: i === 0 ? 1e6 : Math.floor(Math.exp(3 + 2 * random.normal())),
  }));
  const { rows } = await synthesizeRecords(real);
  for (const name of Object.keys(real[0])) {
    expect(kolmogorovSmirnov(sortedColumn(real, name), sortedColumn(rows, name))).toBeLessThan(0.03);
  }
  expect(rows.filter(({ x0, turns }) => Number(x0.toFixed(4)) !== x0 || !Number.isInteger(turns))).toEqual([]);
});

test('dependence survives, whether tight, curved or through a label', async () => {
  const real = generate(4000, (random) => {
    const [x, kind] = [random.normal(), pick(random, 'abcd')];
    const spread = kind === 'c' ? 3 : 1;
    return {
      x,
      tight: x + 0.1 * random.normal(),
      curved: x * x + 0.3 * random.normal(),
      kind,
      y: spread * random.normal(),
    };
  });
  const { rows } = await synthesizeRecords(real);
  const typical = (of) => total(rows, (row) => Math.abs(of(row))) / total(real, (row) => Math.abs(of(row)));
  expect(typical(({ x, tight }) => tight - x)).toBeCloseTo(1, 0.5);
  // Leaves follow a curve in steps. Unrelated columns would miss it by over five times as much as the real ones.
  expect(typical(({ x, curved }) => curved - x * x)).toBeLessThan(2);
  expect(typical(({ kind, y }) => (kind === 'c' ? y : 0))).toBeCloseTo(1, 1);
});

test('a large, mostly discrete book keeps every share', async () => {
  const real = generate(40_000, (random) => {
    const young = random.uniform() < 0.1;
    const years = random.uniform() < (young ? 0.1 : 0.4) ? 1 : Number(((1 + random.below(365)) / 365).toFixed(3));
    return { young: Number(young), sex: pick(random, 'MMMF'), zone: pick(random, young ? 'aab' : 'abcdef'), years };
  });
  const { rows, synthesis } = await synthesizeRecords(real);
  const cellOf = ({ young, sex, zone, years }) => [young, sex, zone, years === 1].join();
  const [realCells, cells] = [real, rows].map((some) => some.map(cellOf));
  for (const cell of new Set([...realCells, ...cells])) {
    expect(share(cells, (each) => each === cell)).toBeCloseTo(
      share(realCells, (each) => each === cell),
      2,
    );
  }
  expect(synthesis.checks.filter(({ met }) => !met)).toEqual([]);
});

test.each([3, 9])(
  'an exposure to %i decimals still follows from its dates, and keeps its full years',
  async (decimals) => {
    const real = generate(3000, (random) => {
      const [start, days] = [18_000 + random.below(700), random.uniform() < 0.6 ? 365 : 1 + random.below(364)];
      return { start, end: start + days, years: Number((days / 365.25).toFixed(decimals)) };
    });
    const { rows } = await synthesizeRecords(real);
    expect(rows.filter(({ start, end, years }) => Math.abs((end - start) / 365.25 - years) > 10 ** -decimals)).toEqual(
      [],
    );
    expect(share(rows, ({ start, end }) => end - start === 365)).toBeCloseTo(0.6, 1);
  },
);

test('missing values and zero amounts keep their rates', async () => {
  const real = generate(4000, (random, i) => {
    const { value, body, claims, cost, years } = motorPolicy(random, i);
    const sometimes = (cell, rate, instead = null) => (random.uniform() < rate ? instead : cell);
    const cells = { value: sometimes(value, 0.2), body: sometimes(body, 0.1), years: sometimes(years, 0.02) };
    return { ...cells, claims: sometimes(claims, 0.05), cost: sometimes(sometimes(cost, 0.25, 0), 0.05) };
  });
  const { rows, synthesis } = await synthesizeRecords(real, { ...MOTOR, id: undefined });
  for (const name of Object.keys(real[0])) {
    expect(share(rows, (row) => row[name] === null)).toBeCloseTo(
      share(real, (row) => row[name] === null),
      2,
    );
  }
  const zeros = (some) => total(some, ({ claims, cost }) => claims > 0 && cost === 0);
  expect(synthesis.claims.zeroAmounts).toEqual({ real: zeros(real), synthetic: zeros(rows) });
  expect(Math.abs(zeros(rows) / zeros(real) - 1)).toBeLessThan(0.2);
});

test('the same seed gives the same file, and another seed another', async () => {
  const real = generate(600, motorPolicy);
  const [first, again, other] = await Promise.all([5, 5, 6].map((seed) => synthesizeRecords(real, { ...MOTOR, seed })));
  expect(again.everything).toBe(first.everything);
  expect(other.text).not.toBe(first.text);
});

test('Parquet is the default, in batches with one schema, and a rerun replaces the result', async () => {
  const folder = scratchFolder();
  const [input, out] = [path.join(folder, 'real.csv'), path.join(folder, 'out')];
  fs.writeFileSync(input, Papa.unparse(generate(300, motorPolicy)));
  await runSynthJob({ inputs: [input], out, options: { rows: 1, format: 'csv', ...MOTOR } });
  const { warnings } = await runSynthJob({ inputs: [input], out, options: { rows: 25_010, ...MOTOR } });

  expect(fs.readdirSync(out)).toEqual(['manifest.json', 'report.html', 'synthesis.json', 'synthetic.parquet']);
  const file = new Uint8Array(fs.readFileSync(path.join(out, 'synthetic.parquet'))).buffer;
  const rows = await parquetReadObjects({ file });
  expect(new Set(rows.map(({ policy }) => policy)).size).toBe(25_010);
  expect(new Set(rows.map(({ body }) => body))).toEqual(new Set(['sedan', 'hatch', 'ute']));
  expect(warnings.join()).toContain('about 83 synthetic rows for each real one');
});
