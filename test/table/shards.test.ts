import { parquetMetadata } from 'hyparquet';
import { ByteWriter, parquetWriteBuffer } from 'hyparquet-writer';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { expect, test } from 'vitest';
import { readBlocks } from '../../shared/table/blocks.ts';
import { listColumns, planShards } from '../../shared/table/shards.ts';
import { encodeTable } from '../../shared/table/write.ts';
import { fixture, inputOf, read, readRows, refusal, requestsOf, rowsOf } from './reading.ts';

const parquet = (columns) =>
  encodeTable(
    Object.entries(columns).map(([name, values]) => ({ name, values })),
    'parquet',
  );
const counting = (length) => Float64Array.from({ length }, (_, i) => i);

test('parts may differ in format, column order and numeric type', async () => {
  const parts = {
    a: parquet({ id: Int32Array.of(1), km: Float64Array.of(1.5) }),
    b: parquet({ KM: Int32Array.of(2), id: BigInt64Array.of(2n ** 60n) }),
  };
  const { blocks } = await read(parts, ['id:id', 'km']);
  expect(blocks[0].columns[0].take(Int32Array.of(0, 1))).toEqual(BigInt64Array.of(1n, 2n ** 60n));
  const { rows, formats } = await read({ ...parts, c: 'km,id\n3,03\n' }, ['id:id', 'km', 'km:label'], { shardRows: 1 });
  expect(rows).toEqual([
    ['1', 1.5, '1.5'],
    [String(2n ** 60n), 2, '2'],
    ['03', 3, '3'],
  ]);
  expect(formats[0]).toEqual({ kind: 'id', type: 'text' });
});

test('key=value folders are columns', async () => {
  const parts = {
    'year=2025/region=Z%C3%BCrich%2FOst/part-0.parquet': parquet({ km: Int32Array.of(1) }),
    'year=2026/region=__HIVE_DEFAULT_PARTITION__/a=b.csv': 'km\n2\n',
  };
  expect(await readRows(parts, ['km', 'year', 'Region'])).toEqual([
    [1, 2025, 'Zürich/Ost'],
    [2, 2026, '!missing'],
  ]);
  const { store, files } = inputOf(parts);
  expect(await listColumns(store, files, {})).toEqual(['km', 'year', 'region']);
});

test('a known column is listed so that its caller recognises it', async () => {
  const { store, files } = inputOf('Speed km,AGE\n1,2\n');
  expect(await listColumns(store, files, {}, ['speed_km', 'age'])).toEqual(['speed_km', 'AGE']);
});

test('empty parts and documents add nothing, but a part without a column is refused', async () => {
  const parts = { 'README.md': '# Data', a: '', b: 'km\n', c: fixture('no-rows.parquet'), d: '\ufeff\n', e: 'km\n1\n' };
  const { rows, raws } = await read(parts, ['km']);
  expect([rows, raws[0].origins]).toEqual([[[1]], [{ file: 5, rows: 1 }]]);
  await expect(read({ ...parts, 'f.csv': 'miles\n1\n' }, ['km'])).rejects.toMatchObject(
    refusal(/^f\.csv has no column/),
  );
  expect(await readRows({ 'export.log': 'km\n1\n' }, ['km'])).toEqual([[1]]);
});

test('small files share shards and blocks, in order, and planning opens none', async () => {
  const parts = Object.fromEntries(Array.from({ length: 1500 }, (_, i) => [`part-${i}.csv`, `km\n${i}\n`]));
  const { store, files } = inputOf(parts);
  await planShards(store, files, requestsOf(['km']), {}, 200);
  expect(store.bytesRead).toBe(0);
  const { shards, raws, rows } = await read(parts, ['km'], { maxShards: 2 });
  expect([shards.length, raws.length]).toEqual([2, 2]);
  expect(rows.flat()).toEqual([...counting(1500)]);
  expect(raws.flatMap((raw) => raw.origins)).toEqual(files.map((_, file) => ({ file, rows: 1 })));
});

test('one large row group is shared out, in bounded blocks, and other columns are not read', async () => {
  const n = counting(300_000);
  const columnData = ['a', 'n', 'b', 'c'].map((name) => ({ name, data: n, type: 'DOUBLE', encoding: 'PLAIN' }));
  const file = new Uint8Array(
    parquetWriteBuffer({ columnData, rowGroupSize: n.length, pageSize: 200_000, codec: 'UNCOMPRESSED' }),
  );
  const { shards, blocks, store } = await read(file, ['n']);
  expect(shards).toHaveLength(2);
  expect(blocks.map((block) => block.rows)).toEqual([131_072, 18_928, 131_072, 18_928]);
  expect(blocks.flatMap((block) => [...block.columns[0].values]).every((value, i) => value === i)).toBe(true);
  expect(store.bytesRead).toBeLessThan(0.6 * file.length);
});

test('a row group of one page is not shared out, as each worker would decode all of it', async () => {
  const { shards, blocks } = await read(parquet({ n: counting(300_000) }), ['n']);
  expect([shards.length, blocks.map((block) => block.rows)]).toEqual([1, [131_072, 131_072, 37_856]]);
});

test('integer ids of every length keep their digits', async () => {
  const ids = [
    0n,
    2n ** 53n - 1n,
    ...Array.from({ length: 15 }, (_, k) => 10n ** BigInt(k + 1)).flatMap((n) => [n - 1n, n]),
  ];
  const { blocks } = await read(parquet({ id: BigInt64Array.from(ids) }), ['id:id']);
  expect(ids.map((_, row) => blocks[0].columns[0].textAt(row))).toEqual(ids.map(String));
});

test('a small file that declares 200 million rows is refused', async () => {
  const metadata = parquetMetadata(new Uint8Array(parquet({ km: counting(1) })));
  metadata.num_rows = metadata.row_groups[0].num_rows = 200_000_000n;
  const writer = new ByteWriter();
  writeMetadata(writer, metadata);
  const file = Buffer.concat([Buffer.from('PAR1'), writer.getBytes(), Buffer.from('PAR1')]);
  await expect(read(file, ['km'])).rejects.toMatchObject(refusal(/row group of 200,000,000 rows/));
});

test("a store's own failure is not blamed on the file", async () => {
  const { store, files } = inputOf(parquet({ km: counting(100_000) }));
  const failure = new Error('connection reset');
  const failing = {
    read: (key, options) => (options.range[0] === 4 ? Promise.reject(failure) : store.read(key, options)),
  };
  await expect(readBlocks(failing, files, requestsOf(['km']), {})).rejects.toBe(failure);
});

test('readBlocks does it all at once', async () => {
  const { store, files } = inputOf('km,region\n1,a\n');
  const { formats, blocks } = await readBlocks(store, files, requestsOf(['km', 'region']), {});
  expect([formats.map((format) => format.kind), blocks.map(rowsOf)]).toEqual([['number', 'label'], [[[1, 'a']]]]);
});

test('times stay text for a caller that takes free text', async () => {
  const { store, files } = inputOf('a,b\n10:30,10:30:00\n');
  const { blocks } = await readBlocks(store, files, requestsOf(['a', 'b']), {}, { hasFreeText: true });
  expect(rowsOf(blocks[0])).toEqual([['10:30', '10:30:00']]);
});
