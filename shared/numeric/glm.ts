import { cholesky, solveCholesky } from './cholesky.ts';
import { GramSum } from './gram-sum.ts';
import { project } from './vectors.ts';

/** Both have the log link. */
export type Family = 'poisson' | 'gamma';

export interface GlmData {
  /** Row-major, with the intercept's ones first. */
  readonly x: Float64Array;
  readonly columns: number;
  readonly y: Float64Array;
  readonly offsets?: Float64Array;
  readonly weights?: Float64Array;
}

export interface Glm {
  /** 0 for a column that the earlier ones determine. */
  readonly coefficients: Float64Array;
  readonly deviance: number;
}

const MOST_ITERATIONS = 100;
const TOLERANCE = 1e-11;

/** Each family's deviance, and half its first and second derivatives by the linear predictor. */
const FAMILIES = {
  poisson: {
    deviance: (y: number, mean: number) => 2 * ((y > 0 ? y * Math.log(y / mean) : 0) - y + mean),
    slope: (y: number, mean: number) => mean - y,
    curvature: (_: number, mean: number) => mean,
  },
  gamma: {
    deviance: (y: number, mean: number) => 2 * (y / mean - 1 - Math.log(y / mean)),
    slope: (y: number, mean: number) => 1 - y / mean,
    curvature: (y: number, mean: number) => y / mean,
  },
};

export function linearPredictor(x: Float64Array, coefficients: Float64Array): Float64Array {
  const predictor = new Float64Array(x.length / coefficients.length);
  project(x, 0, predictor.length, coefficients, predictor);
  return predictor;
}

/** X'WX, for a row-major X. */
export function crossProducts(x: Float64Array, columns: number, weights?: Float64Array): Float64Array {
  const products = new GramSum(columns);
  for (let i = 0; i < x.length / columns; i++) products.add(x, i * columns, weights?.[i] ?? 1);
  return products.value();
}

export function devianceOf(
  family: Family,
  { y, weights }: Pick<GlmData, 'y' | 'weights'>,
  means: Float64Array,
): number {
  return means.reduce((sum, mean, i) => sum + (weights?.[i] ?? 1) * FAMILIES[family].deviance(y[i], mean), 0);
}

function newtonStep(family: Family, { x, columns, y, weights }: GlmData, means: Float64Array): Float64Array {
  const { slope, curvature } = FAMILIES[family];
  const gradient = new Float64Array(columns);
  for (let i = 0; i < y.length; i++) {
    const pull = (weights?.[i] ?? 1) * slope(y[i], means[i]);
    for (let j = 0; j < columns; j++) gradient[j] -= pull * x[i * columns + j];
  }
  const curvatures = means.map((mean, i) => (weights?.[i] ?? 1) * curvature(y[i], mean));
  return solveCholesky(cholesky(crossProducts(x, columns, curvatures), columns, 1e-11), gradient);
}

/** Maximum likelihood by Newton's method, halving any step that overshoots. Some `y` must be positive. */
export function fitGlm(family: Family, data: GlmData): Glm {
  const { x, columns, y, offsets } = data;
  const evaluate = (coefficients: Float64Array) => {
    const means = linearPredictor(x, coefficients).map((value, i) => Math.exp(value + (offsets?.[i] ?? 0)));
    return { coefficients, means, deviance: devianceOf(family, data, means) };
  };
  const start = new Float64Array(columns);
  const exposure = offsets?.reduce((sum, offset) => sum + Math.exp(offset), 0) ?? y.length;
  start[0] = Math.log(y.reduce((sum, value) => sum + value) / exposure);

  let fit = evaluate(start);
  for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    const [before, step] = [fit, newtonStep(family, data, fit.means)];
    const negligible = TOLERANCE * (before.deviance + 0.1);
    for (let length = 1; fit === before && length > 1e-9; length /= 2) {
      const tried = evaluate(before.coefficients.map((value, j) => value + length * step[j]));
      if (tried.deviance <= before.deviance + negligible) fit = tried;
    }
    if (before.deviance - fit.deviance <= negligible) break;
  }
  return { coefficients: fit.coefficients, deviance: fit.deviance };
}
