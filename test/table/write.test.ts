import * as fc from 'fast-check';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { expect, test } from 'vitest';
import { csvRows, encodeBatches, encodeTable } from '../../shared/table/write.ts';
import { read, readRows } from './reading.ts';

const COLUMNS = [
  { name: 'id', values: BigInt64Array.of(2n ** 60n + 1n, -1n, 0n) },
  { name: 'score', values: Int32Array.of(1, 50, 99) },
  { name: 'x', values: Float64Array.of(0.1 + 0.2, Number.NaN, -1e-7) },
  { name: 'text', values: ['é,"a"', null, ''] },
  { name: 'flags', values: { codes: Int32Array.of(1, -1, 0), labels: ['', 'floor'] } },
  { name: 'bytes', values: { bytes: Buffer.from('éab'), offsets: Uint32Array.of(0, 2, 2, 4) } },
];
const OBJECTS = [
  { id: 2n ** 60n + 1n, score: 1, x: 0.1 + 0.2, text: 'é,"a"', flags: 'floor', bytes: 'é' },
  { id: -1n, score: 50, x: null, text: null, flags: null, bytes: null },
  { id: 0n, score: 99, x: -1e-7, text: '', flags: '', bytes: 'ab' },
];
const HEADER = 'id,score,x,text,flags,bytes\n';
const LINES = '1152921504606846977,1,0.30000000000000004,"é,""a""",floor,é\n-1,50,,,,\n0,99,-1e-7,,,ab\n';
const objectsOf = (bytes) => parquetReadObjects({ file: new Uint8Array(bytes).buffer });

async function joined(pieces) {
  const all = [];
  for await (const piece of pieces) all.push(piece);
  return Buffer.concat(all);
}

test('Parquet keeps types, values and nulls', async () => {
  expect(await objectsOf(encodeTable(COLUMNS, 'parquet'))).toEqual(OBJECTS);
});

test('CSV is at full precision', () => {
  expect(Buffer.from(encodeTable(COLUMNS, 'csv')).toString()).toBe(HEADER + LINES);
  expect(csvRows(COLUMNS)).toBe(LINES);
});

test('batches make one file', async () => {
  const parquet = await joined(encodeBatches([COLUMNS, COLUMNS], 'parquet'));
  expect(await objectsOf(parquet)).toEqual([...OBJECTS, ...OBJECTS]);
  expect(parquetMetadata(parquet).row_groups).toHaveLength(2);
  expect((await joined(encodeBatches([COLUMNS, COLUMNS], 'csv'))).toString()).toBe(HEADER + LINES + LINES);
});

test.each(['parquet', 'csv'])('%s with no rows still has its columns', async (format) => {
  expect(await readRows(encodeTable([{ name: 'km', values: new Float64Array() }], format), ['km'])).toEqual([]);
});

test.each([
  ['=1+1', "'=1+1"],
  ['+A1', "'+A1"],
  ['-2+3', "'-2+3"],
  ['@SUM(A1)', "'@SUM(A1)"],
  [' =1', "' =1"],
  ['\t=1', '"\t\'=1"'],
  ['a;=1', '"a;\'=1"'],
  ['-12.5', '-12.5'],
  ['+4412', '+4412'],
  ['a-b', 'a-b'],
])('%j stays text in a spreadsheet, as a cell and as a name', (text, cell) => {
  expect(Buffer.from(encodeTable([{ name: text, values: [text] }], 'csv')).toString()).toBe(`${cell}\n${cell}\n`);
});

test('any ids, and any choice of rows, pass from Parquet to Parquet unchanged', async () => {
  const ids = fc.oneof(
    fc.array(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), { minLength: 1 }).map((each) => BigInt64Array.from(each)),
    fc.array(fc.integer(), { minLength: 1 }).map((each) => Int32Array.from(each)),
    fc.array(fc.option(fc.string({ unit: 'grapheme', minLength: 1 })), { minLength: 1 }),
  );
  await fc.assert(
    fc.asyncProperty(ids, fc.array(fc.nat()), async (values, picks) => {
      const rows = Int32Array.from(picks, (pick) => pick % values.length);
      const { blocks } = await read(encodeTable([{ name: 'id', values }], 'parquet'), ['id:id']);
      const written = encodeTable([{ name: 'id', values: blocks[0].columns[0].take(rows) }], 'parquet');
      expect(await objectsOf(written)).toEqual(Array.from(rows, (row) => ({ id: values[row] })));
    }),
    { seed: 5, numRuns: 150 },
  );
});

test('scores and ids are compressed, and come back whole', async () => {
  const rows = Array.from({ length: 20_000 }, (_, i) => ({
    id: `DRIVER${1e7 + i}`,
    score: (i * 37) % 100,
    row: i - 1,
  }));
  const integers = (name) => Int32Array.from(rows, (row) => row[name]);
  const defined = Uint8Array.from(rows, (_, i) => Number(i % 3 > 0));
  const columns = [
    { name: 'id', values: rows.map(({ id }) => id) },
    { name: 'score', values: { integers: integers('score'), defined } },
    { name: 'row', values: integers('row') },
  ];
  const file = encodeTable(columns, 'parquet');
  expect(await objectsOf(file)).toEqual(rows.map((row, i) => (defined[i] ? row : { ...row, score: null })));
  expect(file.length / rows.length).toBeLessThan(12);
});
