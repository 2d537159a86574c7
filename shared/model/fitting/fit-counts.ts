import { sum } from '../../numeric/vectors.ts';
import type { Observations } from '../encoding/observations.ts';
import type { CountShape } from '../first-stage/count-distribution.ts';
import { type CountStage, countOf, type Line, type Predictor } from '../first-stage/stage.ts';
import { improvedShape, logLikelihood, type ShapeFreedom, shapeRowsOf } from './count-shape.ts';
import { counting } from './likelihoods.ts';
import type { PileUps } from './pile-ups.ts';
import type { Outcome, PredictorFitter } from './predictor-fit.ts';
import { type Regression, SETTLED, settle } from './regression.ts';

/** The shape has settled when a step adds less than this to its log-likelihood. */
const SETTLED_GAIN = 0.1;
const SOME_NEVER: Line = { intercept: -2, slope: 0 };

interface CountFit extends ShapeFreedom {
  readonly predictor: Predictor;
  readonly shape: CountShape;
  readonly logLikelihood: number;
}

function refit(regression: Regression, start: Omit<CountFit, 'logLikelihood'>): CountFit {
  let { shape } = start;
  regression.moveTo(start.predictor);
  settle(() => {
    const improved = improvedShape(regression, shape, start);
    shape = improved.shape;
    return (SETTLED / SETTLED_GAIN) * Math.max(improved.gain, regression.step(counting(shape)));
  });
  return { ...start, shape, predictor: regression.predictor, logLikelihood: logLikelihood(regression, shape) };
}

export const countsOn =
  (grid: Pick<CountStage, 'least' | 'step' | 'cap'>): Outcome =>
  (responses) =>
    responses.map((y) => Math.round(countOf(grid, y)));

/**
 * A negative binomial with a log link. Its size may vary with its mean, and some drivers may never have any, where
 * Schwarz's criterion says that the data shows it.
 */
export function fitCounts(
  fitter: PredictorFitter,
  sample: Observations,
  { floor: least = 0, step = 1, cap }: PileUps,
): CountStage {
  const counts = countsOn({ least, step, cap });
  // The mean of the logs is hardly moved by a wild count, and is near enough to start from.
  const start = Math.expm1(sum(counts(sample.response, sample.response).map(Math.log1p)) / sample.response.length);
  const regression = fitter.start(counts, Math.log(start), true);
  const geometric = { size: { intercept: 0, slope: 0 } };
  // The shape is judged against the means, so they come first.
  settle(() => regression.step(counting(geometric)) / sample.response.length);

  const price = Math.log(shapeRowsOf(regression)) / 2;
  const plain = refit(regression, { predictor: regression.predictor, shape: geometric, hasSlope: false });
  const sloped = refit(regression, { ...plain, hasSlope: true });
  const unmixed = sloped.logLikelihood - plain.logLikelihood > price ? sloped : plain;
  const mixed = refit(regression, { ...unmixed, shape: { ...unmixed.shape, never: SOME_NEVER } });
  const { predictor, shape } = mixed.logLikelihood - unmixed.logLikelihood > 2 * price ? mixed : unmixed;

  const likelihood = counting(shape);
  regression.moveTo(predictor);
  settle(() => regression.step(likelihood));
  return {
    kind: 'count',
    least,
    step,
    cap,
    mean: regression.predictor,
    standardErrors: regression.standardErrors(likelihood),
    ...shape,
    knots: fitter.knotsOn(regression.predictor, counts),
  };
}
