import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { read, readRows, refusal } from './reading.ts';

const COLUMNS = ['id:id', 'km', 'region'];
const CLEAN = 'id,km,region\n007,12.5,Zürich\n008,3,Šumava\n';
const ROWS = [
  ['007', 12.5, 'Zürich'],
  ['008', 3, 'Šumava'],
];
const utf16 = Buffer.from(`\ufeff${CLEAN.replaceAll(',', '\t')}`, 'utf16le');
const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');

test.each(
  Object.entries({
    'a BOM and CRLF': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
    'CR alone': CLEAN.replaceAll('\n', '\r'),
    'no last line end': CLEAN.trim(),
    'UTF-16': utf16,
    'big-endian UTF-16': Buffer.from(utf16).swap16(),
    'gzipped UTF-16': gzipSync(utf16),
    'two gzip members': Buffer.concat([gzipSync(CLEAN.slice(0, 20)), gzipSync(CLEAN.slice(20))]),
    'Windows-1252': Buffer.from(CLEAN.replace('Š', '\x8a'), 'latin1'),
    'decomposed accents': CLEAN.normalize('NFD'),
    pipes: CLEAN.replaceAll(',', '|'),
    "Excel's sep= line": `sep=;\n${CLEAN.replaceAll(',', ';').replace('.', ',')}`,
    'titles and empty rows': `km\nExport, by region, of 3" May, 2026\n,,\n${CLEAN.replaceAll('\n', '\n\n, ,\n')}`,
    'delimiters after every line': CLEAN.replaceAll('\n', ',\n'),
    'delimiters after the rows only': CLEAN.replace(/(ch|va)\n/g, '$1,\n'),
    'a delimiter after the header only': CLEAN.replace('\n', ',\n'),
    'a delimiter after one row': CLEAN.replace('va\n', 'va,,\n'),
    "R's write.csv": '"","id","km","region"\n"1","007",12.5,"Zürich"\n"2","008",3,"Šumava"\n',
    'other spellings of the names': CLEAN.replace('id,km,region', 'ID, Km\u00a0,"REGION\n"'),
    'spaces before quoted cells': 'id, "km", "region"\n007, "12.5", "Zürich"\n008, 3, "Šumava"\n',
    'quoted line breaks': 'id,note,km,region\n007,"a\r\n1,2,3,""b""",12.5,Zürich\n008,,3,Šumava\n',
    'quotes as inches and nicknames': 'id,note,km,region\n007,"Big" Joe,12.5,Zürich\n008,17" rims,3,"Šumava"\n',
  }),
)('%s reads like a clean file', async (_, contents) => {
  expect(await readRows(contents, COLUMNS)).toEqual(ROWS);
});

test('the words of a name may be joined by spaces, dots or underscores, and the closest spelling wins', async () => {
  expect(await readRows('Urban Pct,night.share\n1,2\n', ['urban_pct', 'night_share'])).toEqual([[1, 2]]);
  expect(await readRows('a b,A_B,a_b,A.B\n1,2,3,4\n', ['a_b', 'a.b'])).toEqual([[3, 4]]);
});

test('one column with decimal commas is not split', async () => {
  expect(await readRows('km\n1,5\n2,25\n', ['km'])).toEqual([[1.5], [2.25]]);
});

test('__proto__ is just a name', async () => {
  expect(await readRows('__proto__,constructor\n__proto__,1\n', ['__proto__', 'constructor'])).toEqual([
    ['__proto__', 1],
  ]);
});

describe('a row that does not fit is rejected alone', () => {
  test.each([
    ['009,1,234,north', '!more cells than the header'],
    ['009,north', '!fewer cells than the header'],
    ['009,4,"north', '!a quote is not closed'],
    ['id,km,region', '!a repeated header'],
  ])('%s', async (line, fault) => {
    const { rows, blocks } = await read(`${CLEAN}${line}\n010,5,"south"\n`, COLUMNS);
    expect(rows).toEqual([...ROWS, fault, ['010', 5, 'south']]);
    expect(blocks[0].columns[0].textAt(2)).toBe(line.split(',')[0]);
  });

  test('a shifted row does not hide behind an empty last column', async () => {
    const rows = await readRows(`km,age,note\n${lines(9, () => '900,40,')}1,200,40,\n`, ['km', 'age']);
    expect(rows.slice(-2)).toEqual([[900, 40], '!more cells than the header']);
  });

  test('but a last column that is often left out may be', async () => {
    const rows = await readRows(`km,age,note\n${lines(9, (i) => (i % 2 ? '900,40,new' : '900,40'))}`, ['km', 'age']);
    expect(rows).toEqual(Array(9).fill([900, 40]));
  });

  test('totals at the end are no driver, though Total can be a category', async () => {
    expect((await readRows(`${CLEAN}\nTotal,15.5,\nSource: our books\n`, ['km'])).slice(2)).toEqual([
      '!a totals row',
      '!fewer cells than the header',
    ]);
    expect((await readRows('cover,km\nTotal,1\nBasic,2\nTotal,3\n', ['km'])).flat()).toEqual([1, 2, 3]);
  });

  test('nor is a last row without a name that adds up the others', async () => {
    const body = lines(20, (i) => `D${i},${i + 0.1},${2 * i}`);
    expect((await readRows(`id,km,trips\n${body},192,380\n`, ['km'])).at(-1)).toBe('!a totals row');
    expect((await readRows(`id,km,trips\n${body},12,30\n`, ['km'])).at(-1)).toEqual([12]);
  });
});

test.each([
  ['a misspelt column', 'id,kms,region\n1,2,a\n', /no column "km"\. Did you mean "kms"\? Its columns: id, kms, region/],
  ['a name used twice', 'id,km,region,km\n1,2,a,3\n', /2 columns named "km"/],
  ['row names without a header cell', 'id,km,region\n1,a,2,x\n2,b,3,y\n', /more cells than its header/],
  ['a second table in another order', `${CLEAN}km,id,region\n1,2,a\n`, /second header/],
  ['JSON', '[{"id": 1, "km": 2}]', /JSON/],
  ['an old workbook', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /\.xls/],
  ['other binary data', Buffer.alloc(100), /not a table/],
  ['a cut gzip', gzipSync(CLEAN).subarray(0, 30), /drivers\.csv.*cut short/],
  ['a long line', `${CLEAN}${'x'.repeat(2 ** 21)}`, /line longer than/],
  ['a long cell', `${CLEAN}9,1,${'x'.repeat(2000)}`, /"region".*longer than/],
  ['a gzip that swells', gzipSync(CLEAN + `${' '.repeat(9999)}\n`.repeat(4000)), /200 times/],
])('%s is refused', async (_, contents, message) => {
  await expect(read(contents, COLUMNS)).rejects.toMatchObject(refusal(message));
});

describe('splitting by bytes', () => {
  const text = (units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });

  test('gives back every well-quoted cell', async () => {
    const table = fc.array(fc.tuple(text(['a', 'é', '"', ',', '\n', ' ']), text(['"', 'b', '\n', '\n1,2,3'])), {
      minLength: 30,
      maxLength: 60,
    });
    const quote = (cell) => (/^"|[,\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
    let shardCount = 0;
    await fc.assert(
      fc.asyncProperty(table, fc.constantFrom('\n', '\r\n', '\r'), async (cells, end) => {
        const expected = cells.map(([a, b], i) => [a, i, b]);
        const csv = ['a,n,b', ...expected.map((row) => row.map(quote).join())].join(end);
        const { rows, shards } = await read(csv, ['a:id', 'n', 'b:id'], { shardRows: 2 });
        expect(rows).toEqual(expected);
        shardCount += shards.length;
      }),
      { seed: 1, numRuns: 50 },
    );
    expect(shardCount).toBeGreaterThan(500);
  });

  test('changes nothing, however stray the quotes', async () => {
    const soup = fc.array(text(['x', '"', '"', ',', '\n', ' ', '\t']), { minLength: 40, maxLength: 80 });
    await fc.assert(
      fc.asyncProperty(soup, async (cells) => {
        const csv = `n,a\n${lines(3, (i) => `${i},x`)}${cells.map((cell, i) => `${i},${cell}\n`).join('')}`;
        expect(await readRows(csv, ['n:id', 'a:id'], { shardRows: 3 })).toEqual(await readRows(csv, ['n:id', 'a:id']));
      }),
      { seed: 2, numRuns: 80 },
    );
  });

  test('an unclosed quote far from the end costs one row', async () => {
    const csv = `n,note\n${lines(30_000, (i) => `${i},${i === 10 ? '"' : ''}${'x'.repeat(80)}`)}`;
    const { rows, shards } = await read(csv, ['n'], { shardRows: 5000 });
    expect(shards.length).toBeGreaterThan(2);
    expect(rows).toEqual(Array.from({ length: 30_000 }, (_, i) => (i === 10 ? '!a quote is not closed' : [i])));
  });
});

test("Spark's backslashes before quotes are read, in any shard", async () => {
  const cells = ['Van, 17" wheels', '17"', '"Big" \\ Joe', 'plain'];
  const lines = cells.map((cell, i) => `${i},${JSON.stringify(cell)},""\n`).join('');
  for (const shardRows of [undefined, 3]) {
    const rows = await readRows(`n,name,note\n${lines.repeat(10)}`, ['name:id', 'n'], { shardRows });
    expect(rows).toEqual(Array.from({ length: 40 }, (_, i) => [cells[i % 4], i % 4]));
  }
});

test('subtotals are set aside, and drivers whose tariff is called Total are not', async () => {
  const group = (name) => [1, 2, 3].map((k) => `${name},${k},Basic,${k}0`);
  const lines = ['region,id,tariff,km', ...group('East'), 'East Total,,,60', ...group('West'), 'West,Subtotal,,60'];
  lines.push('North,7,Casco Total,70', 'North,,Casco Total,80', ...group('North'), ...group('South'));
  const rows = await readRows(lines.join('\n'), ['km']);
  expect(rows.flat().join(' ')).toBe('10 20 30 !a totals row 10 20 30 !a totals row 70 80 10 20 30 10 20 30');
});
