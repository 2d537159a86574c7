import { InputError } from '../../errors.ts';
import { findHeader, isBetterHeader, type Row, readGrid } from '../grid.ts';
import { LIMITS } from '../limits.ts';
import { nameKey, quoted } from '../names.ts';
import { type ByteSource, decoding, type Reading, type TableReader } from '../source.ts';
import { TOTALS_ROW } from '../totals.ts';
import { type SheetRow, UNCALCULATED } from './sheet.ts';
import { sheetsOf, workbookTooLarge } from './workbook.ts';

const listed = (sheets: readonly { name: string }[]): string => sheets.map(({ name }) => quoted(name)).join(', ');

/** Sets aside a row of sums, and refuses a formula without a result in a column that is needed. */
function formulaCheck(file: string, { bindings }: Reading): (row: Row) => string | undefined {
  return (row) => {
    if ((row as SheetRow).isTotal) return TOTALS_ROW;
    const binding = bindings.find((each) => 'position' in each && row[each.position] === UNCALCULATED);
    if (!binding) return undefined;
    throw new InputError(
      `Column ${quoted(binding.name)} of ${file} has formulas that were never calculated. ` +
        'Open the workbook in a spreadsheet, calculate it and save it, or write the values themselves.',
    );
  };
}

/** Reads the sheet that is named, or else the one that has the wanted columns. */
export async function openXlsx(
  source: ByteSource,
  wanted: ReadonlySet<string>,
  name?: string,
): Promise<TableReader | undefined> {
  if (source.size > LIMITS.workbookBytes) throw workbookTooLarge(source.name);
  const bytes = await source.read(0, source.size);
  const all = decoding(source, 'xlsx', () => sheetsOf(source.name, bytes));
  const named = all.filter((sheet) => name === undefined || nameKey(sheet.name) === nameKey(name));
  if (name !== undefined && named.length === 0) {
    throw new InputError(`${source.name} has no sheet ${quoted(name)}. Pass --sheet with one of ${listed(all)}.`);
  }
  const sheets = named.flatMap((sheet) => {
    const rows = decoding(source, 'xlsx', sheet.rows);
    const header = findHeader(rows, wanted);
    return header ? { name: sheet.name, rows, header } : [];
  });
  if (sheets.length === 0) return undefined;
  const { rows, header } = sheets.reduce((best, sheet) => (isBetterHeader(sheet.header, best.header) ? sheet : best));
  const rivals = sheets.filter(
    (sheet) => sheet.header.matches === header.matches && (header.matches > 0 || wanted.size === 0),
  );
  if (rivals.length > 1) {
    throw new InputError(
      `${source.name} has several sheets that could be the table: ${listed(rivals)}. Pass --sheet with one.`,
    );
  }
  const body = rows.slice(header.index + 1);
  const grid = {
    name: source.name,
    header,
    sample: body,
    batches: [body],
    endsFile: true,
    convention: 'either',
    type: 'text',
  } as const;
  return {
    header: header.names,
    split: async () => [{ rows: body.length }],
    read: (reading) => readGrid({ ...grid, misfit: formulaCheck(source.name, reading) }, reading),
  };
}
