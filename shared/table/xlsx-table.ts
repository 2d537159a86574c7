import { unzipSync } from 'fflate';
import readWorkbook from 'read-excel-file/universal';
import { InputError } from '../errors.ts';
import { findHeader, isBetterHeader, type Row, readGrid } from './grid.ts';
import { expandsTooFar, LIMITS } from './limits.ts';
import { nameKey, quoted } from './names.ts';
import { damaged, decoding, type Source, type Table } from './source.ts';

interface Sheet {
  readonly sheet: string;
  readonly data: readonly Row[];
}

const tooLarge = (source: Source): InputError =>
  new InputError(
    `${source.name} is past the limit for workbooks: ${LIMITS.workbookBytes / 2 ** 20} MB unpacked, and ` +
      `${LIMITS.expansion} times its own size. Save the sheet as CSV.`,
  );

function checkArchive(source: Source, bytes: Uint8Array): void {
  let size = 0;
  let isWorkbook = false;
  unzipSync(bytes, {
    filter(entry) {
      size += entry.originalSize;
      isWorkbook ||= entry.name === 'xl/workbook.xml';
      return false;
    },
  });
  if (!isWorkbook) {
    throw new InputError(
      `${source.name} is a zip archive but not an xlsx workbook. Unpack it, or save it as xlsx or CSV.`,
    );
  }
  if (size > LIMITS.workbookBytes || expandsTooFar(bytes.length, size)) throw tooLarge(source);
}

/** A long id keeps its digits. */
const parseNumber = (text: string): number | string => (/^-?\d{16,}$/.test(text) ? text : Number(text));

async function readSheets(source: Source): Promise<Sheet[]> {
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
export async function openXlsx(source: Source, wanted: ReadonlySet<string>, name?: string): Promise<Table | undefined> {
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
  const rivals = sheets.filter((sheet) => sheet.header.matches === wanted.size && sheet.header.words > 1);
  if (rivals.length > 1) {
    throw new InputError(
      `${source.name} has several sheets that could be the table: ${listed(rivals)}. Pass --sheet with one.`,
    );
  }
  const batches = [data.slice(header.index + 1)];
  return {
    header: header.names,
    split: async () => [{ rows: data.length }],
    read: (reading) => readGrid({ batches, endsFile: true, custom: 'either', misfit: () => undefined }, reading),
  };
}
