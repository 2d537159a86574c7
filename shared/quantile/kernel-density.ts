import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { GramSum } from '../numeric/gram-sum.ts';
import { Ranked } from '../numeric/order-statistics.ts';
import { project } from '../numeric/vectors.ts';
import type { Passes, Visitor } from './passes.ts';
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

/** Past this many bandwidths the kernel is under 1e-9 of its peak. */
const KERNEL_REACH = 6.5;
const TIED = 1e-7;
const BRACKET_SAMPLE = 16_000;
const fitted = new Float64Array(CHUNK);

/** Calls `visit` with each chunk's residuals. */
function overResiduals(
  plane: Float64Array,
  visit: (rows: Rows, first: number, count: number, residuals: Float64Array) => void,
): Visitor {
  return (rows) => {
    for (let first = 0; first < rows.count; first += CHUNK) {
      const count = Math.min(CHUNK, rows.count - first);
      project(rows.x, first, count, plane, fitted);
      for (let k = 0; k < count; k++) fitted[k] = rows.y[first + k] - fitted[k];
      visit(rows, first, count, fitted);
    }
  };
}

/** Takes one pass on a mass point, and otherwise two. */
export function* levelSums(
  { level, plane, baseline }: FittedLevel,
  { sample, meanWeight }: Sampled,
): Passes<LevelSums> {
  const seen = sampleResiduals(sample, plane, meanWeight !== undefined);
  // Every fit passes through as many rows as it has columns; a mass point holds far more.
  const onMassPoint = seen.tiedRows > 4 * sample.columns && seen.tiedShare > 0.01;
  for (let margin = 2 / Math.sqrt(seen.rows); ; margin *= 4) {
    const quartiles = onMassPoint
      ? []
      : [0.25, 0.75].map((share) => new Bracket(seen.ranked, share, margin, meanWeight));
    const moments = new Moments(level, baseline);
    yield overResiduals(plane, (rows, first, count, residuals) => {
      moments.add(rows, first, count, residuals);
      for (const quartile of quartiles) quartile.add(rows, first, count, residuals);
    });
    const pseudoR1 = moments.pseudoR1();
    if (onMassPoint) return { pseudoR1 };
    const copies = moments.weight * (meanWeight ?? 1);
    const [lower, upper] = quartiles.map((quartile) => quartile.quantile(copies));
    if (Number.isNaN(upper - lower)) continue;
    const width = bandwidth(level, copies) * Math.min(moments.deviation(copies), (upper - lower) / 1.34);
    return width > 0 ? { pseudoR1, hessian: yield* hessianOf(plane, width, meanWeight ?? 1) } : { pseudoR1 };
  }
}

function sampleResiduals(sample: Rows, plane: Float64Array, isWeighted: boolean) {
  const residuals = new Float64Array(sample.count);
  project(sample.x, 0, sample.count, plane, residuals);
  let [tiedRows, tiedWeight] = [0, 0];
  for (let i = 0; i < sample.count; i++) {
    residuals[i] = sample.y[i] - residuals[i];
    if (Math.abs(residuals[i]) > TIED) continue;
    tiedRows++;
    tiedWeight += sample.weight[i];
  }
  const stride = Math.ceil(sample.count / BRACKET_SAMPLE);
  const thinned = (values: Float64Array): Float64Array =>
    new Float64Array(Math.floor(sample.count / stride)).map((_, k) => values[k * stride]);
  const ranked = new Ranked(thinned(residuals), isWeighted ? thinned(sample.weight) : undefined);
  return { ranked, rows: sample.count / stride, tiedRows, tiedShare: tiedWeight / sample.count };
}

/** Hall and Sheather's (1988), halved until it fits, as a width on the normal scale. */
function bandwidth(level: number, rows: number): number {
  const z = normalQuantile(level, 0, 1);
  const density = Math.exp(-0.5 * z * z) / Math.sqrt(2 * Math.PI);
  let half = Math.cbrt((normalQuantile(0.975, 0, 1) ** 2 * 1.5 * density ** 2) / ((2 * z * z + 1) * rows));
  while (level - half <= 0 || level + half >= 1) half /= 2;
  return normalQuantile(level + half, 0, 1) - normalQuantile(level - half, 0, 1);
}

function* hessianOf(plane: Float64Array, width: number, meanWeight: number): Passes<number[]> {
  const gram = new GramSum(plane.length);
  const peak = meanWeight / (width * Math.sqrt(2 * Math.PI));
  yield overResiduals(plane, (rows, first, count, residuals) => {
    for (let k = 0; k < count; k++) {
      if (Math.abs(residuals[k]) > KERNEL_REACH * width) continue;
      gram.add(
        rows.x,
        (first + k) * rows.columns,
        rows.weight[first + k] * peak * Math.exp(-0.5 * (residuals[k] / width) ** 2),
      );
    }
  });
  return Array.from(gram.value());
}

class Moments {
  weight = 0;
  private sum = 0;
  private squares = 0;
  private distance = 0;
  private baselineSum = 0;
  private baselineDistance = 0;
  private readonly level: number;
  private readonly baseline: number;

  constructor(level: number, baseline: number) {
    this.level = level;
    this.baseline = baseline;
  }

  add(rows: Rows, first: number, count: number, residuals: Float64Array): void {
    let { weight, sum, squares, distance, baselineSum, baselineDistance } = this;
    const { baseline } = this;
    for (let k = 0; k < count; k++) {
      const w = rows.weight[first + k];
      const residual = w * residuals[k];
      const fromBaseline = w * (rows.y[first + k] - baseline);
      weight += w;
      sum += residual;
      squares += residual * residuals[k];
      distance += Math.abs(residual);
      baselineSum += fromBaseline;
      baselineDistance += Math.abs(fromBaseline);
    }
    Object.assign(this, { weight, sum, squares, distance, baselineSum, baselineDistance });
  }

  pseudoR1(): number {
    const lean = 2 * this.level - 1;
    return 1 - (this.distance + lean * this.sum) / (this.baselineDistance + lean * this.baselineSum);
  }

  deviation(copies: number): number {
    return Math.sqrt(((this.squares / this.weight - (this.sum / this.weight) ** 2) * copies) / (copies - 1));
  }
}

/** Finds an exact quantile in one pass, by keeping only the values near where a sample puts it. */
class Bracket {
  private readonly share: number;
  private readonly low: number;
  private readonly high: number;
  private readonly meanWeight?: number;
  private readonly values: number[] = [];
  private readonly weights: number[] = [];
  private weightBelow = 0;

  constructor(sample: Ranked, share: number, margin: number, meanWeight?: number) {
    this.share = share;
    this.meanWeight = meanWeight;
    this.low = share > margin ? sample.quantile(share - margin) : -Infinity;
    this.high = share + margin < 1 ? sample.quantile(share + margin) : Infinity;
  }

  add({ weight }: Rows, first: number, count: number, residuals: Float64Array): void {
    const { low, high, meanWeight } = this;
    let below = 0;
    for (let k = 0; k < count; k++) {
      const residual = residuals[k];
      const isBelow = +(residual < low);
      below += isBelow * weight[first + k];
      if (isBelow + +(residual > high) > 0) continue;
      this.values.push(residual);
      if (meanWeight) this.weights.push(weight[first + k] * meanWeight);
    }
    this.weightBelow += below * (meanWeight ?? 1);
  }

  /** NaN if the bracket missed it. */
  quantile(copies: number): number {
    const ranked = new Ranked(
      Float64Array.from(this.values),
      this.meanWeight ? Float64Array.from(this.weights) : undefined,
    );
    const unit = Math.min(this.meanWeight ?? 1, 1);
    const position = this.share * (copies - unit) - this.weightBelow;
    return position >= 0 && position + unit <= ranked.total ? ranked.at(position, unit) : Number.NaN;
  }
}

/** `sum w x x'`. */
export function* gramOfRows(columns: number, meanWeight: number): Passes<number[]> {
  const gram = new GramSum(columns);
  yield (rows) => {
    for (let i = 0; i < rows.count; i++) gram.add(rows.x, i * columns, rows.weight[i] * meanWeight);
  };
  return Array.from(gram.value());
}
