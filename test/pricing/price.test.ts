import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { runJob, runPriceJob } from '../../dist/index.js';
import { drivers, FORMULA, readCsv, readJson, scratch, shuffled, tauscore, writeCsv } from '../helpers.ts';
import { policies, resultOf, scoresOf } from './books.ts';

const ROWS = policies();
const [RESULT, POLICIES] = [resultOf(scoresOf(ROWS)), writeCsv(ROWS)];
const TESTED = { claims: 'claims', tariff: 'tariff' };
const RELEASED = path.resolve(import.meta.dirname, '../released/0.1.0');

async function price({ result = RESULT, inputs = [POLICIES], table = undefined, ...options }) {
  const out = scratch();
  const metrics = await runPriceJob({ result, inputs, table, out, options: { format: 'csv', ...options } });
  const read = (name) => readCsv(path.join(out, name));
  return {
    out,
    metrics,
    prices: read('prices/part-00000.csv'),
    bands: read('bands.csv'),
    exceptions: read('exceptions.csv'),
  };
}

function textFile(text) {
  const file = scratch('bands.csv');
  fs.writeFileSync(file, text);
  return file;
}

test('the command prices every policy by its band, and prints its finding first', () => {
  const out = scratch();
  const args = ['price', RESULT, POLICIES, '--claims', 'claims', '--tariff', 'tariff', '--bands', '4', '--out', out];
  const { status, stdout } = tauscore(...args, '--format', 'csv', '--min', '0.9');
  expect(status).toBe(0);
  expect(stdout).toMatch(/^The score predicts claims beyond the tariff\./);
  const bands = readCsv(path.join(out, 'bands.csv'));
  expect([bands.length, bands[0].relativity]).toEqual([4, '0.9']);
  expect(readCsv(path.join(out, 'prices/part-00000.csv'))).toEqual(
    ROWS.map(({ driver, score }) => {
      const { band, relativity } = bands.find(({ score_to }) => score <= score_to);
      return { driver, band, relativity };
    }),
  );
  expect(JSON.parse(tauscore(...args, '--json').stdout)).toEqual(readJson(out, 'metrics.json'));
  expect(fs.readdirSync(path.join(out, 'prices'))).toEqual(['part-00000.parquet']);
});

test('habit is priced where there is one, and a driver without one has 1', async () => {
  const rows = ROWS.map(({ driver, score }, i) => ({ driver, score: i === 0 ? '' : 50, habit: i === 0 ? '' : score }));
  const { metrics, prices, exceptions } = await price({ result: resultOf(rows), ...TESTED });
  expect(metrics).toMatchObject({ measure: 'habit', lift: { shown: true }, impact: { drivers: 4000, scored: 3999 } });
  expect(prices[0]).toEqual({ driver: 'D1', band: '', relativity: '1' });
  expect(exceptions).toEqual([]);
});

test('the order of the rows changes nothing', async () => {
  const [{ metrics: plain }, { metrics: mixed }] = [
    await price(TESTED),
    await price({ result: resultOf(shuffled(scoresOf(ROWS), 2)), inputs: [writeCsv(shuffled(ROWS))], ...TESTED }),
  ];
  expect(mixed.lift.gain).toBeCloseTo(plain.lift.gain, 8);
  for (const [k, { relativity }] of mixed.bands.entries())
    expect(relativity).toBeCloseTo(plain.bands[k].relativity, 10);
});

test('unmatched, repeated and untestable rows are counted and listed, and all are priced', async () => {
  const scores = [...scoresOf(ROWS), { driver: 'gone', score: 5 }, { driver: 'D1', score: (ROWS[0].score % 99) + 1 }];
  const table = [
    ...ROWS.map((row, i) => ({ ...row, ...[{}, {}, { claims: '' }, { tariff: 0 }][i] })),
    ...['new', '', 'D2'].map((driver) => ({ ...ROWS[1], driver })),
  ];
  const { metrics, prices, exceptions } = await price({
    result: resultOf(scores),
    inputs: [writeCsv(table)],
    ...TESTED,
  });
  expect(exceptions.map((line) => Object.values(line).join())).toEqual([
    'policies,4002,,blank_id',
    'policies,4001,new,not_in_result',
    'policies,2,D2,repeated_in_table',
    'policies,4003,D2,repeated_in_table',
    'policies,4,D4,no_tariff',
    'policies,3,D3,no_claim_count',
    'scores,4001,gone,not_in_table',
    'scores,1,D1,repeated_in_result',
    'scores,4002,D1,repeated_in_result',
  ]);
  expect(metrics.exceptions).toMatchObject({ blank_id: 1, repeated_in_table: 2, not_in_table: 1 });
  expect(prices.flatMap(({ driver, band }) => (band ? [] : driver))).toEqual(['D1', 'new', '']);
  expect(prices.at(-1)).toEqual(prices[1]);
  expect(metrics.fit.drivers).toBe(3997);
});

test.each(['csv', 'parquet'])('ids that look like formulas, or are padded, match a %s result', async (format) => {
  const ids = ['=1+1', '-A7', 'Zoë', 'D 4', 'a;@b'];
  const book = drivers(300).map((row, i) => ({ ...row, driver: ids[i] ?? row.driver, claims: i % 2 }));
  const result = scratch();
  await runJob({
    task: 'run',
    inputs: [writeCsv(book)],
    out: result,
    options: { formula: FORMULA, id: 'driver', format, protected: 'claims', evidence: 'off' },
  });
  const padded = book.map(({ driver, claims }) => ({ policy: `${driver}  `, claims }));
  const { metrics, prices } = await price({ result, inputs: [writeCsv(padded)], id: 'policy', claims: 'claims' });
  expect(metrics).toMatchObject({ impact: { scored: 300 }, groups: [{ column: 'claims', isProtected: true }] });
  expect(prices[0].policy).toBe("'=1+1  ");
});

test('ids that a spreadsheet or a float has changed still match, where that is unambiguous', async () => {
  const scored = ROWS.map(({ score }, i) => ({ driver: ['ab', 'x', 'X', '012', '0012'][i] ?? `00${i + 100}`, score }));
  const table = ROWS.map((row, i) => ({ ...row, driver: ['AB', 'X', 'x', '12', 'NA'][i] ?? `${i + 100}.0` }));
  const { metrics, prices } = await price({ result: resultOf(scored), inputs: [writeCsv(table)], ...TESTED });
  expect(prices.flatMap(({ driver, band }) => (band ? [] : driver))).toEqual(['12', 'NA']);
  expect(metrics.exceptions).toEqual({ blank_id: 1, not_in_result: 1, not_in_table: 2 });
});

test('a result of 0.1.0 is priced', async () => {
  const { metrics } = await price({
    result: `${RELEASED}/smooth`,
    inputs: [`${RELEASED}/smooth.csv`],
    claims: 'claims',
  });
  expect(metrics.impact.scored).toBe(readJson(RELEASED, 'smooth/metrics.json').rows.scored);
});

test('a result without ids is matched to its own input only', async () => {
  const book = drivers(200).map((row, i) => ({ ...row, km: i === 0 ? '' : row.km, claims: i % 2 }));
  const [input, result] = [writeCsv(book), scratch()];
  await runJob({ task: 'run', inputs: [input], out: result, options: { formula: FORMULA, evidence: 'off' } });
  const { prices } = await price({ result, inputs: [input], claims: 'claims' });
  expect(prices.flatMap(({ row, band }) => (band ? [] : row))).toEqual(['1']);
  await expect(price({ result, claims: 'claims' })).rejects.toThrow('Score again with --id');
});

test('without a tariff, the finding says so in the same sentence', () => {
  const rows = policies({ slope: 0 }).map((row) => ({ ...row, years: 1 }));
  const args = ['price', resultOf(scoresOf(rows)), writeCsv(rows), '--claims', 'claims', '--out', scratch()];
  expect(tauscore(...args, '--exposure', 'years').stdout).toMatch(
    /^The score predicts claims, but .* not tested against a tariff/,
  );
  expect(tauscore(...args, '--tariff', 'tariff').stdout).toMatch(/^No lift is shown beyond the tariff/);
  const book = drivers(1000).map((row) => ({ ...row, claims: Number(row.speeding > row.km / 10) }));
  const { stdout } = tauscore('run', writeCsv(book), '--formula', FORMULA, '--claims', 'claims', '--out', scratch());
  expect(stdout).toMatch(/Higher scores claim more[^.]*not tested against a tariff/);
});

test('with too few claims it says how many are needed', () => {
  const { status, stdout } = tauscore(
    'price',
    RESULT,
    writeCsv(ROWS.slice(0, 100)),
    '--claims',
    'claims',
    '--out',
    scratch(),
  );
  expect(status).toBe(0);
  expect(stdout).toMatch(/too few claims[\s\S]*have \d\d claims, and at least 1\d\d are needed/);
});

test('loss ratios and groups are those of the rows', async () => {
  const rows = ROWS.map((row, i) => ({
    ...row,
    cost: 900 * row.claims,
    premium: 400 + (i % 7),
    age: i % 9 ? 18 + (i % 60) : '',
    kind: row.score > 70 ? 'van' : 'car',
  }));
  const options = { inputs: [writeCsv(rows)], ...TESTED, claimAmount: 'cost', groups: 'age', protected: 'kind' };
  const { metrics, prices } = await price({ ...options, premium: 'premium' });
  const total = (holds, of) => rows.reduce((sum, row, i) => sum + (holds(row) ? of(row, prices[i].relativity) : 0), 0);
  const [inFirst, isVan] = [({ score }) => score <= metrics.bands[0].to, ({ kind }) => kind === 'van'];
  const [premium, after] = [(row) => row.premium, (row, relativity) => row.premium * relativity];
  expect(metrics.bands[0].lossRatio).toBeCloseTo(total(inFirst, ({ cost }) => cost) / total(inFirst, premium), 10);
  expect(metrics.bands[0].lossRatioAfter).toBeCloseTo(total(inFirst, ({ cost }) => cost) / total(inFirst, after), 10);
  const [kind, age] = metrics.groups;
  expect(kind.groups[1].relativity).toBeCloseTo(total(isVan, after) / total(isVan, premium), 10);
  expect(age.groups.map(({ label }) => label).join()).toMatch(
    /^under \d+,(\d+ to under \d+,){3}\d+ and over,\(missing\)$/,
  );
  // Every claim costs the same, so against the tariff a loss ratio is the claims' ratio.
  for (const band of (await price(options)).metrics.bands) expect(band.lossRatio).toBeCloseTo(band.ratio, 10);
});

test('an approved table is applied to a later result as it stands', async () => {
  const first = await price(TESTED);
  const table = path.join(first.out, 'bands.csv');
  expect((await price({ table })).prices).toEqual(first.prices);
  const later = resultOf(ROWS.map(({ driver }) => ({ driver, score: 99, habit: 1 })));
  const { metrics, prices } = await price({ result: later, table, inputs: [] });
  expect(new Set(prices.map(({ relativity }) => relativity))).toEqual(new Set(['1.25']));
  expect(metrics.balance).toBeCloseTo(1.25, 10);
  expect(metrics.lift).toBeUndefined();
  const typed = textFile('\uFEFFScore from;Score to;Relativity\r\n51;99;1,1\r\n1;50;0,9\r\n');
  expect((await price({ table: typed })).bands.map(({ relativity }) => relativity)).toEqual(['0.9', '1.1']);
});

test.each([
  ['1,50,0.9,score\n52,99,1.1,score', 'should start at 51'],
  ['1,50,0.9,score\n50,99,1.1,score', 'should start at 51'],
  ['1,50,0.9,score\n51,98,1.1,score', 'must end at 99'],
  ['1,50,1.1,score\n51,99,0.9,score', 'lower relativity'],
  ['1,50,,score\n51,99,1.1,score', 'needs a relativity'],
  ['1,50,90,score\n51,99,110,score', 'write 0.85'],
  ['1,50,0.9,score\n51,99,1.1,habit', 'its measure'],
  ['1,99,1,habit', 'made for habit'],
])('the table %j is refused', async (rows, message) => {
  const table = textFile(`score_from,score_to,relativity,measure\n${rows}\n`);
  await expect(price({ table })).rejects.toThrow(message);
});

test.each([
  [{}, 'Give --claims'],
  [{ ...TESTED, exposure: 'tariff' }, 'not both'],
  [{ ...TESTED, max: 1 }, '--max is not valid'],
  [{ ...TESTED, table: POLICIES }, 'leave out --claims'],
  [{ ...TESTED, inputs: [] }, 'give that table'],
  [{ ...TESTED, claims: 'clams' }, 'Did you mean "claims"'],
  [{ ...TESTED, tariff: 'driver' }, /"driver"/],
  [{ ...TESTED, id: 'mean' }, 'No policy has a score'],
  [{ ...TESTED, result: path.dirname(POLICIES) }, 'is not a result'],
  [{ ...TESTED, result: resultOf([], { task: 'fit', files: [] }) }, 'has no scores'],
])('fault %# is refused', async (job, message) => {
  await expect(price(job)).rejects.toThrow(message);
});

test('prices from held scores are held too', () => {
  const held = resultOf(scoresOf(ROWS), { hold: { held: true } });
  const { status, stdout } = tauscore('price', held, POLICIES, '--claims', 'claims', '--out', scratch());
  expect([status, stdout.slice(0, 20)]).toEqual([3, 'The scores were HELD']);
});
