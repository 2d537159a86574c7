import type { Block } from '../table/types.ts';
import { accept, type Rule } from './acceptance.ts';
import { type Assessor, type Flag, flagsIn } from './assessor.ts';
import { type Cells, takeCells, valuesOf } from './cells.ts';
import { type Explanation, explanationOf } from './explanation.ts';
import { TRANSFORMS } from './transforms.ts';

export interface ScoredDriver {
  readonly id?: string;
  readonly score: number;
  /** A 90% interval, unless the model was fitted with evidence off. */
  readonly scoreLow?: number;
  readonly scoreHigh?: number;
  readonly observed: number;
  readonly peerMedian: number;
  readonly peerP90: number;
  readonly flags: readonly Flag[];
  readonly explanation?: Explanation;
}

export interface RejectedDriver {
  readonly id?: string;
  readonly rejected: { readonly column: string; readonly value: string; readonly reason: string };
}

export type DriverResult = ScoredDriver | RejectedDriver;

const KEPT = [50, 90];

/** One result for each row of a block that holds the model's columns, in the order of `requestsOf`, and then any id. */
export function driverResults(
  assessor: Assessor,
  rules: readonly Rule[],
  block: Block,
  explains: boolean,
): DriverResult[] {
  const columns = block.columns.slice(0, rules.length) as Cells[];
  const ids = block.columns[rules.length];
  const idAt = (row: number): string | undefined => (ids?.kind === 'id' && ids.textAt(row)) || undefined;
  const { accepted, rejections } = accept(rules, columns, block.rows, block.malformed);
  const cells = rejections.length === 0 ? columns : columns.map((column) => takeCells(column, accepted));
  const { standings, flags, interval } = assessor.assess(cells, KEPT);
  const design = explains ? assessor.encoder.design(cells) : undefined;
  const { invert } = TRANSFORMS[assessor.model.encoding.response.transform];

  const results = new Array<DriverResult>(block.rows);
  for (const { row, column, value, reason } of rejections)
    results[row] = { id: idAt(row), rejected: { column, value, reason } };
  for (let k = 0; k < accepted.length; k++) {
    results[accepted[k]] = {
      id: idAt(accepted[k]),
      score: standings.score[k],
      scoreLow: interval?.low[k],
      scoreHigh: interval?.high[k],
      observed: valuesOf(cells[0])[k],
      peerMedian: invert(standings.quantiles[0][k]),
      peerP90: invert(standings.quantiles[1][k]),
      flags: flagsIn(flags[k]),
      explanation: design && explanationOf(assessor, design, k),
    };
  }
  return results;
}
