import { LEVELS } from '../config/levels.ts';
import { type Cells, takeCells, valuesOf } from '../model/encoding/cells.ts';
import type { EncodedRows, Encoder } from '../model/encoding/encoder.ts';
import { type Observations, takeObservations } from '../model/encoding/observations.ts';
import { pileUpsOf } from '../model/fitting/pile-ups.ts';
import { QuantileRanker, type ScoreRule } from '../model/scoring/quantile-ranker.ts';
import type { Standings } from '../model/scoring/standings.ts';
import type { Grouping, Validation } from '../model/stored-evidence.ts';
import { takeValues } from '../numeric/row-lists.ts';
import { dot, sum } from '../numeric/vectors.ts';
import { fitQuantiles } from '../quantile/fit-quantiles.ts';
import { calibrationOf, mergeScoreTallies, missOf, samplingError, tallyScores } from './calibration.ts';
import { type Fold, foldsOf } from './folds.ts';
import { groupingOf, mergeGroupTallies, tallyGroups } from './groups.ts';
import { baselineLosses, stagedLosses } from './losses.ts';
import { rangesOf } from './ranges.ts';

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
  readonly fitted: Pick<EncodedRows, 'y' | 'weights'>;
  readonly unseen: EncodedRows;
  readonly ranker: QuantileRanker;
  readonly standings: Standings;
}

function hasTies({ standings: { below, upTo } }: HeldOutFold): boolean {
  let tied = 0;
  for (let i = 0; i < below.length; i++) tied += +(upTo[i] > below[i]);
  return tied > TIED_SHARE * below.length;
}

function scoreFolds(folds: readonly Fold[], { sample, encoder, rule, planesOf }: ValidationInput): HeldOutFold[] {
  const designOf = (rows: Int32Array): EncodedRows => encoder.design(takeObservations(sample, rows));
  function scoredBy(planes: readonly Float64Array[], fold: Omit<HeldOutFold, 'ranker' | 'standings'>): HeldOutFold {
    const ranker = new QuantileRanker(planes, rule);
    return { ...fold, ranker, standings: ranker.rank(fold.unseen) };
  }
  const scored = folds.map(({ training, heldOut }, fold) => {
    // A wide design for each fold would fill the memory, so only the responses are kept.
    const { y, weights } = designOf(training);
    return scoredBy(planesOf(fold), { heldOut, fitted: { y, weights }, unseen: designOf(heldOut) });
  });
  if (encoder.encoding.stage || !scored.some(hasTies)) return scored;
  // An anchor sits on the very edge of a mass point, and a fold's edge is elsewhere: its anchors would differ too.
  return scored.map((fold, k) => scoredBy(fitQuantiles(designOf(folds[k].training), LEVELS).coefficients, fold));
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

/** The scores over the range of each numeric covariate, with those of the drivers who tie beside them. */
function covariateGroupings(
  scoredFolds: readonly HeldOutFold[],
  { sample, encoder }: ValidationInput,
  tie?: number,
): Grouping[] {
  const numeric = new Map(
    encoder.encoding.variables.flatMap(({ kind, column }, k) =>
      kind === 'number' ? [[column, sample.covariates[k]] as const] : [],
    ),
  );
  return Array.from(numeric, ([column, values]): Grouping => {
    const { cells, isDiscrete } = rangesOf(valuesOf(values));
    const ofTied = { ...cells, codes: cells.codes.map((code, row) => (sample.response[row] === tie ? code : -1)) };
    const [all, tied] = groupingsOf(
      scoredFolds,
      [cells, ...(tie === undefined ? [] : [ofTied])].map((own) => ({ column, cells: own })),
    );
    const groups = all.groups.map((group) => {
      const own = tied?.groups.find(({ label }) => label === group.label);
      return { ...group, tied: own && { rows: own.rows, meanScore: own.meanScore } };
    });
    return { column, isDiscrete, groups };
  }).filter(({ groups }) => groups.length > 1);
}

export function validate(input: ValidationInput): Validation | undefined {
  const { sample, groups, encoder } = input;
  const folds = foldsOf(sample, encoder);
  if (folds.length === 0) return undefined;
  const scoredFolds = scoreFolds(folds, input);
  const tally = scoredFolds
    .map(({ standings, unseen }) => tallyScores(standings, unseen.weights))
    .reduce(mergeScoreTallies);
  const { losses, baseline } = encoder.encoding.stage
    ? stagedLosses(scoredFolds)
    : { losses: tally.pinball.map((loss) => loss / sum(tally.below)), baseline: baselineLosses(scoredFolds) };
  const { floor, cap } = pileUpsOf(sample);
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
    return {
      ...level,
      pinballLoss: losses[k],
      baselineLoss: baseline[k],
      samplingError: allowed,
      calibrated: missOf(level) <= allowed,
    };
  });
  return {
    rows,
    folds: folds.length,
    levels,
    skill: sum(baseline) > 0 ? 1 - sum(losses) / sum(baseline) : 0,
    crossingRate: tally.crossed / rows,
    miscalibration: 100 * Math.max(0, ...levels.map((level) => missOf(level) - level.samplingError)),
    groups: groupingsOf(scoredFolds, groups),
    covariates: covariateGroupings(scoredFolds, input, floor ?? cap),
    tie: floor ?? cap,
  };
}

/** Kish's: how many equally weighted rows would be as precise. */
const effectiveCount = (weights: Float64Array): number => sum(weights) ** 2 / dot(weights, weights);
