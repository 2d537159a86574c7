import { type Cells, joinCells, takeCells, valuesOf } from '../model/cells.ts';
import type { TrainingBlock } from './training.ts';

export const AUDIT_ROWS = 50_000;
/** The most rows kept for any one reason but chance. */
export const ROWS_PER_REASON = 40;
export const BY_CHANCE = 1;

/** Writes the reason to keep each row that it picks. The others stay 0. */
export type Picker = (block: TrainingBlock, reasons: Int32Array) => void;

/** More than a pool ever holds. */
const ROW_LIMIT = 2 ** 21;

/** Rows gathered for the audit, each for a numbered reason. Their order and number depend on the rows alone. */
export class SamplePool {
  /** Each part has a block's columns, then its rows' keys, hashes and reasons. */
  private parts: Cells[][] = [];
  private waiting = 0;

  /** Returns the number of rows picked. */
  add(block: TrainingBlock, picker: Picker): number {
    const reasons = new Int32Array(block.keys.length / 2);
    picker(block, reasons);
    const rows = nonZeroPlaces(reasons);
    const own = [
      asNumbers(block.keys, rows),
      asNumbers(block.hashes, rows),
      new Float64Array(rows.map((row) => reasons[row])),
    ];
    this.parts.push([
      ...block.cells.map((column) => takeCells(column, rows)),
      ...own.map((values): Cells => ({ kind: 'number', values })),
    ]);
    this.waiting += rows.length;
    if (this.waiting > 2 * AUDIT_ROWS) this.trim();
    return rows.length;
  }

  cells(): Cells[] {
    this.trim();
    return this.parts[0].slice(0, -3);
  }

  private trim(): void {
    const joined = this.parts[0].map((_, k) => joinCells(this.parts.map((part) => part[k])));
    const [keys, hashes, reasons] = joined.slice(-3).map(valuesOf);
    const taken = new Map<number, number>();
    const wanted = orderBy(keys, hashes).filter((row) => {
      if (reasons[row] === BY_CHANCE) return true;
      taken.set(reasons[row], (taken.get(reasons[row]) ?? 0) + 1);
      return (taken.get(reasons[row]) ?? 0) <= ROWS_PER_REASON;
    });
    let surplus = wanted.length - AUDIT_ROWS;
    const kept = wanted.filter((row) => reasons[row] !== BY_CHANCE || surplus-- <= 0);
    this.parts = [joined.map((column) => takeCells(column, kept))];
    this.waiting = 0;
  }
}

function nonZeroPlaces(values: Int32Array): Int32Array {
  const places: number[] = [];
  for (let i = 0; i < values.length; i++) if (values[i] !== 0) places.push(i);
  return new Int32Array(places);
}

/** The top 53 bits of some rows' two words. */
function asNumbers(words: Int32Array, rows: Int32Array): Float64Array {
  const values = new Float64Array(rows.length);
  for (let k = 0; k < rows.length; k++)
    values[k] = (words[2 * rows[k]] >>> 0) * 2 ** 21 + (words[2 * rows[k] + 1] >>> 11);
  return values;
}

/** A plain sort of each key's first word, with its row packed under it, leaves the slower sort little to do. */
function orderBy(keys: Float64Array, hashes: Float64Array): Int32Array {
  const packed = keys.map((key, row) => Math.floor(key / ROW_LIMIT) * ROW_LIMIT + row).sort();
  const rows = new Int32Array(packed.length).map((_, k) => packed[k] & (ROW_LIMIT - 1));
  return new Int32Array(Array.from(rows).sort((a, b) => keys[a] - keys[b] || hashes[a] - hashes[b]));
}
