import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import type { Arena, Floats } from '../numeric/arena.ts';
import { Ranked } from '../numeric/order-statistics.ts';
import { joinArrays } from '../numeric/vectors.ts';
import { onceFor } from './once-for.ts';
import { residualKernel } from './residual-kernel.ts';
import { RowGram, wholeGram } from './row-gram.ts';
import type { Rows, Shape } from './rows.ts';
import type { Plane } from './solution.ts';

/** What inference needs of one fitted level, in the solver's coordinates. */
export interface LevelSums {
  /** Koenker and Machado's (1999) share of the pinball loss that the covariates remove. */
  readonly pseudoR1: number;
  /** Powell's `sum w f x x'`, f being the kernel density of a row's residual. Absent on a mass point. */
  readonly hessian?: readonly number[];
}

export interface SumsRequest {
  readonly level: number;
  readonly plane: Plane;
  /** The best constant, in the solver's units. */
  readonly baseline: number;
  /** The kernel's, or 0 on a mass point. */
  readonly width: number;
}

export interface Sampled {
  readonly sample: Rows;
  /** How many rows a weight of 1 stands for, where there are weights. */
  readonly meanWeight?: number;
  /** The weight of all the rows that the sample stands for. */
  readonly copies: number;
}

const TIED = 1e-7;

const surveyIn = onceFor((arena: Arena) => arena.floats(5));

/** The kernel's width for all the rows, from the spread of the sample's residuals. 0 on a mass point. */
export function kernelWidth(level: number, plane: Plane, { sample, meanWeight, copies }: Sampled): number {
  const found = surveyIn(sample.arena);
  const residuals = sample.residuals(plane);
  residualKernel(sample.arena).survey(sample.pointer, sample.count, TIED, found.pointer);
  const [total, sum, squares, tiedWeight, tiedRows] = found.values;
  // Every fit passes through as many rows as it has columns; a mass point holds far more.
  if (tiedRows > 4 * sample.columns && tiedWeight > 0.01 * total) return 0;
  const deviation = Math.sqrt(((squares / total - (sum / total) ** 2) * copies) / (copies - 1));
  const weights = sample.weight.values.subarray(0, sample.count);
  const ranked = Ranked.inPlace(residuals, meanWeight ? weights.map((weight) => weight * meanWeight) : undefined);
  return bandwidth(level, copies) * Math.min(deviation, (ranked.quantile(0.75) - ranked.quantile(0.25)) / 1.34) || 0;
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

/** The losses of the plane and of the baseline come first among a level's totals, and then the kernel's Gram matrix. */
const LOSSES = 2;

/** Sums for one level over some of the rows. The totals for all the rows are those of the parts, added up. */
export class LevelSummer {
  private readonly request: SumsRequest;
  private readonly losses: Floats;
  private readonly gram?: RowGram;

  /** For rows of the same shape as `like`, in its arena. */
  constructor(request: SumsRequest, like: Rows) {
    this.request = request;
    this.losses = like.arena.floats(LOSSES);
    this.gram = request.width > 0 ? new RowGram(like) : undefined;
  }

  add(rows: Rows): void {
    const { weigh } = residualKernel(rows.arena);
    const { level, plane, baseline, width } = this.request;
    rows.plane.values.set(plane);
    for (const chunk of rows.chunks()) {
      weigh(rows.pointer, chunk.first, chunk.count, rows.plane.pointer, level, baseline, width, this.losses.pointer);
      this.gram?.add(rows, chunk, rows.other);
    }
  }

  totals(): Float64Array {
    const gram = this.gram?.totals() ?? [];
    return joinArrays(Float64Array, [this.losses.values, gram]);
  }
}

export function levelSumsOf(totals: Float64Array, { width }: SumsRequest, shape: Shape, meanWeight: number): LevelSums {
  const [loss, baselineLoss] = totals;
  const factor = meanWeight / (width * Math.sqrt(2 * Math.PI));
  return {
    pseudoR1: 1 - loss / baselineLoss,
    hessian: width > 0 ? wholeGram(totals.subarray(LOSSES), shape, factor) : undefined,
  };
}
