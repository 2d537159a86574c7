import * as z from 'zod';
import { logistic } from '../numeric/logistic.ts';
import { Z_90 } from '../numeric/normal.ts';
import { sum } from '../numeric/vectors.ts';
import { normalCdf, percentileAt } from './normal-scores.ts';

// A window's normal score is `sqrt(c) h + sqrt(1 - c) e`: h is the driver's lasting habit, e is chance, and both are
// standard normal. The credibility c grows with distance.

/** `c = 1 / (1 + (halfDistance / distance) ^ power)` */
export const CredibilityCurve = z.object({ halfDistance: z.number().positive(), power: z.number().positive() });
export type CredibilityCurve = z.infer<typeof CredibilityCurve>;

export const credibilityAt = ({ halfDistance, power }: CredibilityCurve, distance: number): number =>
  1 / (1 + (halfDistance / distance) ** power);

export const distanceFor = ({ halfDistance, power }: CredibilityCurve, credibility: number): number =>
  halfDistance * (credibility / (1 - credibility)) ** (1 / power);

/** A normal score over some distance. */
export interface Measurement {
  readonly z: number;
  readonly distance: number;
}

/** One driver, measured in two halves of a window. */
export type Halves = readonly [Measurement, Measurement];

export const distanceOf = ([first, second]: Halves): number => first.distance + second.distance;

/**
 * A half's odds of habit to chance are the whole's, times its share of the distance to this power. Spearman and Brown
 * have 1, but ties take some noise out of a short score. Of simulated fleets, this suited the widest range.
 */
const SPLIT_POWER = 0.85;

/** The credibility of a whole window, from the correlation of two equal halves. */
export const steppedUp = (correlation: number): number =>
  correlation > 0 ? 1 / (1 + (1 / correlation - 1) / 2 ** SPLIT_POWER) : 0;

/** With fewer drivers than this, the halves' correlation says next to nothing. */
export const FEWEST_PAIRS = 30;

/** Independent events would give a power of 1, and events that cluster give less. The prior decides only in a small fleet. */
const LOG_POWER_PRIOR = { mean: Math.log(0.8), spread: 0.5 };
/** Credibility at the typical distance is kept between about 0.2% and 99.8%. */
const MOST_LOG_ODDS = 6;
const MOST_ROUNDS = 100;

/**
 * Fits the curve by maximum likelihood, the halves being bivariate normal with the correlation `sqrt(c1 c2)`. This
 * counts all the noise that there is, where a Poisson law would miss that events cluster by day.
 */
export function fitCredibility(pairs: readonly Halves[]): CredibilityCurve {
  const logs = Float64Array.from(pairs, (halves) => Math.log(distanceOf(halves)));
  const handicaps = pairs.flatMap((halves) =>
    halves.map(({ distance }) => SPLIT_POWER * Math.log(distance / distanceOf(halves))),
  );
  const centre = sum(logs) / logs.length;
  let [logOdds, logPower] = [0, LOG_POWER_PRIOR.mean];
  // Fisher scoring, for the log odds of c at the typical distance and the log of the power.
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const power = Math.exp(logPower);
    const precision = LOG_POWER_PRIOR.spread ** -2;
    let [byOdds, byPower, oddsOdds, oddsPower, powerPower] = [
      0,
      precision * (LOG_POWER_PRIOR.mean - logPower),
      1e-9,
      0,
      precision,
    ];
    for (let i = 0; i < pairs.length; i++) {
      const [first, second] = pairs[i];
      const x = power * (logs[i] - centre);
      const [c1, c2] = [logistic(logOdds + x + handicaps[2 * i]), logistic(logOdds + x + handicaps[2 * i + 1])];
      const [z1, z2, rho] = [first.z, second.z, Math.sqrt(c1 * c2)];
      const scale = (1 - rho * rho) ** -2;
      const slope = scale * (rho * (1 - rho * rho - z1 * z1 - z2 * z2) + (1 + rho * rho) * z1 * z2);
      const information = scale * (1 + rho * rho);
      const rhoByOdds = (rho * (2 - c1 - c2)) / 2;
      const rhoByPower = rhoByOdds * x;
      byOdds += slope * rhoByOdds;
      byPower += slope * rhoByPower;
      oddsOdds += information * rhoByOdds ** 2;
      oddsPower += information * rhoByOdds * rhoByPower;
      powerPower += information * rhoByPower ** 2;
    }
    const determinant = oddsOdds * powerPower - oddsPower ** 2;
    const oddsStep = (powerPower * byOdds - oddsPower * byPower) / determinant;
    const powerStep = (oddsOdds * byPower - oddsPower * byOdds) / determinant;
    const length = Math.hypot(oddsStep, powerStep);
    const damping = Math.min(1, 0.5 / length);
    logOdds = Math.min(Math.max(logOdds + damping * oddsStep, -MOST_LOG_ODDS), MOST_LOG_ODDS);
    logPower += damping * powerStep;
    if (length < 1e-7) break;
  }
  const power = Math.exp(logPower);
  // Rounded, so that the order in which the drivers were added up leaves no trace.
  const rounded = (value: number): number => Number(value.toPrecision(5));
  return { halfDistance: rounded(Math.exp(centre - logOdds / power)), power: rounded(power) };
}

export interface Habit {
  /** The expected long-run percentile, and a 90% interval for it. */
  readonly habit: number;
  readonly habitLow: number;
  readonly habitHigh: number;
  readonly credibility: number;
}

export function habitOf(curve: CredibilityCurve, { z, distance }: Measurement): Habit {
  const credibility = credibilityAt(curve, distance);
  const [mean, reach] = [Math.sqrt(credibility) * z, Z_90 * Math.sqrt(1 - credibility)];
  return {
    habit: percentileAt(normalCdf(mean / Math.sqrt(2 - credibility))),
    habitLow: percentileAt(normalCdf(mean - reach)),
    habitHigh: percentileAt(normalCdf(mean + reach)),
    credibility: Math.round(1000 * credibility) / 1000,
  };
}

export const CHANGES = ['better', 'steady', 'worse', 'new'] as const;
export type Change = (typeof CHANGES)[number];

/** One unchanged driver in twenty moves by more standard errors than this. Normal noise would give 1.96, but careful drivers' scores rest on fewer events. */
const CHANCE = 2.05;

export function changeOf(curve: CredibilityCurve, now: Measurement, before?: Measurement): Change {
  if (!before) return 'new';
  const correlation = Math.sqrt(credibilityAt(curve, now.distance) * credibilityAt(curve, before.distance));
  const move = (now.z - before.z) / Math.sqrt(2 - 2 * correlation);
  return move > CHANCE ? 'worse' : move < -CHANCE ? 'better' : 'steady';
}
