import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { fixture, read, readRows, refusal } from './reading.ts';

const workbook = (sheets) => writeWorkbook(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBuffer();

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
  ['a stray cell in the far corner', () => fixture('far-cell.xlsx'), /stray cell/],
  ['a workbook that swells', () => zipSync({ 'xl/workbook.xml': new Uint8Array(2 ** 25 + 1) }, { level: 1 }), /limit/],
  ['another kind of zip', () => zipSync({ 'drivers.csv': Buffer.from('km\n1\n') }), /Unpack it/],
  ['half a workbook', () => fixture('drivers-openpyxl.xlsx').subarray(0, 3000), /cut short/],
])('%s is refused', async (_, contents, message) => {
  await expect(read(contents(), ['km'])).rejects.toMatchObject(refusal(message));
});
