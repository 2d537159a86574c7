import { type Cell, cellText } from './column-builders.ts';
import { nameKey } from './names.ts';
import type { Custom } from './raw-block.ts';
import type { Reading } from './source.ts';
import { writtenNumber } from './spellings.ts';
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

export const isBlank = (cell: Cell): boolean => (typeof cell === 'string' ? cell.trim() === '' : cell == null);
export const isEmptyRow = (row: Row): boolean => row.every(isBlank);
export const isBetterHeader = (a: HeaderRow, b?: HeaderRow): boolean =>
  !b || a.matches > b.matches || (a.matches === b.matches && a.words > b.words);

/** The first row that names the most wanted columns or, among equals, has the most names. */
export function findHeader(rows: readonly Row[], wanted: ReadonlySet<string>): HeaderRow | undefined {
  let best: HeaderRow | undefined;
  for (const [index, row] of rows.slice(0, HEADER_ROWS).entries()) {
    if (isEmptyRow(row)) continue;
    const names = row.map(cellText);
    const matches = new Set(names.map(nameKey).filter((key) => wanted.has(key))).size;
    const words = names.filter((name) => /\p{L}/u.test(name) && !/[;\t|]/.test(name) && !writtenNumber(name)).length;
    const candidate = { index, names, matches, words };
    if (isBetterHeader(candidate, best)) best = candidate;
    // A title has one cell, and could be a column's name; two names make a header.
    if (matches === wanted.size && matches > 1) break;
  }
  return best;
}

const TOTAL =
  /^((grand |sub-?)?totals?( general| général)?|totale|totaal|sum|summe|gesamt|gesamtergebnis|average|mean):?$/;
const FOOTER_ROWS = 5;
const TAIL_ROWS = 50;

/** The rows at the very end that start with a word such as Total, used nowhere near, and go on in numbers alone. */
function totalsAmong(tail: readonly Row[]): Row[] {
  const firstWord = (row: Row): string => nameKey(cellText(row.find((cell) => !isBlank(cell))));
  return tail.slice(-FOOTER_ROWS).filter((row) => {
    const word = firstWord(row);
    if (!TOTAL.test(word) || tail.some((other) => other !== row && firstWord(other) === word)) return false;
    return row.filter((cell) => /\p{L}/u.test(cellText(cell)) && !writtenNumber(cellText(cell))).length === 1;
  });
}

export interface Grid {
  /** The rows below the header. */
  readonly batches: AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;
  readonly endsFile: boolean;
  readonly custom: Custom;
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

const faultOf = (row: Row, reason: string): Fault => ({ value: row.map(cellText).join(' | ').slice(0, 200), reason });

function addRows(rows: readonly Row[], totals: readonly Row[], grid: Grid, { bindings, builder }: Reading): void {
  const unusable = new Uint8Array(rows.length);
  for (let i = 0; i < rows.length; i++) {
    const reason = totals.length > 0 && totals.includes(rows[i]) ? 'a totals row' : grid.misfit(rows[i]);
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

/** `Table.read` for the formats that come row by row. */
export async function* readGrid(grid: Grid, reading: Reading): AsyncGenerator<void> {
  const { builder, file } = reading;
  for await (const [rows, totals] of dataRows(grid)) {
    for (let done = 0; done < rows.length; ) {
      const run = rows.slice(done, done + builder.room);
      addRows(run, totals, grid, reading);
      builder.commit(run.length, { file, custom: grid.custom });
      done += run.length;
      if (builder.room === 0) yield;
    }
  }
}
