import * as z from 'zod';
import { unitHash } from '../../numeric/hash.ts';
import { countUpTo, Ranked } from '../../numeric/order-statistics.ts';
import { dot, sum } from '../../numeric/vectors.ts';
import { fitQuantiles } from '../../quantile/fit-quantiles.ts';
import type { Design } from '../../quantile/whitening.ts';
import { type Cells, type LabelCells, labelsOf, lengthOf, takeCells, takeValues, valuesOf } from '../cells.ts';
import type { Encoder } from '../encoder.ts';
import { THIN_CATEGORY } from '../encoding.ts';
import { LEVELS } from '../levels.ts';
import { Ranker, type ScoreRule, type Standings } from '../ranking.ts';
import {
  calibrationOf,
  LevelCalibration,
  mergeScoreTallies,
  missOf,
  samplingError,
  tallyScores,
} from './calibration.ts';
import { Grouping, groupingOf, inFifths, mergeGroupTallies, tallyGroups } from './groups.ts';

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
  /** The same by fifths of each numeric covariate, which shows a shape that the formula lacks. */
  covariates: z.array(Grouping),
});
export type Validation = z.infer<typeof Validation>;

export interface Sample {
  /** In the order of `requestsOf`. */
  readonly cells: readonly Cells[];
  readonly weights?: Float64Array;
}

export interface Fold {
  readonly training: Int32Array;
  readonly heldOut: Int32Array;
}

export function takeSample({ cells, weights }: Sample, rows: ArrayLike<number>): Sample {
  return { cells: cells.map((column) => takeCells(column, rows)), weights: weights && takeValues(weights, rows) };
}

/** The sample's rows that checks look at: enough for a standard error of half a point, and few enough to cost little. */
export function checkedRows(rows: number, columns: number): Int32Array {
  const share = Math.max(10_000, 200 * columns) / rows;
  const picked = new Int32Array(rows);
  let count = 0;
  for (let row = 0; row < rows; row++) if (unitHash(row) < share) picked[count++] = row;
  return picked.subarray(0, count);
}

/** Every `count`-th row from the `fold`-th on is held out. */
function split(rows: Int32Array, fold: number, count: number): Fold {
  const heldOut = new Int32Array(Math.max(Math.ceil((rows.length - fold) / count), 0));
  const training = new Int32Array(rows.length - heldOut.length);
  for (let k = 0, held = 0; k < rows.length; k++) {
    if (k % count === fold) heldOut[held++] = rows[k];
    else training[k - held] = rows[k];
  }
  return { training, heldOut };
}

/** Drivers without real peers are flagged when scored, and would only add noise here. */
function withPeers({ training, heldOut }: Fold, { codes, keys }: LabelCells): Fold {
  const counts = new Int32Array(keys.length);
  for (let k = 0; k < training.length; k++) counts[codes[training[k]]]++;
  return { training, heldOut: heldOut.filter((row) => counts[codes[row]] >= THIN_CATEGORY / 2) };
}

/** Empty when there are too few rows to hold any out. */
function foldsOf({ cells }: Sample, { encoding, columns }: Encoder): Fold[] {
  const rows = checkedRows(lengthOf(cells[0]), columns);
  // Half of a large sample fits as well as all of it; a small one cannot spare so many.
  const count = rows.length > 1000 * columns ? 2 : 5;
  const categories = encoding.variables.flatMap(({ kind }, k) => (kind === 'category' ? [labelsOf(cells[k + 1])] : []));
  const folds = Array.from({ length: count }, (_, fold) => categories.reduce(withPeers, split(rows, fold, count)));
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

/** Held-out rows tie with a fitted quantile only on a mass point. */
const TIED_SHARE = 0.02;

interface Trial {
  readonly heldOut: Int32Array;
  readonly fitted: Design;
  readonly unseen: Design;
  readonly standings: Standings;
}

function hasTies({ standings: { below, upTo } }: Trial): boolean {
  let tied = 0;
  for (let i = 0; i < below.length; i++) tied += +(upTo[i] > below[i]);
  return tied > TIED_SHARE * below.length;
}

function trialsOf(folds: readonly Fold[], { sample, encoder, rule, planesOf }: ValidationInput): Trial[] {
  const designOf = (rows: Int32Array): Design => {
    const { cells, weights } = takeSample(sample, rows);
    return encoder.design(cells, weights);
  };
  const trials = folds.map(({ training, heldOut }, fold): Trial => {
    const unseen = designOf(heldOut);
    return { heldOut, fitted: designOf(training), unseen, standings: new Ranker(planesOf(fold), rule).rank(unseen) };
  });
  if (!trials.some(hasTies)) return trials;
  // An anchor sits on the very edge of a mass point, and a fold's edge is elsewhere: its anchors would differ too.
  return trials.map((trial) => ({
    ...trial,
    standings: new Ranker(fitQuantiles(trial.fitted, LEVELS).coefficients, rule).rank(trial.unseen),
  }));
}

/** The held-out pinball loss, at each level, of the training rows' plain quantiles. */
function baselineLosses(trials: readonly Trial[]): number[] {
  const losses = LEVELS.map(() => 0);
  let total = 0;
  for (const { fitted, unseen } of trials) {
    const response = new Ranked(fitted.y, fitted.weights);
    const constants = LEVELS.map((level) => response.minimiser(level));
    // Rows between the same two constants lose alike, so their weights and sums are enough.
    const [weights, sums] = [0, 1].map(() => new Float64Array(LEVELS.length + 1));
    const centre = constants[49];
    for (let i = 0; i < unseen.y.length; i++) {
      const [gap, weight] = [countUpTo(constants, unseen.y[i]), unseen.weights ? unseen.weights[i] : 1];
      weights[gap] += weight;
      sums[gap] += weight * (unseen.y[i] - centre);
    }
    LEVELS.forEach((level, k) => {
      for (let gap = 0; gap < weights.length; gap++)
        losses[k] += (gap > k ? level : level - 1) * (sums[gap] - weights[gap] * (constants[k] - centre));
    });
    total += sum(weights);
  }
  return losses.map((loss) => loss / total);
}

function groupingsOf(trials: readonly Trial[], splits: ValidationInput['groups']): Grouping[] {
  return splits.map(({ column, cells }) =>
    groupingOf(
      trials
        .map(({ heldOut, unseen, standings }) =>
          tallyGroups(column, takeCells(cells, heldOut), standings, unseen.weights),
        )
        .reduce(mergeGroupTallies),
    ),
  );
}

function rangesOf({ cells }: Sample, { encoding }: Encoder): ValidationInput['groups'] {
  const numeric = new Map(
    encoding.variables.flatMap(({ kind, column }, k) => (kind === 'number' ? [[column, cells[k + 1]] as const] : [])),
  );
  return Array.from(numeric, ([column, own]) => ({ column, cells: inFifths(valuesOf(own)) }));
}

export function validate(input: ValidationInput): Validation | undefined {
  const { sample, groups, encoder } = input;
  const folds = foldsOf(sample, encoder);
  if (folds.length === 0) return undefined;
  const trials = trialsOf(folds, input);
  const tally = trials.map(({ standings, unseen }) => tallyScores(standings, unseen.weights)).reduce(mergeScoreTallies);
  const baseline = baselineLosses(trials);
  const rows = sum(tally.scores);
  const effectiveRows = sample.weights
    ? effectiveCount(
        takeValues(
          sample.weights,
          folds.flatMap(({ heldOut }) => [...heldOut]),
        ),
      )
    : rows;
  const levels = calibrationOf(tally).map((level, k) => {
    // A fit passes through as many rows as it has columns, which pulls held-out coverage towards a half.
    const overfit = (Math.abs(level.tau - 0.5) * encoder.columns) / folds[0].training.length;
    const allowed = samplingError(level.tau, effectiveRows) + overfit;
    return { ...level, baselineLoss: baseline[k], samplingError: allowed, calibrated: missOf(level) <= allowed };
  });
  return {
    rows,
    folds: folds.length,
    levels,
    skill: sum(baseline) > 0 ? 1 - sum(levels.map((level) => level.pinballLoss)) / sum(baseline) : 0,
    crossingRate: tally.crossed / rows,
    miscalibration: 100 * Math.max(0, ...levels.map((level) => missOf(level) - level.samplingError)),
    groups: groupingsOf(trials, groups),
    covariates: groupingsOf(trials, rangesOf(sample, encoder)).filter((grouping) => grouping.groups.length > 1),
  };
}

/** Kish's: how many equally weighted rows would be as precise. */
const effectiveCount = (weights: Float64Array): number => sum(weights) ** 2 / dot(weights, weights);
