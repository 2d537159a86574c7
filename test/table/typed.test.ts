import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { encodeTable } from '../../shared/table/write.ts';
import { fixture, read, readCells, readRows, refusal } from './reading.ts';

const typed = (writer = 'pyarrow') => fixture(`typed-${writer}.parquet`);
const valuesOf = async (...args) => (await readRows(...args)).flat();
const keysOf = async (...args) => {
  const [{ codes, keys }] = (await read(...args)).blocks[0].columns;
  return Array.from(codes, (code) => keys[code]).join(' ');
};
const parquet = (values) => encodeTable([{ name: 'x', values }], 'parquet');

describe('durations', () => {
  const SECONDS = [37_800, 93_601, '!missing'];

  test.each(['s', 'ms', 'us', 'ns'])("Arrow's in %s are seconds", async (unit) => {
    expect(await valuesOf(typed(), [`duration_${unit}`])).toEqual(SECONDS);
  });

  test("so are times of day, DuckDB's intervals and Spark's", async () => {
    for (const name of ['time_ms', 'time_ns']) expect(await valuesOf(typed(), [name])).toEqual([37_800, 0, '!missing']);
    expect(await valuesOf(typed('duckdb'), ['length'])).toEqual(SECONDS);
    const schema = JSON.stringify({ fields: [{ name: 'x', type: 'interval day to second' }] });
    const spark = parquetWriteBuffer({
      columnData: [{ name: 'x', data: [90_000_000n], type: 'INT64' }],
      kvMetadata: [{ key: 'org.apache.spark.sql.parquet.row.metadata', value: schema }],
    });
    expect(await valuesOf(new Uint8Array(spark), ['x'])).toEqual([90]);
  });

  test('and so is text', async () => {
    const cells = ['10:30:00', '26:00:01', '1 days 02:00:01', '1 day, 2:00:01', 'PT10H30M', '10:30 AM', '12:00:01 am'];
    expect(await readCells(cells)).toEqual([37_800, 93_601, 93_601, 93_601, 37_800, 37_800, 1]);
    expect(await readCells(['-0:00:01.5', '-1 days +23:59:58.5', '0'])).toEqual([-1.5, -1.5, 0]);
  });

  test('as categories they match their text', async () => {
    expect(await keysOf({ a: typed(), b: 'time_ns\n00:00:00\n' }, ['time_ns:label'])).toBe(
      '10:30:00 00:00:00  00:00:00',
    );
  });

  test('one in doubt is refused by column', async () => {
    await expect(readCells(['10:30', '0:45'])).rejects.toMatchObject(refusal(/"x".*hours and minutes/));
    await expect(read(typed('duckdb'), ['months'])).rejects.toMatchObject(refusal(/"months".*no fixed length/));
    const mixed = { a: typed(), b: 'duration_s\n10.5\n26\n' };
    await expect(read(mixed, ['duration_s'])).rejects.toMatchObject(refusal(/"duration_s".*plain numbers/));
    const fitted = { name: 'duration_ns', use: 'number', fitted: true };
    await expect(read(typed(), [fitted])).rejects.toMatchObject(refusal(/training data had plain numbers/));
    expect(await valuesOf(typed(), [{ ...fitted, duration: true }])).toEqual(SECONDS);
  });

  test('a slip costs its row', async () => {
    const odd = '!a duration among plain numbers, or the reverse';
    expect(await readCells(['1', '2', '0:00:03'])).toEqual([1, 2, odd]);
    expect(await readCells(['0:00:01', '0:00:02', '3'])).toEqual([1, 2, odd]);
  });
});

describe('codes', () => {
  test('a categorical, or text with leading zeros, is no slope, but other numbers in text are', async () => {
    expect((await readRows(typed(), ['territory', 'padded', 'digits', 'territory:number']))[1]).toEqual([
      '2',
      '02',
      2.5,
      2,
    ]);
  });

  test('1.1 and 1.10 are two, with factor() or among words', async () => {
    const cells = ['1.1', '1.10', '11', '011', '11.0', ...'abcdef'];
    for (const use of ['label', 'either'])
      expect(await keysOf(`x\n${cells.join('\n')}`, [`x:${use}`])).toBe('1.1 1.10 11 11 11 a b c d e f');
  });

  test("but a number meets a model's one code of its value", async () => {
    const known = (...keys) => [{ name: 'x', use: 'label', keys }];
    expect(await keysOf(parquet(Float64Array.of(1.5, 1.1)), known('1.50', '1.1', '1.10'))).toBe('1.50 1.1');
    expect(await keysOf('x\n1.50\n1.100\n', known('1.5', '1.1', '1.10'))).toBe('1.5 1.100');
  });

  test('spellings of true and false are two categories, and letters alone are not joined', async () => {
    expect(await keysOf('x\nTRUE\nt\nY\n1\nf\nno\n0\n', ['x'])).toBe('true true true true false false false');
    expect(await keysOf('x\nT\nY\nF\nN\n', ['x'])).toBe('t y f n');
    expect(await keysOf('x\nno\nno\nno\n1\n2\n', ['x'])).toBe('no no no 1 2');
    expect(await keysOf('x\nfalse\n', [{ name: 'x', use: 'label', keys: ['f', 'm'] }])).toBe('false');
  });
});

test('binary ids are hexadecimal, even those that could be text', async () => {
  expect(await valuesOf(typed(), ['key:id'])).toEqual(['4142', 'ff01', '0001']);
});

test('a blank among integer ids is written as a blank', async () => {
  const [ids] = (await read(fixture('types.parquet'), ['gaps:id'])).blocks[0].columns;
  const columns = [{ name: 'id', values: ids.take(Int32Array.of(1, 0)) }];
  const file = new Uint8Array(encodeTable(columns, 'parquet')).buffer;
  expect(parquetMetadata(file).schema[1].type).toBe('INT64');
  expect(await parquetReadObjects({ file })).toEqual([{ id: null }, { id: 1n }]);
  expect(String(encodeTable(columns, 'csv'))).toBe('id\n""\n1\n');
});

test.each(['id', 'label', 'either'])('a shape is refused as %s', async (use) => {
  await expect(read(typed('duckdb'), [`place:${use}`])).rejects.toMatchObject(refusal(/"place".*holds shapes/));
});

test('a flipped bit fails the checksum of its page', async () => {
  const file = fixture('checksums.parquet');
  expect(await valuesOf(file, ['km'])).toEqual([1.5, 2.5]);
  file[file.indexOf(new Uint8Array(Float64Array.of(2.5).buffer)) + 6] ^= 1;
  await expect(read(file, ['km'])).rejects.toMatchObject(refusal(/"km" fails its checksum/));
});
