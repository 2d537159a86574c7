import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { runJob } from '../../local/jobs.ts';
import { createScorer } from '../../shared/scorecard/scorer.ts';
import { drivers, FORMULA, readCsv, readJson, readScores, scratch, writeCsv } from '../helpers.ts';

const BOOK = drivers(200);

async function run(input, options = {}, job = {}) {
  const out = scratch();
  const metrics = await runJob({
    task: 'run',
    inputs: [typeof input === 'string' ? input : writeCsv(input)],
    options: { formula: FORMULA, id: 'driver', format: 'csv', evidence: 'off', anchors: 5, ...options },
    out,
    ...job,
  });
  const covariates = readJson(out, 'model.json').encoding.variables.map(({ column }) => column);
  return { out, metrics, covariates, rows: await readScores(out) };
}

const scoresOf = ({ rows }) => rows.map(({ score }) => score);

describe('columns named in another spelling than the file has', () => {
  const WIDE = BOOK.map(({ driver, km, urban, speeding }, i) => ({
    'Driver Id': driver,
    speeding,
    km,
    'Urban Pct': urban,
    'Sex Code': i % 2,
    'Claim Count': Number(i % 7 === 0),
    'Policy Years': 1 + (i % 3),
  }));
  const USES = { id: 'driver_id', protected: 'sex_code', claims: 'claim.count', exposure: 'policy_years' };

  it('are left out of a dot, and reported on when scoring', async () => {
    const fitted = await run(WIDE, { ...USES, formula: 'log(speeding) ~ .' });
    expect(fitted.covariates).toEqual(['km', 'Urban Pct']);
    const { metrics } = await run(WIDE, { id: undefined, evidence: 'on' }, { task: 'score', model: fitted.out });
    expect(metrics).toMatchObject({ groups: [{ column: 'sex_code' }], claims: { rows: 200 } });
  });

  it('can be removed from a dot, and a slip there is refused', async () => {
    expect((await run(WIDE, { ...USES, formula: 'speeding ~ . - urban_pct - driver_id' })).covariates).toEqual(['km']);
    await expect(run(WIDE, { ...USES, formula: 'speeding ~ . - kms' })).rejects.toThrow('Did you mean "km"?');
  });

  it('stay out of the formula when protected', async () => {
    await expect(run(WIDE, { ...USES, formula: 'speeding ~ `Sex Code`' })).rejects.toThrow('is protected');
  });

  it('are found for an incumbent', async () => {
    const { out } = await run(WIDE, { ...USES, formula: 'speeding ~ urban_pct' });
    const { metrics } = await run(WIDE, { ...USES, formula: 'speeding ~ km' }, { incumbent: out });
    expect(metrics.comparison.rows).toBe(200);
  });
});

describe('ids', () => {
  it('are refused as a covariate', async () => {
    await expect(run(BOOK, { formula: 'speeding ~ km + Driver' })).rejects.toThrow('"Driver" is the id');
    await expect(run(drivers(1200), { formula: 'speeding ~ .', id: undefined })).rejects.toThrow('pass it as --id');
  });

  it('may be blank or repeated, with a warning', async () => {
    const ids = BOOK.map(({ driver }, i) => ['', '', '007', '007', '007', '7', '9007199254740993'][i] ?? driver);
    const found = await run(BOOK.map((driver, i) => ({ ...driver, driver: ids[i] })));
    expect(found.rows.map(({ driver }) => driver)).toEqual(ids);
    expect(found.metrics.warnings).toContainEqual(expect.stringContaining('2 repeated ids, on 5 rows'));
    expect(scoresOf(found)).toEqual(scoresOf(await run(BOOK)));
  });

  it("cannot take the name of one of the scores' columns", async () => {
    const named = BOOK.map(({ driver, ...rest }) => ({ Score: driver, ...rest }));
    await expect(run(named, { id: 'Score' })).rejects.toThrow('cannot be called "Score"');
  });
});

it('writes no cell that a spreadsheet would run, in any CSV file', async () => {
  const labels = { east: '=1+1', north: '@SUM(A1)', south: '-a;=1' };
  const records = BOOK.map(({ driver, km, region, speeding }, i) => ({
    '=id': `${'=+-@'[i % 4]}${driver}`,
    '+km': i < 4 ? `${'=+-@'[i]}cmd` : km,
    '@region': labels[region],
    speeding,
  }));
  const folder = path.dirname(writeCsv(records, scratch('=book.csv')));
  const { out, rows } = await run(folder, { formula: 'speeding ~ `+km` * `@region`', id: '=id' });
  const files = readJson(out, 'manifest.json').files.filter((file) => file.endsWith('.csv'));
  expect(files).toHaveLength(3);
  for (const file of files) {
    const text = fs.readFileSync(path.join(out, file), 'utf8');
    const cells = [',', ';'].flatMap((delimiter) => Papa.parse(text, { delimiter }).data.flat());
    expect(cells.filter((cell) => /^\s*[=+\-@]/.test(cell) && Number.isNaN(Number(cell)))).toEqual([]);
    expect(text).toMatch(/'[=+]/);
  }
  expect(rows[0]).toMatchObject({ "'=id": "'=D5" });
});

it.each(['parquet', 'csv'])('takes __proto__ as just a name, in %s', async (format) => {
  const labels = { east: '__proto__', north: 'constructor', south: 'toString' };
  const lines = BOOK.map(({ driver, km, urban, region, speeding }) => [driver, km, urban, labels[region], speeding]);
  const names = ['constructor', 'km', 'valueOf', '__proto__', 'speeding'];
  const options = { formula: 'log(speeding) ~ log(km) + valueOf + __proto__', id: 'constructor', groups: '__proto__' };
  const found = await run(writeCsv([names, ...lines]), { ...options, format, evidence: 'on' });
  const expected = scoresOf(await run(BOOK, { format }));
  expect(scoresOf(found)).toEqual(expected);
  expect(JSON.stringify(found.metrics.groups)).toMatch(/__proto__.*__proto__.*constructor.*toString/);

  const scorer = createScorer(readJson(found.out, 'model.json'));
  const records = lines.map((line) => Object.fromEntries(names.map((name, j) => [name, line[j]])));
  expect(records.map((record) => scorer.score([record])[0].score)).toEqual(expected.map(Number));
});

it('scores or rejects each row of a dirty file, once, and as if the rejected ones were not there', async () => {
  const cell = fc.constantFrom(
    '',
    'NA',
    'n/a',
    'lots',
    '-5',
    '0',
    '1e999',
    '1e200',
    '"a,b"',
    '"two\nlines"',
    '=1',
    '\0',
  );
  const dirt = fc.oneof(
    fc.tuple(fc.integer({ min: 1, max: 4 }), cell).map(
      ([column, text]) =>
        (cells) =>
          cells.with(column % cells.length || 1, text),
    ),
    fc.constantFrom(
      (cells) => [...cells, 'extra'],
      (cells) => cells.slice(0, 3),
    ),
  );
  const dirts = fc.uniqueArray(fc.tuple(fc.nat(BOOK.length - 1), dirt), {
    selector: ([row]) => row,
    minLength: 3,
    maxLength: 25,
    size: 'max',
  });
  const saved = (lines, newline) => {
    const file = scratch('dirty.csv');
    fs.writeFileSync(file, [Object.keys(BOOK[0]), ...lines].join(newline));
    return file;
  };
  const check = async (changes, newline) => {
    const lines = BOOK.map(Object.values);
    for (const [row, spoil] of changes) lines[row] = spoil(lines[row]);
    const found = await run(saved(lines, newline));
    const rejected = readCsv(path.join(found.out, 'rejected.csv'));
    const isGone = (_, i) => rejected.some(({ row }) => Number(row) === i + 1);
    expect(found.metrics.rows).toEqual({ read: 200, scored: found.rows.length, rejected: rejected.length });
    expect(rejected.map(({ id }) => id)).toEqual(lines.filter(isGone).map(([id]) => id));
    const kept = lines.filter((line, i) => !isGone(line, i));
    expect(found.rows.map(({ driver }) => driver)).toEqual(kept.map(([id]) => id));
    expect(scoresOf(found)).toEqual(scoresOf(await run(saved(kept, '\n'))));
  };
  await fc.assert(fc.asyncProperty(dirts, fc.constantFrom('\n', '\r\n', '\n\n'), check), { seed: 1, numRuns: 30 });
});
