import { takeValues } from '../numeric/row-lists.ts';
import type { Shape } from './raw-block.ts';
import type { Utf8Texts } from './types.ts';
import { textAt } from './utf8-texts.ts';

/** A number whose format in a workbook gives it a unit. */
export interface Measure {
  readonly value: number;
  readonly shape: typeof Shape.Percent | typeof Shape.Duration;
}

/** A cell from any kind of file. Bytes are UTF-8. */
export type Cell = string | number | bigint | boolean | Date | Uint8Array | Measure | null | undefined;

/** Cells as places in a dictionary. Runs that share a dictionary hold the same object. */
export interface CodedCells {
  readonly codes: Int32Array;
  readonly dictionary: Float64Array | readonly Cell[] | Utf8Texts;
}

/** A run of cells. Among numbers, NaN is a blank. */
export type DecodedCells = Float64Array | readonly Cell[] | Utf8Texts | CodedCells;

export function cellCount(cells: DecodedCells): number {
  if ('codes' in cells) return cells.codes.length;
  return 'offsets' in cells ? cells.offsets.length - 1 : cells.length;
}

export function cellAt(cells: DecodedCells, row: number): Cell {
  if ('codes' in cells) return cellAt(cells.dictionary, cells.codes[row]);
  return 'offsets' in cells ? textAt(cells, row) : cells[row];
}

export function sliceDecoded(cells: DecodedCells, start: number, end: number): DecodedCells {
  if ('codes' in cells) return { codes: cells.codes.subarray(start, end), dictionary: cells.dictionary };
  if ('offsets' in cells) return { bytes: cells.bytes, offsets: cells.offsets.subarray(start, end + 1) };
  return cells instanceof Float64Array ? cells.subarray(start, end) : cells.slice(start, end);
}

/** The cells as numbers, where they are or their dictionary is. */
export function numbersIn(cells: DecodedCells): Float64Array | undefined {
  if (!('codes' in cells)) return cells instanceof Float64Array ? cells : undefined;
  return cells.dictionary instanceof Float64Array ? takeValues(cells.dictionary, cells.codes) : undefined;
}
