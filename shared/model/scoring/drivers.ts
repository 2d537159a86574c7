import type { Block, IdColumn } from '../../table/types.ts';
import { accept, type Rule } from '../encoding/acceptance.ts';
import type { Cells } from '../encoding/cells.ts';
import type { EncodedRows } from '../encoding/encoder.ts';
import { type ByRole, observationsOf, takeObservations } from '../encoding/observations.ts';
import { type BatchScorer, type Flag, flagsIn, type ScoredBatch } from './batch-scorer.ts';
import { type Explanation, explanationOf } from './explanation.ts';

export interface ScoredDriver {
  readonly id?: string;
  readonly score: number;
  /** A 90% interval for the model's error alone, not for the driver's long-run percentile. None with evidence off. */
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

/** Some drivers' cells, as they were read. */
export interface DriverCells extends Pick<Block, 'rows' | 'malformed'> {
  readonly cells: ByRole<Cells>;
  readonly ids?: Pick<IdColumn, 'textAt'>;
}

/** One result for each row, scored or rejected. */
export function driverResults(
  batchScorer: BatchScorer,
  rules: ByRole<Rule>,
  block: DriverCells,
  explains: boolean,
): DriverResult[] {
  const idAt = (row: number): string | undefined => block.ids?.textAt(row) || undefined;
  const { accepted, rejections } = accept(rules, block.cells, block.rows, block.malformed);
  const all = observationsOf(block.cells);
  const usable = rejections.length === 0 ? all : takeObservations(all, accepted);
  const scoredRows = { batchScorer, batch: batchScorer.score(usable, KEPT), observed: usable.response };
  const design = explains ? batchScorer.encoder.design(usable) : undefined;

  const results = new Array<DriverResult>(block.rows);
  for (const { row, column, value, reason } of rejections)
    results[row] = { id: idAt(row), rejected: { column, value, reason } };
  for (let k = 0; k < accepted.length; k++)
    results[accepted[k]] = scoredDriver(scoredRows, k, idAt(accepted[k]), design);
  return results;
}

export interface ScoredRows {
  readonly batchScorer: BatchScorer;
  readonly batch: ScoredBatch;
  readonly observed: Float64Array;
}

/** Row `k` of some scoredRows rows. Given their design, it is explained too. */
export function scoredDriver(
  { batchScorer, batch, observed }: ScoredRows,
  k: number,
  id?: string,
  design?: EncodedRows,
): ScoredDriver {
  const { standings, flags, interval } = batch;
  return {
    id,
    score: standings.score[k],
    scoreLow: interval?.low[k],
    scoreHigh: interval?.high[k],
    observed: observed[k],
    peerMedian: standings.quantiles[0][k],
    peerP90: standings.quantiles[1][k],
    flags: flagsIn(flags[k]),
    explanation: design && explanationOf(batchScorer, design, k),
  };
}
