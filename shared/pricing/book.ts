import type { Cells } from '../model/encoding/cells.ts';

export const FOLDS = 10;

/** The column of a result that is priced on. */
export type Measure = 'habit' | 'score';

/** The policy table, joined to its scores. Each array has a value for each row, and NaN where the cell is unusable. */
export interface Book {
  /** 1 to 99, or 0 for none. */
  readonly scores: Uint8Array;
  /** The same number for the rows of one driver. */
  readonly drivers: Int32Array;
  /** Under `FOLDS`, and the same for the rows of one driver. */
  readonly folds: Uint8Array;
  /** The tariff's expected claims or, without a tariff, the exposure. */
  readonly tariff: Float64Array;
  readonly claims?: Float64Array;
  readonly amounts?: Float64Array;
  readonly premiums?: Float64Array;
  readonly groups: readonly { readonly column: string; readonly isProtected: boolean; readonly cells: Cells }[];
}

/** Whether a row's claims can be set against its tariff and its score. */
export const isTested = ({ scores, tariff, claims }: Book, row: number): boolean =>
  scores[row] > 0 && tariff[row] > 0 && claims !== undefined && claims[row] >= 0;
