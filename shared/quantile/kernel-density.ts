import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { GramSum } from '../numeric/gram-sum.ts';
import { Ranked } from '../numeric/order-statistics.ts';
import { sum } from '../numeric/vectors.ts';
import type { Passes } from './passes.ts';
import { ResidualSurvey } from './residual-survey.ts';
import { CHUNK, type Rows } from './rows.ts';

export interface FittedLevel {
  readonly level: number;
  readonly plane: Float64Array;
  /** The best constant, in the solver's units. */
  readonly baseline: number;
}

export interface Sampled {
  /** A sample of the rows, which shows roughly where the residuals' quartiles lie. */
  readonly sample: Rows;
  /** How many rows a weight of 1 stands for, where there are weights. */
  readonly meanWeight?: number;
}

/** What inference needs of one fitted level, in the solver's coordinates. */
export interface LevelSums {
  /** Koenker and Machado's (1999) share of the pinball loss that the covariates remove. */
  readonly pseudoR1: number;
  /** Powell's `sum w f x x'`, f being the kernel density of a row's residual. Absent on a mass point. */
  readonly hessian?: readonly number[];
}

/** Past this many bandwidths the kernel is under 1e-8 of its peak. */
const KERNEL_REACH = 6.1;
const TIED = 1e-7;

/** Takes one pass on a mass point, and otherwise two. */
export function* levelSums(
  { level, plane, baseline }: FittedLevel,
  { sample, meanWeight }: Sampled,
): Passes<LevelSums> {
  const residuals = sample.x.project(sample.all(), plane, sample.scratch[0]).slice(0, sample.count);
  const [y, weights] = [sample.y.values, sample.weight.values.subarray(0, sample.count)];
  let [tiedRows, tiedWeight] = [0, 0];
  for (let i = 0; i < sample.count; i++) {
    residuals[i] = y[i] - residuals[i];
    if (Math.abs(residuals[i]) > TIED) continue;
    tiedRows++;
    tiedWeight += weights[i];
  }
  // Every fit passes through as many rows as it has columns; a mass point holds far more.
  const onMassPoint = tiedRows > 4 * sample.columns && tiedWeight > 0.01 * sum(weights);
  const seen = new Ranked(residuals, meanWeight ? weights : undefined);
  for (let margin = 2 / Math.sqrt(sample.count); ; margin *= 4) {
    const bound = (share: number): number => (share <= 0 ? -Infinity : share >= 1 ? Infinity : seen.quantile(share));
    const brackets = [0.25, 0.75].map((share) => ({ share, low: bound(share - margin), high: bound(share + margin) }));
    const survey = new ResidualSurvey({ plane, baseline, meanWeight }, onMassPoint ? [] : brackets);
    yield (rows) => survey.add(rows);
    const pseudoR1 = survey.pseudoR1(level);
    if (onMassPoint) return { pseudoR1 };
    const [lower, upper] = survey.quantiles();
    if (Number.isNaN(upper - lower)) continue;
    const width = bandwidth(level, survey.copies()) * Math.min(survey.deviation(), (upper - lower) / 1.34);
    return width > 0 ? { pseudoR1, hessian: yield* hessianOf(plane, width, meanWeight ?? 1) } : { pseudoR1 };
  }
}

/** Hall and Sheather's (1988), halved until it fits, as a width on the normal scale. */
function bandwidth(level: number, rows: number): number {
  const z = normalQuantile(level, 0, 1);
  const density = Math.exp(-0.5 * z * z) / Math.sqrt(2 * Math.PI);
  let half = Math.cbrt((normalQuantile(0.975, 0, 1) ** 2 * 1.5 * density ** 2) / ((2 * z * z + 1) * rows));
  while (level - half <= 0 || level + half >= 1) half /= 2;
  return normalQuantile(level + half, 0, 1) - normalQuantile(level - half, 0, 1);
}

/**
 * The factor by which the kernel overstates a normal density at a level, and so understates a standard error. In a
 * tail it reaches back to where rows are far denser: 1.47 at level 0.01 on 2,000 rows. Never under 1.
 */
export function tailBias(level: number, rows: number): number {
  const variance = 1 + bandwidth(level, rows) ** 2;
  return Math.max(Math.exp(0.5 * normalQuantile(level, 0, 1) ** 2 * (1 - 1 / variance)) / Math.sqrt(variance), 1);
}

function* hessianOf(plane: Float64Array, width: number, meanWeight: number): Passes<number[]> {
  let gram: GramSum | undefined;
  yield (rows) => {
    gram ??= new GramSum(plane.length, rows.arena);
    for (const chunk of rows.chunks()) {
      toKernelWeights(rows, chunk.first, rows.x.project(chunk, plane, rows.scratch[0]).subarray(0, chunk.count), width);
      gram.addRows(rows.x, chunk, rows.scratch[0].pointer);
    }
  };
  return Array.from(gram?.value() ?? [], (value) => (value * meanWeight) / (width * Math.sqrt(2 * Math.PI)));
}

const near = new Int32Array(CHUNK + 1);
const nearSquares = new Float64Array(CHUNK + 1);

/** Replaces fitted values. The few rows within reach are listed first, as a branch on each would be mispredicted. */
function toKernelWeights(rows: Rows, first: number, fitted: Float64Array, width: number): void {
  const [y, weight] = [rows.y.values, rows.weight.values];
  const sharpness = 1 / width;
  let count = 0;
  for (let k = 0; k < fitted.length; k++) {
    const scaled = (y[first + k] - fitted[k]) * sharpness;
    near[count] = k;
    nearSquares[count] = scaled * scaled;
    count += +(scaled * scaled < KERNEL_REACH * KERNEL_REACH);
    fitted[k] = 0;
  }
  for (let n = 0; n < count; n++) fitted[near[n]] = weight[first + near[n]] * Math.exp(-0.5 * nearSquares[n]);
}

/** `sum w x x'`. */
export function* gramOfRows(meanWeight: number): Passes<number[]> {
  let gram: GramSum | undefined;
  yield (rows) => {
    gram ??= new GramSum(rows.columns, rows.arena);
    gram.addRows(rows.x, rows.all(), rows.weight.pointer);
  };
  return Array.from(gram?.value() ?? [], (value) => value * meanWeight);
}
