import { type Cells, joinCells, lengthOf, takeCells, valuesOf } from '../model/cells.ts';
import type { TrainingBlock } from './training.ts';

export const AUDIT_ROWS = 50_000;
/** The most rows kept for any one reason but chance. */
export const ROWS_PER_REASON = 40;
export const BY_CHANCE = 0;

/** Rows gathered for the audit, each for a numbered reason. Their order and number depend on the rows alone. */
export class SamplePool {
  /** Each part has a block's columns, then its rows' keys, hashes and reasons. */
  private parts: Cells[][] = [];
  private waiting = 0;

  add({ cells, keys, hashes }: TrainingBlock, rows: readonly number[], reasons: readonly number[]): void {
    const asNumbers = (words: Int32Array): Cells => {
      const values = new Float64Array(rows.length);
      for (let k = 0; k < rows.length; k++)
        values[k] = (words[2 * rows[k]] >>> 0) * 2 ** 21 + (words[2 * rows[k] + 1] >>> 11);
      return { kind: 'number', values };
    };
    this.parts.push([
      ...cells.map((column) => takeCells(column, rows)),
      asNumbers(keys),
      asNumbers(hashes),
      { kind: 'number', values: Float64Array.from(reasons) },
    ]);
    this.waiting += rows.length;
    if (this.waiting > 2 * AUDIT_ROWS) this.trim();
  }

  cells(): Cells[] {
    this.trim();
    return this.parts[0].slice(0, -3);
  }

  private trim(): void {
    const joined = this.parts[0].map((_, k) => joinCells(this.parts.map((part) => part[k])));
    const [keys, hashes, reasons] = joined.slice(-3).map(valuesOf);
    const taken = new Map<number, number>();
    const order = Array.from({ length: lengthOf(joined[0]) }, (_, row) => row).sort(
      (a, b) => keys[a] - keys[b] || hashes[a] - hashes[b],
    );
    const wanted = order.filter((row) => {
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
