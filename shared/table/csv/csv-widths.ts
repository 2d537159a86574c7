import { InputError } from '../../errors.ts';
import { isBlank } from '../column-builders.ts';
import type { CsvRow } from './csv-rows.ts';

const usedWidth = (row: readonly string[]): number => row.findLastIndex((cell) => !isBlank(cell)) + 1;

/**
 * A row with a cell too many or too few may have its values under the wrong names. It passes only where the file's
 * habits explain it: delimiters at the end of a line, or last columns that are often left out.
 */
export function widthCheck(
  file: string,
  names: readonly string[],
  rows: readonly CsvRow[],
): (row: CsvRow) => string | undefined {
  const share = (test: (row: CsvRow) => boolean): number => rows.filter(test).length / Math.max(rows.length, 1);
  if (rows.length > 1 && share((row) => usedWidth(row) > names.length) > 0.9) {
    throw new InputError(
      `The rows of ${file} have more cells than its header has names (${names.length}). ` +
        'Name every column, row names included, and put quotes around numbers that hold the delimiter.',
    );
  }
  const named = usedWidth(names);
  const widths = rows.map(usedWidth).sort((a, b) => a - b);
  const needed = Math.min(named, widths[Math.max(2, Math.floor(rows.length / 20))] ?? named);
  const usual = rows.map((row) => row.length).sort((a, b) => a - b)[rows.length >> 1];
  // A header that ends in a delimiter has no column there, unless the rows say so.
  const widest = Math.min(names.length, Math.max(named, widths[Math.floor(rows.length * 0.95) - 1] ?? 0));
  return (row) => {
    if (row.strayQuote) return 'a quote is not closed';
    if (row.length === named) return undefined;
    if (row.length < named) return row.length < needed ? 'fewer cells than the header' : undefined;
    if (row.length === names.length && row.length === usual) return undefined;
    const fits = usedWidth(row) <= widest && (row.length === usual || needed === named);
    return fits ? undefined : 'more cells than the header';
  };
}
