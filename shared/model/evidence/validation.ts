import { z } from 'zod';
import { unitHash } from '../../numeric/hash.ts';
import { Ranked } from '../../numeric/order-statistics.ts';
import { sum } from '../../numeric/vectors.ts';
import { fitQuantiles } from '../../quantile/fit-quantiles.ts';
import { type Cells, labelsOf, lengthOf, takeCells, takeValues } from '../cells.ts';
import type { Encoder } from '../encoder.ts';
import { THIN_CATEGORY } from '../encoding.ts';
import { LEVELS } from '../levels.ts';
import { Ranker, type ScoreRule } from '../ranking.ts';
import {
  calibrationOf,
  LevelCalibration,
  mergeScoreTallies,
  missOf,
  samplingError,
  tallyScores,
} from './calibration.ts';
import { Grouping, groupingOf, mergeGroupTallies, tallyGroups } from './groups.ts';

/** How the method does on rows that the fit did not see. */
export const Validation = z.object({
  rows: z.int(),
  folds: z.int(),
  levels: z.array(
    LevelCalibration.extend({ baselineLoss: z.number(), samplingError: z.number(), calibrated: z.boolean() }),
  ),
  /** The share of the no-covariate baseline's pinball loss that the model removes, over all levels. */
  skill: z.number(),
  /** The share of rows whose planes cross, before sorting. */
  crossingRate: z.number(),
  /** The largest miss beyond sampling error, in percentage points. */
  miscalibration: z.number(),
  groups: z.array(Grouping),
});
export type Validation = z.infer<typeof Validation>;

export interface Sample {
  /** In the order of `requestsOf`. */
  readonly cells: readonly Cells[];
  readonly weights?: Float64Array;
}

export interface Fold {
  readonly training: readonly number[];
  readonly heldOut: readonly number[];
}

export function takeSample({ cells, weights }: Sample, rows: ArrayLike<number>): Sample {
  return { cells: cells.map((column) => takeCells(column, rows)), weights: weights && takeValues(weights, rows) };
}

/** The sample's rows that checks look at: enough to see half a point, and few enough to cost little. */
export function checkedRows(rows: number, columns: number): number[] {
  const share = Math.max(20_000, 200 * columns) / rows;
  const picked: number[] = [];
  for (let row = 0; row < rows; row++) if (unitHash(row) < share) picked.push(row);
  return picked;
}

/** Empty when there are too few rows to hold any out. */
export function foldsOf({ cells }: Sample, { encoding, columns }: Encoder): Fold[] {
  const rows = checkedRows(lengthOf(cells[0]), columns);
  // Half of a large sample fits as well as all of it; a small one cannot spare so many.
  const count = rows.length > 1000 * columns ? 2 : 5;
  const categories = encoding.variables.flatMap(({ kind }, k) => (kind === 'category' ? [labelsOf(cells[k + 1])] : []));
  const folds = Array.from({ length: count }, (_, fold): Fold => {
    const training = rows.filter((_, k) => k % count !== fold);
    const seen = categories.map(({ codes, keys }) => {
      const counts = new Int32Array(keys.length);
      for (const row of training) counts[codes[row]]++;
      return counts;
    });
    // Drivers without real peers are flagged when scored, and would only add noise here.
    const hasPeers = (row: number): boolean =>
      categories.every(({ codes }, k) => seen[k][codes[row]] >= THIN_CATEGORY / 2);
    return { training, heldOut: rows.filter((row, k) => k % count === fold && hasPeers(row)) };
  });
  return folds.every(({ training, heldOut }) => training.length > 2 * columns && heldOut.length > 0) ? folds : [];
}

/** For each fold, the exact coefficients at each percentile. */
export function fitFolds(sample: Sample, encoder: Encoder, percentiles: readonly number[]): Float64Array[][] {
  return foldsOf(sample, encoder).map(({ training }) => {
    const { cells, weights } = takeSample(sample, training);
    return fitQuantiles(
      encoder.design(cells, weights),
      percentiles.map((percentile) => percentile / 100),
    ).coefficients;
  });
}

export interface ValidationInput {
  readonly sample: Sample;
  readonly groups: readonly { readonly column: string; readonly cells: Cells }[];
  readonly encoder: Encoder;
  readonly rule: ScoreRule;
  /** A fold's 99 planes. */
  readonly planesOf: (fold: number) => Float64Array[];
}

export function validate({ sample, groups, encoder, rule, planesOf }: ValidationInput): Validation | undefined {
  const folds = foldsOf(sample, encoder);
  if (folds.length === 0) return undefined;
  const designOf = (rows: readonly number[]) => {
    const { cells, weights } = takeSample(sample, rows);
    return encoder.design(cells, weights);
  };
  const parts = folds.map(({ training, heldOut }, fold) => {
    const [fitted, design] = [designOf(training), designOf(heldOut)];
    const standings = new Ranker(planesOf(fold), rule).rank(design);
    const response = new Ranked(fitted.y, fitted.weights);
    const constants = new Ranker(
      LEVELS.map((level) => [response.minimiser(level)]),
      rule,
    );
    return {
      model: tallyScores(standings, design.weights),
      baseline: tallyScores(
        constants.rank({ ...design, x: new Float64Array(heldOut.length).fill(1), columns: 1 }),
        design.weights,
      ),
      groups: groups.map(({ column, cells }) =>
        tallyGroups(column, takeCells(cells, heldOut), standings, design.weights),
      ),
    };
  });
  const tally = parts.map(({ model }) => model).reduce(mergeScoreTallies);
  const baseline = calibrationOf(parts.map((part) => part.baseline).reduce(mergeScoreTallies));
  const rows = sum(tally.scores);
  const effectiveRows = effectiveCount(
    sample.weights,
    folds.flatMap(({ heldOut }) => heldOut),
  );
  const levels = calibrationOf(tally).map((level, k) => {
    // A fit passes through as many rows as it has columns, which pulls held-out coverage towards a half.
    const overfit = (Math.abs(level.tau - 0.5) * encoder.columns) / folds[0].training.length;
    const allowed = samplingError(level.tau, effectiveRows) + overfit;
    return {
      ...level,
      baselineLoss: baseline[k].pinballLoss,
      samplingError: allowed,
      calibrated: missOf(level) <= allowed,
    };
  });
  return {
    rows,
    folds: folds.length,
    levels,
    skill: 1 - sum(levels.map((level) => level.pinballLoss)) / (sum(levels.map((level) => level.baselineLoss)) || 1),
    crossingRate: tally.crossed / rows,
    miscalibration: 100 * Math.max(0, ...levels.map((level) => missOf(level) - level.samplingError)),
    groups: groups.map((_, k) => groupingOf(parts.map((part) => part.groups[k]).reduce(mergeGroupTallies))),
  };
}

/** Kish's: how many equally weighted rows would be as precise. */
function effectiveCount(weights: Float64Array | undefined, rows: readonly number[]): number {
  if (!weights) return rows.length;
  const own = takeValues(weights, rows);
  return sum(own) ** 2 / sum(own.map((weight) => weight * weight));
}
