import type { Design } from '../quantile/whitening.ts';
import type { Block } from '../table/types.ts';
import { accept, type Rule } from './acceptance.ts';
import { type Assessment, type Assessor, type Flag, flagsIn } from './assessor.ts';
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

/** The percentiles of `peerMedian` and `peerP90`. */
export const KEPT = [50, 90];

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
  const assessment = assessor.assess(cells, KEPT);
  const assessed = { assessor, assessment, observed: valuesOf(cells[0]) };
  const design = explains ? assessor.encoder.design(cells) : undefined;

  const results = new Array<DriverResult>(block.rows);
  for (const { row, column, value, reason } of rejections)
    results[row] = { id: idAt(row), rejected: { column, value, reason } };
  for (let k = 0; k < accepted.length; k++) results[accepted[k]] = scoredDriver(assessed, k, idAt(accepted[k]), design);
  return results;
}

export interface Assessed {
  readonly assessor: Assessor;
  readonly assessment: Assessment;
  readonly observed: Float64Array;
}

/** Row `k` of some assessed rows. Given their design, it is explained too. */
export function scoredDriver(
  { assessor, assessment, observed }: Assessed,
  k: number,
  id?: string,
  design?: Design,
): ScoredDriver {
  const { standings, flags, interval } = assessment;
  const { invert } = TRANSFORMS[assessor.model.encoding.response.transform];
  return {
    id,
    score: standings.score[k],
    scoreLow: interval?.low[k],
    scoreHigh: interval?.high[k],
    observed: observed[k],
    peerMedian: invert(standings.quantiles[0][k]),
    peerP90: invert(standings.quantiles[1][k]),
    flags: flagsIn(flags[k]),
    explanation: design && explanationOf(assessor, design, k),
  };
}
