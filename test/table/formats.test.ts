import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { encodeTable } from '../../shared/table/write.ts';
import { read, readCells, readRows, refusal } from './reading.ts';

describe('numbers', () => {
  test.each([
    [
      ['1,234.5', '1,234', '12,34,567', '.5', '5.', '+1e3'],
      [1234.5, 1234, 1234567, 0.5, 5, 1000],
    ],
    [
      ['1.234,5', '1.234', '1,234', '1,5E-3'],
      [1234.5, 1234, 1.234, 0.0015],
    ],
    [
      ['1 234,5', '1\u00a0234', '1\u202f234\u202f567'],
      [1234.5, 1234, 1234567],
    ],
    [
      ["1'234.5", '1’234'],
      [1234.5, 1234],
    ],
    [
      ['−2.5', '(3.50)', '4.5-', ' 7 ', '007', '１２.５'],
      [-2.5, -3.5, -4.5, 7, 7, 12.5],
    ],
    [
      ['$1,200.50', '-$3', '$ (4.00)', '($5)', '6'],
      [1200.5, -3, -4, -5, 6],
    ],
    [
      ['12,50 €', '1.200 €'],
      [12.5, 1200],
    ],
    [
      ['42.93%', '7 %', '0'],
      [0.4293, 0.07, 0],
    ],
  ])('%j', async (cells, numbers) => {
    expect(await readCells(cells)).toEqual(numbers);
  });

  test('every double comes back exactly, with either mark', async () => {
    const double = fc.oneof(
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.integer().map((n) => n / 1000),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(double, { minLength: 100, maxLength: 200 }), async (doubles) => {
        const numbers = [0.5, ...doubles].map((value) => value + 0);
        const written = numbers.map(String);
        expect(await readCells(written, { decimal: 'point' })).toEqual(numbers);
        expect(await readCells(written.map((text) => text.replace('.', ',')))).toEqual(numbers);
      }),
      { seed: 3, numRuns: 25 },
    );
  });

  test('the usual spellings of missing are missing, however many', async () => {
    const missing = ['', ' ', 'NA', 'n/a', 'NaN', 'NULL', 'None', '#N/A', '\\N', '-', '.', '?'];
    expect(await readCells(['1', ...missing])).toEqual([1, ...missing.map(() => '!missing')]);
  });

  test.each(['twelve', '12 km', '0x10', 'Infinity', '1e999', '1.2.3', '1,23,4', '1 2', '--1', '2024-01-02', '#DIV/0!'])(
    'a stray %s costs its row only',
    async (cell) => {
      expect(await readCells(['1', cell, '2'])).toEqual([1, '!not a number', 2]);
    },
  );

  test('a fault quotes the cell', async () => {
    const { blocks } = await read('x;y\n1.5;a\n2.5;a\n3,5;a\noops;a\n', ['x']);
    expect([2, 3].map((row) => blocks[0].columns[0].faultAt(row))).toEqual([
      { value: '3,5', reason: 'not written with a decimal point' },
      { value: 'oops', reason: 'not a number' },
    ]);
  });
});

describe('1,234 and 1.234', () => {
  test('are settled by a cell in another shard', async () => {
    const cells = [...Array(30).fill('1.234'), '5,5'];
    expect(await readCells(cells, { shardRows: 5 })).toEqual([...Array(30).fill(1234), 5.5]);
  });

  test('or by another column', async () => {
    expect(await readRows('km;share\n1.234;0,5\n', ['km', 'share'])).toEqual([[1234, 0.5]]);
  });

  test('or by the custom of comma-separated files', async () => {
    expect(await readCells(['1.234'], { delimiter: ',' })).toEqual([1.234]);
    expect(await readCells(['1,234', '950'], { delimiter: ',' })).toEqual([1234, 950]);
  });

  test('but not by one slip', async () => {
    const rows = await readRows(`km;share\n${'1,234;0.5\n'.repeat(200)}12,5;0.5\n`, ['km', 'share']);
    expect(rows.slice(-2)).toEqual([
      [1234, 0.5],
      ['!not written with a decimal point', 0.5],
    ]);
  });

  test.each([
    ['x;y\n1.234;1\n950;1\n'],
    ['x,y\n"1,234",1\n'],
    ['x,y\n"1,234",1\n1.234,1\n'],
    ['x;y\n1,5;1\n2.5;1\n'],
    [{ 'a.csv': 'x,y\n1.234,1\n', 'b.csv': 'x;y\n1,5;1\n' }],
  ])('%j needs --decimal', async (contents) => {
    await expect(read(contents, ['x', 'y'])).rejects.toMatchObject(refusal(/"x".*--decimal/));
  });

  test('which settles them', async () => {
    expect(await readCells(['1.234', '1,234'], { decimal: 'point' })).toEqual([1.234, 1234]);
    expect(await readCells(['1.234', '1,234'], { decimal: 'comma' })).toEqual([1234, 1.234]);
  });
});

describe('units', () => {
  const odd = '!percent or currency sign differs from the rest of the column';

  test('one cell in another unit is rejected', async () => {
    expect(await readCells(['40', '41', '42%'])).toEqual([40, 41, odd]);
    expect(await readCells(['40%', '41%', '42'])).toEqual([0.4, 0.41, odd]);
    expect(await readCells(['€1', '€2', '£3'])).toEqual([1, 2, odd]);
  });

  test('a fitted model must know what a percent sign means', async () => {
    const columns = [{ name: 'x', use: 'number', fitted: true }];
    await expect(read('x\n42%\n', columns)).rejects.toMatchObject(refusal(/training data.*--percent/));
    expect(await readRows('x\n42%\n', columns, { percent: 'points' })).toEqual([[42]]);
    expect((await read('x,y\n42%,1\n', ['x', 'y'])).formats.map((format) => format.percent)).toEqual([
      'fraction',
      undefined,
    ]);
  });

  test('more need a decision', async () => {
    const cells = ['40', '41', '42%', '43%'];
    await expect(readCells(cells)).rejects.toMatchObject(refusal(/--percent/));
    expect(await readCells(cells, { percent: 'points' })).toEqual([40, 41, 42, 43]);
    await expect(readCells(['€1', '€2', '£3', '£4'])).rejects.toMatchObject(refusal(/£ and €/));
  });
});

describe('labels', () => {
  test('are shown in one spelling, whatever the order of rows', async () => {
    const cells = ['straße ', 'STRASSE', 'Zu\u0308rich', 'zürich', 'None', '7'];
    const shown = ['STRASSE', 'STRASSE', 'Zürich', 'Zürich', 'None', '7'];
    expect(await readCells(cells, { shardRows: 1 })).toEqual(shown);
    expect(await readCells(cells.toReversed())).toEqual(shown.toReversed());
  });

  test('match as numbers across formats, and long codes stay apart', async () => {
    const parquet = encodeTable([{ name: 'x', values: Float64Array.of(11, 100000, 1.5) }], 'parquet');
    const csv = 'x;y\n11.0;\n011;\n1e+05;\n1,50;\n1E5;\n9007199254740993;\n9007199254740992;\n';
    const [column] = (await read({ a: parquet, b: csv }, ['x:label'])).blocks[0].columns;
    expect([...column.codes].map((code) => column.keys[code]).join(' ')).toBe(
      '11 100000 1.5 11 11 100000 1.5 1e5 9007199254740993 9007199254740992',
    );
  });

  test('NA is missing among words, and a region among regions', async () => {
    expect(await readCells(['north', 'NA'])).toEqual(['north', '!missing']);
    expect(await readCells(['M', 'F', 'NA'])).toEqual(['M', 'F', '!missing']);
    expect(await readCells(['EU', 'NA', ''])).toEqual(['EU', 'NA', '!missing']);
  });

  test('NA among other codes takes the word of the user, the numbers or the model', async () => {
    await expect(readCells(['ZA', 'NA'])).rejects.toMatchObject(refusal(/--na label/));
    expect(await readCells(['ZA', 'NA'], { na: 'label' })).toEqual(['ZA', 'NA']);
    expect((await readRows('x,km\nNY,NA\nNA,1\n', ['x', 'km']))[1]).toEqual(['!missing', 1]);
    expect(await readRows('x\nNA\n', [{ name: 'x', use: 'label', keys: ['na', 'za'] }])).toEqual([['NA']]);
  });

  test('a column may have 50,000 categories, counted over all shards', async () => {
    const codes = Array.from({ length: 50_001 }, (_, i) => `D${i}`);
    await expect(readCells(codes, { shardRows: 10_000 })).rejects.toMatchObject(refusal(/"x".*50,000.*--id/));
    expect(await readCells(codes.slice(1))).toEqual(codes.slice(1));
  });

  test('many dates or measurements are no categories, unless factor() says so', async () => {
    const many = (cell) => Array.from({ length: 1001 }, (_, i) => cell(i));
    await expect(readCells(many((i) => `${1000 + i}-01-02`))).rejects.toMatchObject(refusal(/dates/));
    await expect(readCells(many((i) => `${i / 4} km`))).rejects.toMatchObject(refusal(/text around numbers/));
    const postcodes = many((i) => `${10_000 + i}-0001`);
    expect(await readCells(postcodes, { use: 'label' })).toEqual(postcodes);
  });
});
