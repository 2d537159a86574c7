import { type Observations, takeObservations } from '../../model/encoding/observations.ts';
import type { Model } from '../../model/model.ts';
import type { Standings } from '../../model/scoring/standings.ts';
import { unitHash } from '../../numeric/hash.ts';
import { rowsWhere } from '../../numeric/row-lists.ts';
import { addLists } from '../calibration.ts';
import { type ColumnSample, type DriftedColumn, driftedColumns, sampleColumns } from './column-drift.ts';
import { type RankCounts, type ScoreDrift, scoreDriftOf, sharesOf, tallyRanks } from './score-drift.ts';

/** How a batch differs from training. Wrong scores raise the alarm, and so does a lost column. Other columns only say where to look. */
export interface Drift {
  readonly alarm: boolean;
  readonly columns: readonly DriftedColumn[];
  readonly scores: ScoreDrift;
}

export interface DriftTally {
  readonly ranks: readonly RankCounts[];
  readonly columns: ColumnSample;
}

/** About how many of a batch's rows have their ranks counted, and how many have their values kept. */
const [COUNTED_ROWS, SAMPLED_ROWS] = [50_000, 5000];

/** For some scored rows of a batch of `batchRows`. */
export function tallyDrift(model: Model, rows: Observations, standings: Standings, batchRows: number): DriftTally {
  const counted = rowsWhere(rows.response.length, (row) => unitHash(row) < COUNTED_ROWS / batchRows);
  const sampled = counted.filter((row) => unitHash(row) < SAMPLED_ROWS / batchRows);
  const columns = sampleColumns(takeObservations(rows, sampled));
  return { ranks: tallyRanks(model, rows, standings, counted), columns };
}

export const mergeDriftTallies = (a: DriftTally, b: DriftTally): DriftTally => ({
  ranks: a.ranks.map((counts, k) => addLists(counts, b.ranks[k])),
  columns: a.columns.map((values, k) => values.concat(b.columns[k])),
});

/** `limit` is in points on the arcsine scale, beyond chance. Nothing can be said of a batch with no scored row. */
export function driftOf(model: Model, tally: DriftTally | undefined, limit: number): Drift | undefined {
  if (!tally || sharesOf(tally.ranks[0]).rows === 0) return undefined;
  const columns = driftedColumns(model, tally.columns, limit);
  const covariates = columns.filter(({ column }) => column !== model.encoding.response.column);
  const mixChange = Math.max(0, ...covariates.map(({ distance }) => distance));
  const scores = scoreDriftOf(model, tally.ranks, mixChange, limit);
  // Scores stay evenly spread, though each is wrong, when a covariate is lost to its average or a rare event to 0.
  return { alarm: scores.drifted || columns.some(({ kind }) => kind === 'lost'), columns, scores };
}
