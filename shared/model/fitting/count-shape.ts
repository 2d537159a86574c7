import { cholesky, solveCholesky } from '../../numeric/cholesky.ts';
import { dot, plusScaled, sum, timesEach } from '../../numeric/vectors.ts';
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

/** For each of the sample's first rows. Its order is that of its hashes, so those are a sample too. */
function logChances(counts: Counts, shape: CountShape): Float64Array {
  const { y, predicted } = counts;
  const distribution = new CountDistribution(shape);
  const chances = new Float64Array(shapeRowsOf(counts));
  for (let i = 0; i < chances.length; i++) {
    const { mean } = distribution.at(predicted[i]);
    chances[i] = isWildCount(y[i], mean) ? WILD_LOG_CHANCE : distribution.logChance(y[i]);
  }
  return chances;
}

export const logLikelihood = (counts: Counts, shape: CountShape): number =>
  dot(logChances(counts, shape), counts.weights);

/** How each row's log chance changes with the log odds of never. */
function neverScores(counts: Counts, shape: CountShape): Float64Array {
  const { y, predicted } = counts;
  const distribution = new CountDistribution(shape);
  const scores = new Float64Array(shapeRowsOf(counts));
  for (let i = 0; i < scores.length && shape.never; i++) {
    const { mean, never } = distribution.at(predicted[i]);
    if (!isWildCount(y[i], mean)) scores[i] = 1 - activeChance(distribution, y[i]) - never;
  }
  return scores;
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
  const { predicted, weights } = counts;
  const chances = logChances(counts, shape);
  const before = dot(chances, weights);
  const change = plusScaled(logChances(counts, moved(shape, [1, 0, 0, 0], NUDGE)), -1, chances);
  const none = new Float64Array(chances.length);
  const [ofSize, ofNever] = [plusScaled(none, 1 / NUDGE, change), neverScores(counts, shape)];
  const scores = [ofSize, hasSlope ? timesEach(ofSize, predicted) : none, ofNever, timesEach(ofNever, predicted)];
  const weighted = scores.map((own) => timesEach(own, weights));
  const gradient = weighted.map(sum);
  const products = Float64Array.from(weighted.flatMap((own) => scores.map((other) => dot(own, other))));
  const step = solveCholesky(cholesky(products, 4, 1e-10), gradient);
  const longest = Math.min(1, 1.5 / Math.max(...step.map(Math.abs)));
  for (let length = longest; length > longest / 30; length /= 3) {
    const tried = moved(shape, step, length);
    const gain = logLikelihood(counts, tried) - before;
    if (gain > 0) return { shape: tried, gain };
  }
  return { shape, gain: 0 };
}
