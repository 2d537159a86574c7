import { LEVELS } from '../config/levels.ts';
import { type Cells, type LabelCells, labelsOf, takeCells, takeValues, valuesOf } from '../model/encoding/cells.ts';
import type { Encoder } from '../model/encoding/encoder.ts';
import { THIN_CATEGORY } from '../model/encoding/encoding.ts';
import { type Observations, takeObservations } from '../model/encoding/observations.ts';
import { QuantileRanker, type ScoreRule, type Standings } from '../model/scoring/quantile-ranker.ts';
import type { Grouping, Validation } from '../model/stored-evidence.ts';
import { unitHash } from '../numeric/hash.ts';
import { countUpTo, Ranked } from '../numeric/order-statistics.ts';
import { dot, sum } from '../numeric/vectors.ts';
import { fitQuantiles } from '../quantile/fit-quantiles.ts';
import type { Design } from '../quantile/whitening.ts';
import { calibrationOf, mergeScoreTallies, missOf, samplingError, tallyScores } from './calibration.ts';
import { groupingOf, inFifths, mergeGroupTallies, tallyGroups } from './groups.ts';

export interface Fold {
  readonly training: Int32Array;
  readonly heldOut: Int32Array;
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
function foldsOf({ response, covariates }: Observations, { encoding, columns }: Encoder): Fold[] {
  const rows = checkedRows(response.length, columns);
  // Half of a large sample fits as well as all of it; a small one cannot spare so many.
  const count = rows.length > 1000 * columns ? 2 : 5;
  const categories = encoding.variables.flatMap(({ kind }, k) =>
    kind === 'category' ? [labelsOf(covariates[k])] : [],
  );
  const folds = Array.from({ length: count }, (_, fold) => categories.reduce(withPeers, split(rows, fold, count)));
  return folds.every(({ training, heldOut }) => training.length > 2 * columns && heldOut.length > 0) ? folds : [];
}

/** For each fold, the exact coefficients at each percentile. */
export function fitFolds(sample: Observations, encoder: Encoder, percentiles: readonly number[]): Float64Array[][] {
  return foldsOf(sample, encoder).map(({ training }) => {
    return fitQuantiles(
      encoder.design(takeObservations(sample, training)),
      percentiles.map((percentile) => percentile / 100),
    ).coefficients;
  });
}

export interface ValidationInput {
  readonly sample: Observations;
  readonly groups: readonly { readonly column: string; readonly cells: Cells }[];
  readonly encoder: Encoder;
  readonly rule: ScoreRule;
  /** A fold's 99 planes. */
  readonly planesOf: (fold: number) => Float64Array[];
}

/** Held-out rows tie with a fitted quantile only on a mass point. */
const TIED_SHARE = 0.02;

interface HeldOutFold {
  readonly heldOut: Int32Array;
  readonly fitted: Design;
  readonly unseen: Design;
  readonly standings: Standings;
}

function hasTies({ standings: { below, upTo } }: HeldOutFold): boolean {
  let tied = 0;
  for (let i = 0; i < below.length; i++) tied += +(upTo[i] > below[i]);
  return tied > TIED_SHARE * below.length;
}

function scoreFolds(folds: readonly Fold[], { sample, encoder, rule, planesOf }: ValidationInput): HeldOutFold[] {
  const designOf = (rows: Int32Array): Design => encoder.design(takeObservations(sample, rows));
  const scoredFolds = folds.map(({ training, heldOut }, fold): HeldOutFold => {
    const unseen = designOf(heldOut);
    return {
      heldOut,
      fitted: designOf(training),
      unseen,
      standings: new QuantileRanker(planesOf(fold), rule).rank(unseen),
    };
  });
  if (!scoredFolds.some(hasTies)) return scoredFolds;
  // An anchor sits on the very edge of a mass point, and a fold's edge is elsewhere: its anchors would differ too.
  return scoredFolds.map((scoredFold) => ({
    ...scoredFold,
    standings: new QuantileRanker(fitQuantiles(scoredFold.fitted, LEVELS).coefficients, rule).rank(scoredFold.unseen),
  }));
}

/** The held-out pinball loss, at each level, of the training rows' plain quantiles. */
function baselineLosses(scoredFolds: readonly HeldOutFold[]): number[] {
  const losses = LEVELS.map(() => 0);
  let total = 0;
  for (const { fitted, unseen } of scoredFolds) {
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

function groupingsOf(scoredFolds: readonly HeldOutFold[], splits: ValidationInput['groups']): Grouping[] {
  return splits.map(({ column, cells }) =>
    groupingOf(
      scoredFolds
        .map(({ heldOut, unseen, standings }) =>
          tallyGroups(column, takeCells(cells, heldOut), standings, unseen.weights),
        )
        .reduce(mergeGroupTallies),
    ),
  );
}

function rangesOf({ covariates }: Observations, { encoding }: Encoder): ValidationInput['groups'] {
  const numeric = new Map(
    encoding.variables.flatMap(({ kind, column }, k) => (kind === 'number' ? [[column, covariates[k]] as const] : [])),
  );
  return Array.from(numeric, ([column, own]) => ({ column, cells: inFifths(valuesOf(own)) }));
}

export function validate(input: ValidationInput): Validation | undefined {
  const { sample, groups, encoder } = input;
  const folds = foldsOf(sample, encoder);
  if (folds.length === 0) return undefined;
  const scoredFolds = scoreFolds(folds, input);
  const tally = scoredFolds
    .map(({ standings, unseen }) => tallyScores(standings, unseen.weights))
    .reduce(mergeScoreTallies);
  const baseline = baselineLosses(scoredFolds);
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
    groups: groupingsOf(scoredFolds, groups),
    covariates: groupingsOf(scoredFolds, rangesOf(sample, encoder)).filter((grouping) => grouping.groups.length > 1),
  };
}

/** Kish's: how many equally weighted rows would be as precise. */
const effectiveCount = (weights: Float64Array): number => sum(weights) ** 2 / dot(weights, weights);
