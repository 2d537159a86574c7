import type { Model } from '../../model/model.ts';
import type { LevelCalibration } from '../../model/stored-evidence.ts';
import { missOf } from '../calibration.ts';
import { type ColumnDrift, columnDrifts, type Difference, type DriftTally } from './column-drift.ts';
import { largestGap, SIGNIFICANT, separation } from './two-sample.ts';

export { type DriftTally, tallyDrift } from './column-drift.ts';

export interface DriftedColumn {
  readonly column: string;
  /** `units` where a common change of units explains the drift. */
  readonly kind: 'units' | 'mix';
  /** The largest gap between the two distributions, in percentage points. */
  readonly distance: number;
  readonly message: string;
}

export interface Drift {
  /** Units changed, or the scores are far from training's. */
  readonly alarm: boolean;
  readonly columns: readonly DriftedColumn[];
  readonly scores: { readonly distance: number; readonly drifted: boolean };
}

/** Under this factor, a different mix of drivers can pass for a change of units. */
const SMALL_FACTOR = 4;
/** At this many standard errors a column cannot be taken as unchanged, though it raises no alarm. */
const SUSPICIOUS = 2.5;
/** A response has gone silent when its share of values other than 0 falls to this part of training's. */
const SILENCE = 0.1;

const isNotable = (difference: Difference | undefined, least: number, bar = SIGNIFICANT): boolean =>
  !!difference && difference.distance > least && difference.separation > bar;

const hasMoved = ({ values, zeros }: ColumnDrift, least: number): boolean =>
  isNotable(values, least) || isNotable(zeros, least);

const isSuspect = ({ values, zeros }: ColumnDrift, least: number): boolean =>
  isNotable(values, least / 2, SUSPICIOUS) || isNotable(zeros, least / 2, SUSPICIOUS);

/** A limit of 100 points turns every check off. */
const isOn = (least: number): boolean => least < 1;

const looksConverted = ({ change, isSlice, values }: ColumnDrift, least: number): boolean =>
  isOn(least) && !!change && !isSlice && isNotable(values, least / 2);

/** Scores hardly show what happens to the few rows of a mostly-zero response that are not 0, so look at those. */
function hasBrokenResponse([{ values, zeros }, ...covariates]: readonly ColumnDrift[], least: number): boolean {
  const isSilent = !!zeros && isNotable(zeros, 0) && 1 - zeros.share < SILENCE * (1 - zeros.knownShare);
  const hasMovedAlone = isNotable(values, 2 * least) && !covariates.some((drift) => isSuspect(drift, least));
  return (isSilent && isOn(least)) || hasMovedAlone;
}

/** `leastPoints` is the smallest gap that counts, however significant. */
export function driftOf(
  model: Model,
  tally: DriftTally,
  calibration: readonly LevelCalibration[],
  rows: number,
  leastPoints: number,
): Drift {
  if (calibration.length === 0) return { alarm: false, columns: [], scores: { distance: 0, drifted: false } };
  const least = leastPoints / 100;
  const drifts = columnDrifts(model, tally);
  const [response, ...covariates] = drifts;
  const mix = covariates.filter((drift) => hasMoved(drift, least) && !looksConverted(drift, least));
  const { distance, drifted: isFar } = scoreDrift(model, calibration, rows, mix, least);
  const isBroken = hasBrokenResponse(drifts, least);
  const drifted = isFar || isBroken;

  const converted = convertedColumns(drifts, mix.length > 0, drifted, least);
  const columns = drifts
    .filter((drift) => converted.includes(drift) || hasMoved(drift, least) || (isBroken && drift === response))
    .map((drift) => described(drift, converted.includes(drift)));
  return {
    alarm: drifted || converted.length > 0,
    // A column that the formula uses twice is reported once.
    columns: [...new Map(columns.map((entry) => [entry.column, entry])).values()],
    scores: { distance: 100 * distance, drifted },
  };
}

/** `mix` holds the covariates that have moved with no change of units. */
function scoreDrift(
  { reference, coefficients, training }: Model,
  calibration: readonly LevelCalibration[],
  rows: number,
  mix: readonly ColumnDrift[],
  least: number,
): Drift['scores'] {
  // With ties, a new mix changes the scores' distribution though they stay calibrated, so then only a miss counts.
  const missed = calibration.map((level, k) => {
    const known = { tau: level.tau, coverage: reference.coverage[k], strictCoverage: reference.strictCoverage[k] };
    return level.tau + Math.sign(level.coverage - level.tau) * Math.max(missOf(level) - missOf(known), 0);
  });
  const pairs =
    mix.length > 0
      ? [[missed, calibration.map(({ tau }) => tau)]]
      : (['coverage', 'strictCoverage'] as const).map((key) => [
          calibration.map((level) => level[key]),
          reference[key],
        ]);
  // The model's own error averages out over drivers like training's, but not over one corner of them.
  const support = Math.min(1, ...mix.map((drift) => drift.support));
  const knownRows = Math.min(reference.rows, support * training.rows);
  // A fit passes through as many rows as it has columns, which flatters its coverage at training and spoils it after.
  const overfit = (1.5 * coefficients[0].length) / training.rows;
  // It also fits a corner less well than the whole.
  const slack = overfit + least * (1 - support);
  const differences = pairs.map(([shares, knownShares]): Difference => {
    const [batch, known] = [
      { shares, rows },
      { shares: knownShares, rows: knownRows },
    ];
    return { distance: largestGap(batch, known), separation: separation(batch, known, slack) };
  });
  return {
    distance: Math.max(...differences.map(({ distance }) => distance)),
    drifted: differences.some((difference) => isNotable(difference, least + slack)),
  };
}

/** Tells a change of units from a mix of drivers that only looks like one. */
function convertedColumns(
  drifts: readonly ColumnDrift[],
  hasNewMix: boolean,
  drifted: boolean,
  least: number,
): ColumnDrift[] {
  const [response, ...covariates] = drifts;
  const isLarge = ({ change }: ColumnDrift): boolean =>
    Math.abs(Math.log(change?.factor ?? 1)) > Math.log(SMALL_FACTOR);
  const isAlike = (a: ColumnDrift, b: ColumnDrift): boolean => a.change?.factor === b.change?.factor;

  // New units leave the response as it was, or convert it alike. Other drivers take it along in their own way.
  const standsAlone = (drift: ColumnDrift): boolean =>
    !hasNewMix && !!drift.change?.isClose && (!isSuspect(response, least) || isAlike(drift, response));
  const named = covariates.filter(
    (drift) => looksConverted(drift, least) && (drifted || isLarge(drift) || standsAlone(drift)),
  );
  // The response follows the covariates, so it is blamed only for a move that they cannot have caused.
  const isUnmoved = !covariates.some((drift) => isSuspect(drift, least));
  if (looksConverted(response, least) && (isUnmoved || (drifted && isLarge(response)))) named.push(response);

  // Once there is an alarm, less evidence will do to say where to look.
  const isLikely = (drift: ColumnDrift): boolean =>
    named.length > 0 ? named.some((other) => isAlike(drift, other)) : drifted && !hasNewMix && !!drift.change;
  return drifts.filter((drift) => named.includes(drift) || (isSuspect(drift, least) && isLikely(drift)));
}

function described({ column, values, zeros, change }: ColumnDrift, isConverted: boolean): DriftedColumn {
  const distance = 100 * values.distance;
  if (isConverted) {
    const message = `"${column}" seems to have changed units: its values look ${change?.meaning}.`;
    return { column, kind: 'units', distance, message };
  }
  if (zeros && zeros.separation > values.separation) {
    const [now, then] = [zeros.share, zeros.knownShare].map((share) => (100 * share).toFixed(1));
    const message = `"${column}" is 0 in ${now}% of the rows, against ${then}% at training.`;
    return { column, kind: 'mix', distance: 100 * zeros.distance, message };
  }
  const message = `"${column}" is distributed differently from training, by ${Math.round(distance)} points.`;
  return { column, kind: 'mix', distance, message };
}
