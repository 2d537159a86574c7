import fs from 'node:fs';
import { expect, test } from 'vitest';
import { listColumns } from '../../shared/table/shards.ts';
import { fixture, inputOf, read, readRows, refusal } from './reading.ts';

const COLUMNS = ['id:id', 'name:id', 'km', 'age', 'premium', 'region', 'fleet', 'start'];
const DRIVERS = Array.from({ length: 60 }, (_, i) => [
  String(2n ** 53n + 1n + BigInt(i)),
  i === 5 ? '' : `00${i}é`,
  i % 7 === 3 ? '!missing' : 1000 + i * 12.25,
  18 + (i % 9),
  (i * 101 - 300) / 100,
  i % 11 === 4 ? '!missing' : ['north', 'south', 'Zürich'][i % 3],
  i === 9 ? '!missing' : String(i % 2 === 0),
  `2024-0${1 + (i % 2)}-01`,
]);
const names = fs.readdirSync(new URL('fixtures', import.meta.url)).filter((name) => name.startsWith('drivers-'));

test.each(names)('%s gives the same drivers, whole or in shards', async (name) => {
  for (const shardRows of [undefined, 7]) {
    const rows = await readRows({ 'no-extension': fixture(name) }, COLUMNS, { shardRows });
    expect(rows.map((row) => row.with(6, row[6].toLowerCase()))).toEqual(DRIVERS);
  }
});

test.each(names)('%s lists its columns without the index', async (name) => {
  const { store, files } = inputOf({ [name]: fixture(name) });
  expect(await listColumns(store, files, {}, ['km'])).toEqual(COLUMNS.map((column) => column.split(':')[0]));
});

test('an id hashes alike, and a label has one key, in every format', async () => {
  const seen = new Set();
  for (const name of names) {
    const [{ columns }] = (await read(fixture(name), ['id:id', 'fleet', 'age:label'])).blocks;
    seen.add(JSON.stringify([[...columns[0].hashes()], columns[1].keys, columns[2].keys]));
  }
  expect(seen.size).toBe(1);
  expect(new Set(JSON.parse([...seen][0])[0]).size).toBe(120);
});

test.each([
  ['int32', Int32Array.of(-(2 ** 31), 7)],
  ['int64', BigInt64Array.of(-(2n ** 63n), -(2n ** 32n))],
  ['gaps', { integers: BigInt64Array.of(1n, 0n), defined: Uint8Array.of(1, 0) }],
  ['uint32', BigInt64Array.of(2n ** 32n - 1n, 0n)],
])('a Parquet id of type %s stays an integer', async (name, ids) => {
  const { blocks } = await read(fixture('types.parquet'), [`${name}:id`]);
  expect(blocks[0].columns[0].take(Int32Array.of(0, 1))).toEqual(ids);
});

test.each([
  ['uint64', ['18446744073709551615', '0']],
  ['decimal', ['1000000000000000000000000000001', '-5']],
  ['uuid', ['00000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-0000000000ff']],
  ['binary', ['ff01', 'fe01']],
])('a Parquet id of type %s becomes text, with nothing lost', async (name, ids) => {
  const { rows, formats } = await read(fixture('types.parquet'), [`${name}:id`]);
  expect([rows.flat(), formats[0].type]).toEqual([ids, 'text']);
});

test('wide decimals, 32-bit floats, infinities and empty columns', async () => {
  expect(await readRows(fixture('types.parquet'), ['money', 'float:label', 'odd', 'nothing', 'uint32'])).toEqual([
    [1234.56, '1.1', '!not a number', '!missing', 2 ** 32 - 1],
    [-0.07, '11', '!missing', '!missing', 0],
  ]);
});

test('a nested or repeated column is refused only when it is asked for', async () => {
  await expect(read(fixture('types.parquet'), ['trips'])).rejects.toMatchObject(refusal(/"trips".*lists/));
  await expect(read(fixture('twice.parquet'), ['km'])).rejects.toMatchObject(refusal(/2 columns named "km"/));
  expect(await readRows(fixture('twice.parquet'), ['age'])).toEqual([[3]]);
});
