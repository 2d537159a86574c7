import { cholesky, solveCholesky } from '../../numeric/cholesky.ts';
import { CountDistribution, type CountShape } from '../first-stage/count-distribution.ts';
import type { Line } from '../first-stage/stage.ts';
import { activeChance, isWildCount } from './likelihoods.ts';
import type { Regression } from './regression.ts';

/** The shape has few parameters, and the anchors correct its errors, so this many rows are plenty. */
const SHAPE_ROWS = 10_000;
/** What a count that is left out of the fit costs, so that fits which leave out different rows can be compared. */
const WILD_LOG_CHANCE = -20;
const NUDGE = 1e-4;

/** Which of the shape's parameters are estimated, besides the size's intercept. */
export interface ShapeFreedom {
  readonly hasSlope: boolean;
}

type Counts = Pick<Regression, 'y' | 'predicted' | 'weights'>;

export const shapeRowsOf = ({ y }: Counts): number => Math.min(y.length, SHAPE_ROWS);

/** The sample's order is that of its hashes, so its first rows are a sample too. */
export function logLikelihood(counts: Counts, shape: CountShape): number {
  const { y, predicted, weights } = counts;
  const distribution = new CountDistribution(shape);
  let total = 0;
  for (let i = 0, rows = shapeRowsOf(counts); i < rows; i++) {
    const { mean } = distribution.at(predicted[i]);
    total += weights[i] * (isWildCount(y[i], mean) ? WILD_LOG_CHANCE : distribution.logChance(y[i]));
  }
  return total;
}

function moved({ size, never }: CountShape, step: ArrayLike<number>, length: number): CountShape {
  const along = ({ intercept, slope }: Line, at: number): Line => ({
    intercept: intercept + length * step[at],
    slope: slope + length * step[at + 1],
  });
  return { size: along(size, 0), never: never && along(never, 2) };
}

/** One step of Berndt, Hall, Hall and Hausman's method for the size and the chance of never, with the means held. */
export function improvedShape(
  counts: Counts,
  shape: CountShape,
  { hasSlope }: ShapeFreedom,
): { shape: CountShape; gain: number } {
  const { y, predicted, weights } = counts;
  const [distribution, nudged] = [shape, moved(shape, [1, 0, 0, 0], NUDGE)].map((own) => new CountDistribution(own));
  const [gradient, scores, products] = [4, 4, 16].map((length) => new Float64Array(length));
  let before = 0;
  for (let i = 0, rows = shapeRowsOf(counts); i < rows; i++) {
    const { mean, never } = distribution.at(predicted[i]);
    const isWild = isWildCount(y[i], mean);
    const logChance = isWild ? WILD_LOG_CHANCE : distribution.logChance(y[i]);
    before += weights[i] * logChance;
    if (isWild) continue;
    scores[0] = (nudged.at(predicted[i]).logChance(y[i]) - logChance) / NUDGE;
    scores[1] = hasSlope ? scores[0] * predicted[i] : 0;
    scores[2] = shape.never ? 1 - activeChance(distribution, y[i]) - never : 0;
    scores[3] = scores[2] * predicted[i];
    for (let a = 0; a < 4; a++) {
      gradient[a] += weights[i] * scores[a];
      for (let b = 0; b <= a; b++) products[4 * a + b] += weights[i] * scores[a] * scores[b];
    }
  }
  const step = solveCholesky(cholesky(products, 4, 1e-10), gradient);
  const longest = Math.min(1, 1.5 / Math.max(...step.map(Math.abs)));
  for (let length = longest; length > longest / 30; length /= 3) {
    const tried = moved(shape, step, length);
    const gain = logLikelihood(counts, tried) - before;
    if (gain > 0) return { shape: tried, gain };
  }
  return { shape, gain: 0 };
}
