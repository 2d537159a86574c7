import { InputError } from '../errors.ts';
import { cellText, isBlank } from './column-builders.ts';
import type { Cell } from './decoded-cells.ts';
import { looseKey } from './names.ts';
import type { DecimalConvention, DeclaredType } from './raw-block.ts';
import { writtenNumber } from './schema/spellings.ts';
import type { Reading } from './source.ts';
import { subtotalCheck, TAIL_ROWS, TOTALS_ROW, totalsAmong } from './totals.ts';
import type { Fault } from './types.ts';

/** A row of a CSV file or a sheet. */
export type Row = readonly Cell[];

export interface HeaderRow {
  readonly index: number;
  readonly names: string[];
  /** How many of the wanted columns it names. */
  readonly matches: number;
  /** How many of its cells could be names at all. */
  readonly words: number;
}

/** The header is looked for within this many rows. */
export const HEADER_ROWS = 100;

export const isEmptyRow = (row: Row): boolean => row.every(isBlank);
export const isBetterHeader = (a: HeaderRow, b?: HeaderRow): boolean =>
  !b || a.matches > b.matches || (a.matches === b.matches && a.words > b.words);

/** A title could be one column's name, but not two. */
export const isCertain = ({ matches }: HeaderRow, wanted: ReadonlySet<string>): boolean =>
  matches === wanted.size && matches > 1;

/** The first row that names the most wanted columns or, among equals, has the most names. */
export function findHeader(rows: readonly Row[], wanted: ReadonlySet<string>): HeaderRow | undefined {
  let best: HeaderRow | undefined;
  for (const [index, row] of rows.slice(0, HEADER_ROWS).entries()) {
    if (isEmptyRow(row)) continue;
    const names = row.map(cellText);
    const matches = new Set(names.map(looseKey).filter((key) => wanted.has(key))).size;
    const words = names.filter((name) => /\p{L}/u.test(name) && !/[;\t|]/.test(name) && !writtenNumber(name)).length;
    const candidate = { index, names, matches, words };
    if (isBetterHeader(candidate, best)) best = candidate;
    if (isCertain(candidate, wanted)) break;
  }
  return best;
}

export interface Grid {
  readonly name: string;
  readonly header: HeaderRow;
  /** The first rows below the header, whichever part of the file is read. */
  readonly sample: readonly Row[];
  /** The rows below the header. */
  readonly batches: AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;
  readonly endsFile: boolean;
  readonly convention: DecimalConvention;
  readonly type?: DeclaredType;
  /** Why a row does not fit the header, if it does not. */
  misfit(row: Row): string | undefined;
}

/** The non-empty rows, in batches, each with those of its rows that are totals. */
async function* dataRows({ batches, endsFile }: Grid): AsyncGenerator<[rows: Row[], totals: Row[]]> {
  let tail: Row[] = [];
  for await (const batch of batches) {
    const rows = tail.concat(batch.filter((row) => !isEmptyRow(row)));
    tail = rows.splice(-TAIL_ROWS);
    yield [rows, []];
  }
  yield [tail, endsFile ? totalsAmong(tail) : []];
}

/** Joined files repeat their header. Below one in another order, every value would be under the wrong name. */
function repeatedHeaderCheck({ name, header }: Grid): (row: Row) => string | undefined {
  const names = new Set<Cell>(header.words > 1 ? header.names.filter((each) => !isBlank(each)) : []);
  const first = header.names.findIndex((each) => names.has(each));
  return (row) => {
    if (!names.has(row[first]) || new Set(row.filter((cell) => names.has(cell))).size < names.size) return undefined;
    if (header.names.every((each, j) => isBlank(each) || row[j] === each)) return 'a repeated header';
    throw new InputError(
      `${name} has a second header, with the columns in another order. Give each table a file of its own.`,
    );
  };
}

const faultOf = (row: Row, reason: string): Fault => ({ value: row.map(cellText).join(' | ').slice(0, 200), reason });

function addRows(
  rows: readonly Row[],
  reasonFor: (row: Row) => string | undefined,
  { bindings, builder }: Reading,
): void {
  const unusable = new Uint8Array(rows.length);
  for (let i = 0; i < rows.length; i++) {
    const reason = reasonFor(rows[i]);
    if (reason === undefined) continue;
    builder.reject(i, faultOf(rows[i], reason));
    unusable[i] = 1;
  }
  for (const [j, binding] of bindings.entries()) {
    const column = builder.columns[j];
    const [position, constant] = 'position' in binding ? [binding.position, ''] : [-1, binding.constant];
    for (let i = 0; i < rows.length; i++) {
      // Cells that may be out of place must not sway the column's format. The id helps to find the row.
      if (unusable[i] && binding.use !== 'id') column.add(null);
      else column.add(position < 0 ? constant : rows[i][position]);
    }
  }
}

/** `TableReader.read` for the formats that come row by row. */
export async function* readGrid(grid: Grid, reading: Reading): AsyncGenerator<void> {
  const { builder, file } = reading;
  const asHeader = repeatedHeaderCheck(grid);
  const isSubtotal = subtotalCheck(grid.sample);
  const types = reading.bindings.map((binding) => ('position' in binding ? grid.type : undefined));
  for await (const [rows, totals] of dataRows(grid)) {
    const reasonFor = (row: Row) =>
      totals.includes(row) || isSubtotal(row) ? TOTALS_ROW : (asHeader(row) ?? grid.misfit(row));
    for (let done = 0; done < rows.length;) {
      const run = rows.slice(done, done + builder.room);
      addRows(run, reasonFor, reading);
      builder.commit(run.length, { file, convention: grid.convention, types });
      done += run.length;
      if (builder.room === 0) yield;
    }
  }
}
