import { type Acceptance, accept, type Rejection, type Rule } from '../model/encoding/acceptance.ts';
import { type Cells, valuesOf } from '../model/encoding/cells.ts';
import type { ByRole } from '../model/encoding/observations.ts';
import { rowsBut } from '../numeric/row-lists.ts';
import type { Block } from '../table/types.ts';

/** Some drivers over one period. */
export interface CardRows extends Pick<Block, 'rows' | 'malformed'> {
  /** The columns of each behaviour's model. The distance is the first covariate of every one. */
  readonly cells: readonly ByRole<Cells>[];
}

export const distancesIn = ({ cells }: Pick<CardRows, 'cells'>): Float64Array => valuesOf(cells[0].covariates[0]);

/** Each row is accepted, is rejected, or has too little driving. */
export interface Screening extends Acceptance {
  readonly tooLittle: readonly number[];
}

/** A driver is scored on every behaviour or on none. One who drove too little needs no peers, so none are checked. */
export function screen(rules: readonly ByRole<Rule>[], drivers: CardRows, minimumDistance = 0): Screening {
  const { rows, malformed, cells } = drivers;
  const distances = distancesIn(drivers);
  const faults = new Map<number, Rejection>();
  for (const [k, own] of rules.entries()) {
    for (const rejection of accept(own, cells[k], rows, malformed).rejections)
      if (!faults.has(rejection.row)) faults.set(rejection.row, rejection);
  }
  const tooLittle = shortRows(distances, minimumDistance).filter((row) => !malformed.has(row));
  for (const row of tooLittle) faults.delete(row);
  const rejections = [...faults.values()].sort((a, b) => a.row - b.row);
  return { accepted: rowsBut(rows, [...tooLittle, ...faults.keys()]), tooLittle, rejections };
}

function shortRows(distances: Float64Array, minimum: number): number[] {
  const rows: number[] = [];
  for (let row = 0; row < distances.length; row++)
    if (distances[row] === 0 || (distances[row] > 0 && distances[row] < minimum)) rows.push(row);
  return rows;
}
