import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { Ranked } from '../numeric/order-statistics.ts';
import { sum } from '../numeric/vectors.ts';
import { Bracket } from './bracket.ts';
import type { Passes } from './passes.ts';
import { residualKernel } from './residual-kernel.ts';
import { ResidualSurvey } from './residual-survey.ts';
import { RowGram } from './row-gram.ts';
import type { Rows } from './rows.ts';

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

const TIED = 1e-7;

/** Takes one pass on a mass point, and otherwise two. */
export function* levelSums(
  { level, plane, baseline }: FittedLevel,
  { sample, meanWeight }: Sampled,
): Passes<LevelSums> {
  const residuals = sample.residuals(plane);
  const weights = sample.weight.values.subarray(0, sample.count);
  const tied = tiedAmong(residuals, weights);
  // Every fit passes through as many rows as it has columns; a mass point holds far more.
  const onMassPoint = tied.length > 4 * sample.columns && sum(tied) > 0.01 * sum(weights);
  const seen = new Ranked(residuals, meanWeight ? weights : undefined);
  for (let margin = 2 / Math.sqrt(sample.count); ; margin *= 4) {
    const bound = (share: number): number => (share <= 0 ? -Infinity : share >= 1 ? Infinity : seen.quantile(share));
    const brackets = [0.25, 0.75].map((share) => new Bracket(share, bound(share - margin), bound(share + margin)));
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

/** The weights of the rows that lie on the plane. */
function tiedAmong(residuals: Float64Array, weights: Float64Array): number[] {
  const tied: number[] = [];
  for (let i = 0; i < residuals.length; i++) if (Math.abs(residuals[i]) <= TIED) tied.push(weights[i]);
  return tied;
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
 * tail it reaches back to where rows are far denser: 1.46 at level 0.01 on 2,000 rows. Never under 1.
 */
export function tailBias(level: number, rows: number): number {
  const variance = 1 + bandwidth(level, rows) ** 2;
  return Math.max(Math.exp(0.5 * normalQuantile(level, 0, 1) ** 2 * (1 - 1 / variance)) / Math.sqrt(variance), 1);
}

function* hessianOf(plane: Float64Array, width: number, meanWeight: number): Passes<number[]> {
  let gram: RowGram | undefined;
  yield (rows) => {
    gram ??= new RowGram(rows);
    addKernelGram(gram, rows, plane, width);
  };
  return Array.from(gram?.value() ?? [], (value) => (value * meanWeight) / (width * Math.sqrt(2 * Math.PI)));
}

function addKernelGram(gram: RowGram, rows: Rows, plane: Float64Array, width: number): void {
  const { kernelWeights } = residualKernel(rows.arena);
  const chunks = rows.chunks();
  for (let k = 0; k < chunks.length; k++) {
    rows.project(chunks[k], plane);
    kernelWeights(rows.pointer, chunks[k].first, chunks[k].count, width);
    gram.add(rows, chunks[k], rows.other);
  }
}

/** `sum w x x'`. */
export function* gramOfRows(meanWeight: number): Passes<number[]> {
  let gram: RowGram | undefined;
  yield (rows) => {
    gram ??= new RowGram(rows);
    gram.add(rows, rows.all(), rows.weight);
  };
  return Array.from(gram?.value() ?? [], (value) => value * meanWeight);
}
