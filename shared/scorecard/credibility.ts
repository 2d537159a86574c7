import * as z from 'zod';
import { mapped } from '../config/transforms.ts';
import type { Derivatives } from '../model/fitting/credibility.ts';
import { logistic } from '../numeric/logistic.ts';
import { Z_90 } from '../numeric/normal.ts';
import { dot, plusScaled, sum, timesEach } from '../numeric/vectors.ts';
import { percentileOf } from './normal-scores.ts';

// A window's normal score is `sqrt(c) h + sqrt(1 - c) e`: h is the driver's lasting habit, e is chance, and both are
// standard normal. The credibility c grows with distance.

/** `c = 1 / (1 + (halfDistance / distance) ^ power)` */
export const CredibilityCurve = z.object({ halfDistance: z.number().positive(), power: z.number().positive() });
export type CredibilityCurve = z.infer<typeof CredibilityCurve>;

export const credibilityAt = ({ halfDistance, power }: CredibilityCurve, distance: number): number =>
  1 / (1 + (halfDistance / distance) ** power);

export const distanceFor = ({ halfDistance, power }: CredibilityCurve, credibility: number): number =>
  halfDistance * (credibility / (1 - credibility)) ** (1 / power);

/** Some drivers' normal scores, each over some distance. */
export interface Measurements {
  readonly z: Float64Array;
  readonly distances: Float64Array;
}

/** The same drivers, measured in two halves of a window. */
export type Halves = readonly [Measurements, Measurements];

export const distancesOf = ([first, second]: Halves): Float64Array => plusScaled(first.distances, 1, second.distances);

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
export function fitCredibility(halves: Halves): CredibilityCurve {
  const logs = mapped(distancesOf(halves), Math.log);
  const centre = sum(logs) / logs.length;
  const centred = mapped(logs, (log) => log - centre);
  const handicaps = halves.map(({ distances }) =>
    mapped(plusScaled(mapped(distances, Math.log), -1, logs), (logShare) => SPLIT_POWER * logShare),
  );
  const precision = LOG_POWER_PRIOR.spread ** -2;
  let [logOdds, logPower] = [0, LOG_POWER_PRIOR.mean];
  // Fisher scoring, for the log odds of c at the typical distance and the log of the power.
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const x = plusScaled(new Float64Array(logs.length), Math.exp(logPower), centred);
    const { slopes, informations } = byLogOdds(halves, handicaps, x, logOdds);
    const [byOdds, byPower] = [sum(slopes), dot(slopes, x) + precision * (LOG_POWER_PRIOR.mean - logPower)];
    const [oddsOdds, oddsPower] = [sum(informations) + 1e-9, dot(informations, x)];
    const powerPower = dot(timesEach(informations, x), x) + precision;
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

/** The derivatives of each driver's log-likelihood by the log odds of c, which are `logOdds + x` over the whole window. */
function byLogOdds(halves: Halves, handicaps: readonly Float64Array[], x: Float64Array, logOdds: number): Derivatives {
  const slopes = new Float64Array(x.length);
  const informations = new Float64Array(x.length);
  for (let i = 0; i < x.length; i++) {
    const c1 = logistic(logOdds + x[i] + handicaps[0][i]);
    const c2 = logistic(logOdds + x[i] + handicaps[1][i]);
    const z1 = halves[0].z[i];
    const z2 = halves[1].z[i];
    const rho = Math.sqrt(c1 * c2);
    const scale = 1 / ((1 - rho * rho) * (1 - rho * rho));
    const rhoByOdds = (rho * (2 - c1 - c2)) / 2;
    slopes[i] = rhoByOdds * scale * (rho * (1 - rho * rho - z1 * z1 - z2 * z2) + (1 + rho * rho) * z1 * z2);
    informations[i] = rhoByOdds * rhoByOdds * scale * (1 + rho * rho);
  }
  return { slopes, informations };
}

export interface Habits {
  /** The expected long-run percentile, and a 90% interval for it. */
  readonly habit: Int32Array;
  readonly habitLow: Int32Array;
  readonly habitHigh: Int32Array;
  readonly credibility: Float64Array;
}

export function habitsOf(curve: CredibilityCurve, { z, distances }: Measurements): Habits {
  const habit = new Int32Array(z.length);
  const habitLow = new Int32Array(z.length);
  const habitHigh = new Int32Array(z.length);
  const credibility = new Float64Array(z.length);
  for (let k = 0; k < z.length; k++) {
    const own = credibilityAt(curve, distances[k]);
    const mean = Math.sqrt(own) * z[k];
    const reach = Z_90 * Math.sqrt(1 - own);
    habit[k] = percentileOf(mean / Math.sqrt(2 - own));
    habitLow[k] = percentileOf(mean - reach);
    habitHigh[k] = percentileOf(mean + reach);
    credibility[k] = Math.round(1000 * own) / 1000;
  }
  return { habit, habitLow, habitHigh, credibility };
}

export const CHANGES = ['better', 'steady', 'worse', 'new'] as const;
export type Change = (typeof CHANGES)[number];
const [BETTER, STEADY, WORSE, NEW] = CHANGES.keys();

/** One unchanged driver in twenty moves by more standard errors than this. Normal noise would give 1.96, but careful drivers' scores rest on fewer events. */
const CHANCE = 2.05;

/** As places among CHANGES. `places` says where each driver is in `before`, or is -1. */
export function changesOf(
  curve: CredibilityCurve,
  now: Measurements,
  before: Measurements,
  places: Int32Array,
): Int32Array {
  const changes = new Int32Array(places.length).fill(NEW);
  for (let k = 0; k < places.length; k++) {
    const place = places[k];
    if (place < 0) continue;
    const correlation = Math.sqrt(
      credibilityAt(curve, now.distances[k]) * credibilityAt(curve, before.distances[place]),
    );
    const move = (now.z[k] - before.z[place]) / Math.sqrt(2 - 2 * correlation);
    changes[k] = move > CHANCE ? WORSE : move < -CHANCE ? BETTER : STEADY;
  }
  return changes;
}
