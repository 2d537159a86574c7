import { type UnzipFileInfo, unzipSync } from 'fflate';
import readWorkbook from 'read-excel-file/universal';
import { InputError } from '../../errors.ts';
import { whole } from '../../wording.ts';
import { findHeader, isBetterHeader, type Row, readGrid } from '../grid.ts';
import { expandsTooFar, LIMITS } from '../limits.ts';
import { nameKey, quoted } from '../names.ts';
import { type ByteSource, damaged, decoding, type TableReader } from '../source.ts';

/** What a row costs in memory even when it is empty. */
const CELLS_PER_ROW = 4;

interface Sheet {
  readonly sheet: string;
  readonly data: readonly Row[];
}

const tooLarge = (source: ByteSource): InputError =>
  new InputError(
    `${source.name} is past the limit for workbooks: ${LIMITS.workbookBytes / 2 ** 20} MB or ${LIMITS.expansion} ` +
      `times its size when unpacked, and ${whole(LIMITS.workbookCells)} cells in its sheets' used ranges. ` +
      'Delete any stray cell far from the table, or save the sheet as CSV.',
  );

/** The cells that the reader will hold for a sheet. It fills in the empty ones, up to the furthest row and column. */
function usedCells(bytes: Uint8Array): number {
  const xml = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
  let [lastColumn, lastRow, lastListedRow] = ['', 0, 0];
  for (const [, column, digits, closed] of xml.matchAll(/\sr=["']([A-Z]*)(\d+)["'][^<>]{0,999}?(\/?)>/g)) {
    lastListedRow = Math.max(lastListedRow, Number(digits));
    if (closed || !column) continue;
    lastRow = Math.max(lastRow, Number(digits));
    if (column.length > lastColumn.length || (column.length === lastColumn.length && column > lastColumn))
      lastColumn = column;
  }
  const columns = [...lastColumn].reduce((count, letter) => 26 * count + letter.charCodeAt(0) - 64, 0);
  return columns * lastRow + CELLS_PER_ROW * lastListedRow;
}

function checkArchive(source: ByteSource, bytes: Uint8Array): void {
  const entries: UnzipFileInfo[] = [];
  unzipSync(bytes, { filter: (entry) => entries.push(entry) < 0 });
  if (!entries.some((entry) => entry.name === 'xl/workbook.xml')) {
    throw new InputError(
      `${source.name} is a zip archive but not an xlsx workbook. Unpack it, or save it as xlsx or CSV.`,
    );
  }
  const size = entries.reduce((total, entry) => total + entry.originalSize, 0);
  if (size > LIMITS.workbookBytes || expandsTooFar(bytes.length, size)) throw tooLarge(source);
  const sheets = Object.values(
    unzipSync(bytes, { filter: ({ name }) => /sheet[^/]*\.xml$|sheets\/[^/]+$/i.test(name) }),
  );
  if (sheets.reduce((total, sheet) => total + usedCells(sheet), 0) > LIMITS.workbookCells) throw tooLarge(source);
}

/** A long id keeps its digits. */
const parseNumber = (text: string): number | string => (/^-?\d{16,}$/.test(text) ? text : Number(text));

async function readSheets(source: ByteSource): Promise<Sheet[]> {
  if (source.size > LIMITS.workbookBytes) throw tooLarge(source);
  const bytes = await source.read(0, source.size);
  decoding(source, 'xlsx', () => checkArchive(source, bytes));
  try {
    return (await readWorkbook(new Uint8Array(bytes).buffer, { trim: false, parseNumber })) as Sheet[];
  } catch (error) {
    throw damaged(source, 'xlsx', error);
  }
}

const listed = (sheets: readonly Sheet[]): string => sheets.map(({ sheet }) => quoted(sheet)).join(', ');

/** Reads the sheet that is named, or else the one that has the wanted columns. */
export async function openXlsx(
  source: ByteSource,
  wanted: ReadonlySet<string>,
  name?: string,
): Promise<TableReader | undefined> {
  const all = await readSheets(source);
  const named = all.filter(({ sheet }) => name === undefined || nameKey(sheet) === nameKey(name));
  if (name !== undefined && named.length === 0) {
    throw new InputError(`${source.name} has no sheet ${quoted(name)}. Pass --sheet with one of ${listed(all)}.`);
  }
  const sheets = named.flatMap((sheet) => {
    const header = findHeader(sheet.data, wanted);
    return header ? { ...sheet, header } : [];
  });
  if (sheets.length === 0) return undefined;
  const { data, header } = sheets.reduce((best, sheet) => (isBetterHeader(sheet.header, best.header) ? sheet : best));
  const rivals = sheets.filter(
    (sheet) => sheet.header.matches === header.matches && (header.matches > 0 || wanted.size === 0),
  );
  if (rivals.length > 1) {
    throw new InputError(
      `${source.name} has several sheets that could be the table: ${listed(rivals)}. Pass --sheet with one.`,
    );
  }
  const batches = [data.slice(header.index + 1)];
  return {
    header: header.names,
    split: async () => [{ rows: data.length }],
    read: (reading) =>
      readGrid(
        { name: source.name, header, batches, endsFile: true, convention: 'either', misfit: () => undefined },
        reading,
      ),
  };
}
