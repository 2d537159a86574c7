import { LEVEL_COUNT, PERCENTILES } from '../config/levels.ts';
import { dot, sum } from '../numeric/vectors.ts';
import { type Experience, sumOver } from './experience.ts';

/** Scores, ends included. */
export interface ScoreRange {
  readonly from: number;
  readonly to: number;
}

export interface RatedRange extends ScoreRange {
  readonly relativity: number;
}

export interface Limits {
  readonly bands: number;
  readonly min: number;
  readonly max: number;
}

/** A band's way from its claims to its price. */
export interface DerivedRange extends RatedRange {
  readonly credibility: number;
  /** Actual over expected claims, weighted by credibility against 1. */
  readonly indicated: number;
}

/** Ranges that cover 1 to 99, with about equal expected claims. A score is never split, so there may be fewer. */
export function cutBands(expected: Float64Array, count: number): ScoreRange[] {
  const total = sum(expected);
  const starts = [1];
  let [before, last] = [0, -1];
  expected.forEach((own, k) => {
    if (!(own > 0)) return;
    const band = Math.floor((count * (before + own / 2)) / total);
    if (last >= 0 && band > last) starts.push(k + 1);
    [before, last] = [before + own, band];
  });
  return starts.map((from, k) => ({ from, to: (starts[k + 1] ?? LEVEL_COUNT + 1) - 1 }));
}

/** Bühlmann and Straub's: the more the bands differ beyond chance, the more each is believed. */
function credibilities(ratios: readonly number[], expected: readonly number[], dispersion: number): number[] {
  const total = sum(expected);
  const spread = sum(ratios.map((ratio, k) => expected[k] * (ratio - 1) ** 2));
  const between = (spread - (ratios.length - 1) * dispersion) / (total - dot(expected, expected) / total);
  return expected.map((own) => (ratios.length > 1 && between > 0 ? own / (own + dispersion / between) : 0));
}

/** The nearest values that never fall: neighbours that are out of order share their weighted mean. */
function rising(values: readonly number[], weights: readonly number[]): number[] {
  const runs: { value: number; weight: number; length: number }[] = [];
  values.forEach((value, k) => {
    let run = { value, weight: weights[k], length: 1 };
    for (let last = runs.at(-1); last && last.value > run.value; last = runs.at(-1)) {
      const weight = last.weight + run.weight;
      run = {
        value: (last.value * last.weight + run.value * run.weight) / weight,
        weight,
        length: last.length + run.length,
      };
      runs.pop();
    }
    runs.push(run);
  });
  return runs.flatMap(({ value, length }) => Array<number>(length).fill(value));
}

/** Scales all the values by the one factor that, after the caps, leaves their weighted mean at 1. */
function cappedAndNeutral(values: readonly number[], weights: readonly number[], { min, max }: Limits): number[] {
  if (values[0] === values.at(-1)) return values.map(() => 1);
  const scaled = (factor: number): number[] => values.map((value) => Math.min(Math.max(factor * value, min), max));
  let [low, high] = [1 / Math.max(...values), 1 / Math.min(...values)];
  for (let step = 0; step < 100; step++) {
    const middle = (low + high) / 2;
    if (dot(scaled(middle), weights) < sum(weights)) low = middle;
    else high = middle;
  }
  return scaled(high);
}

export interface Derivation {
  readonly limits: Limits;
  readonly dispersion: number;
  /** The tariff at each score, over all the rows that will be priced. Its total stays as it is. */
  readonly tariff: Float64Array;
}

export function deriveRelativities(experience: Experience, { limits, dispersion, tariff }: Derivation): DerivedRange[] {
  const ranges = cutBands(experience.expected, limits.bands);
  const level = sum(experience.claims) / sum(experience.expected);
  const expected = ranges.map((range) => level * sumOver(experience.expected, range));
  const ratios = ranges.map((range, k) => sumOver(experience.claims, range) / expected[k] || 0);
  const credibility = credibilities(ratios, expected, dispersion);
  const indicated = ratios.map((ratio, k) => 1 + credibility[k] * (ratio - 1));
  const weights = ranges.map((range) => sumOver(tariff, range));
  const relativities = cappedAndNeutral(rising(indicated, expected), weights, limits);
  return ranges.map((range, k) => ({
    ...range,
    credibility: credibility[k],
    indicated: indicated[k],
    relativity: relativities[k],
  }));
}

/** The place among the ranges of each score from 1 to 99. */
export const bandsByScore = (ranges: readonly ScoreRange[]): number[] =>
  PERCENTILES.map((score) => ranges.findIndex(({ to }) => score <= to));

export const relativitiesByScore = (ranges: readonly RatedRange[]): number[] =>
  bandsByScore(ranges).map((band) => ranges[band].relativity);
