import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { fixture, read, readRows, refusal } from './reading.ts';

const workbook = (sheets) => writeWorkbook(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBuffer();

/** A workbook from its XML. A row is cells between bars: numbers, texts, or `<c>` elements. Style k has format k - 1. */
function sheetOf(rows, { formats = [], settings = '', after = '' } = {}) {
  const cell = (text) => {
    if (text.startsWith('<')) return text;
    return /^[\d.]*$/.test(text) ? `<c><v>${text}</v></c>` : `<c t="inlineStr"><is><t>${text}</t></is></c>`;
  };
  const codes = formats.map((code, k) => (code.length ? `<numFmt numFmtId="${164 + k}" formatCode='${code}'/>` : ''));
  const styles = formats.map((code, k) => `<xf numFmtId="${code.length ? 164 + k : code}"/>`);
  const link = (kind, target) => `<Relationship Id="${kind}" Type="http://a/${kind}" Target="${target}"/>`;
  const parts = {
    'xl/workbook.xml': `<x:workbook>${settings}<x:sheets><x:sheet name="Chart" r:id="chartsheet"/><x:sheet name="A" r:id="worksheet"/></x:sheets></x:workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${link('chartsheet', 'c.xml')}${link('worksheet', '/xl/a.xml')}${link('styles', 'styles.xml')}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellXfs><xf numFmtId="0"/>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/a.xml': `<worksheet><sheetData>${rows.map((row) => `<row>${row.split('|').map(cell).join('')}</row>`).join('')}</sheetData>${after}</worksheet>`,
  };
  const files = Object.entries(parts).map(([name, xml]) => [name, Buffer.from(xml)]);
  return Buffer.from(zipSync(Object.fromEntries(files), { level: 0 }));
}
const styled = (value) => `<c s="1"><v>${value}</v></c>`;
const formula = (text, value) => `<c><f>${text}</f>${value === undefined ? '' : `<v>${value}</v>`}</c>`;

test('a chart on its own tab, cells without references, and rich text', async () => {
  const rich = '<c t="inlineStr"><is><r><t>A &amp; </t></r><r><t>B_x0031_</t></r><rPh><t>ay</t></rPh></is></c>';
  const book = sheetOf(['a|b|c', `1|${rich}|<c t="b"><v>1</v></c>`, '<c r="B3" t="e"><v>#REF!</v></c>|no']);
  expect(await readRows(book, ['a', 'b:id', 'c'])).toEqual([
    [1, 'A & B1', 'true'],
    ['!missing', '', 'false'],
  ]);
});

test.each([
  ['_-* #,##0.00\\ _M_-', 1.5, 1.5],
  ['0.0 "days"', 1.5, 1.5],
  ['[Red]0.0 km;[$-409]d', 1.5, 1.5],
  ['General', 1.5, 1.5],
  ['0"%"', 45, 45],
  ['0.0%', 0.45, 0.45],
  ['[h]:mm', 1.5, 129_600],
  ['mm:ss.0', 0.125, 10_800],
  [21, 0.4375, 37_800],
  [14, 46_202, '2026-06-29'],
  ['[$-409]d\\-mmm\\-yy\\ h:mm;@', 46_202.4375, '2026-06-29T10:30:00.000Z'],
])('the format %s makes %d into %s', async (format, value, expected) => {
  expect(await readRows(sheetOf(['x', styled(value)], { formats: [format] }), ['x'])).toEqual([[expected]]);
});

test.each(['1', 'true'])('date1904="%s" moves the dates', async (flag) => {
  const book = sheetOf(['x', styled(1)], { formats: [14], settings: `<x:workbookPr date1904="${flag}"/>` });
  expect(await readRows(book, ['x'])).toEqual([['1904-01-02']]);
});

test('a percent cell is a fraction, or points when asked, and is not mixed with larger numbers unasked', async () => {
  const book = sheetOf(['x', styled(0.07), styled(0.55), styled(0)], { formats: [9] });
  const values = async (...args) => (await readRows(...args)).flat();
  expect(await values({ book, b: 'x\n0.2\n0.3\n' }, ['x'])).toEqual([0.07, 0.55, 0, 0.2, 0.3]);
  const parts = { book, b: 'x\n20\n30\n' };
  await expect(read(parts, ['x'])).rejects.toMatchObject(refusal(/--percent/));
  expect(await values(parts, ['x'], { percent: 'points' })).toEqual([7, 55, 0, 20, 30]);
  const fitted = { name: 'x', use: 'number', fitted: true };
  expect(await values(book, [{ ...fitted, max: 0.9 }])).toEqual([0.07, 0.55, 0]);
  expect(await values(book, [{ ...fitted, percent: 'points' }])).toEqual([7, 55, 0]);
  await expect(read(book, [{ ...fitted, max: 90 }])).rejects.toMatchObject(refusal(/training data.*--percent/));
});

test('a formula without a result is refused where it is needed, and a true 0 is read', async () => {
  const settings = '<x:calcPr fullCalcOnLoad="1"/>';
  const rows = ['blank|zeros|some', ...[0, 2].map((k) => [formula('1'), formula('1', 0), formula('1', k)].join('|'))];
  for (const name of ['blank', 'zeros'])
    await expect(read(sheetOf(rows, { settings }), [name])).rejects.toMatchObject(refusal(`"${name}".*calculated`));
  expect(await readRows(sheetOf(rows, { settings }), ['some'])).toEqual([[0], [2]]);
  expect(await readRows(sheetOf(rows), ['zeros'])).toEqual([[0], [0]]);
});

test('a merged cell stands for each of its rows, but makes no row', async () => {
  const merges = ['A1:B1', 'A3:A5', 'B4:B5'].map((range) => `<mergeCell ref="${range}"/>`).join('');
  const book = sheetOf(['Title', 'region|km', 'east|1', '|2', '|', '|3'], {
    after: `<mergeCells>${merges}</mergeCells>`,
  });
  expect(await readRows(book, ['region', 'km'])).toEqual([
    ['east', 1],
    ['east', 2],
    ['!missing', 3],
  ]);
});

test('a row that sums its own column is no driver, whatever it is called', async () => {
  const rows = ['a|b', '1|2', `3|${formula('SUM(A2:A3)', 4)}`, `4|${formula('SUBTOTAL(9,B2:B3)')}`, '5|6'];
  expect(await readRows(sheetOf(rows), ['a', 'b'])).toEqual([[1, 2], [3, 4], '!a totals row', [5, 6]]);
});

test('a stray cell in the far corner costs one row', async () => {
  expect(await readRows(fixture('far-cell.xlsx'), ['km'])).toEqual([[1], ['!missing']]);
});

test('numbers saved as text, and totals', async () => {
  const book = await workbook({ a: [['id', 'km'], [1, 1.234], ['02 ', '1.5'], [], ['Total', 2.734]] });
  expect(await readRows(book, ['id:id', 'km'])).toEqual([['1', 1.234], ['02 ', 1.5], '!a totals row']);
});

test('where several sheets have the columns, --sheet chooses', async () => {
  const book = await workbook({ Notes: [['see over']], May: [['km'], [1]], June: [['km'], [2]] });
  await expect(read(book, ['km'])).rejects.toMatchObject(refusal(/: "May", "June"\. Pass --sheet/));
  expect(await readRows(book, ['km'], { sheet: 'june' })).toEqual([[2]]);
  await expect(read(book, ['km'], { sheet: 'July' })).rejects.toMatchObject(refusal(/no sheet "July"/));
});

test.each([
  ['a far cell in every row', () => sheetOf(['km', ...Array(2100).fill('<c r="XFD1"><v>1</v></c>')]), /stray cells/],
  [
    'a changed digit',
    () => Buffer.from(sheetOf(['km', '1234567']).toString('latin1').replace('1234567', '1234568'), 'latin1'),
    /checksum/,
  ],
  ['a workbook that swells', () => zipSync({ 'xl/workbook.xml': new Uint8Array(2 ** 25 + 1) }, { level: 1 }), /limit/],
  ['another kind of zip', () => zipSync({ 'drivers.csv': Buffer.from('km\n1\n') }), /Unpack it/],
  ['half a workbook', () => fixture('drivers-openpyxl.xlsx').subarray(0, 3000), /cut short/],
])('%s is refused', async (_, contents, message) => {
  await expect(read(contents(), ['km'])).rejects.toMatchObject(refusal(message));
});
