import { median } from '../../numeric/order-statistics.ts';
import { norm, plusScaled, present, sum } from '../../numeric/vectors.ts';
import type { Observations } from '../encoding/observations.ts';
import { AMOUNT_SCALES } from '../first-stage/amount-scales.ts';
import { type Mass, type MassStage, type Predictor, SCALE_NAMES } from '../first-stage/stage.ts';
import { BINARY, huber } from './likelihoods.ts';
import type { PileUps } from './pile-ups.ts';
import type { Outcome, PredictorFitter } from './predictor-fit.ts';
import { type Regression, settle } from './regression.ts';

/** A normal variable's standard deviation is this many times its median distance from its centre. */
const SPREADS_PER_DEVIATION = 1.4826;

/** Huber's regression of a smooth outcome, on the sample. */
function robustFit(fitter: PredictorFitter, outcome: Outcome): { regression: Regression; spread: number } {
  const regression = fitter.start(outcome, 0);
  const { coefficients, shifts } = regression.predictor;
  regression.moveTo({ coefficients: coefficients.with(0, median(present(regression.y))), shifts });
  let spread = 1;
  settle(() => {
    const distances = regression.y
      .map((y, i) => Math.abs(y - regression.predicted[i]))
      .filter((distance) => distance > 0);
    if (distances.length === 0) return 0;
    spread = SPREADS_PER_DEVIATION * median(distances);
    return regression.step(huber(spread));
  });
  return { regression, spread };
}

export interface Smooth {
  readonly predictor: Predictor;
  readonly spread: number;
}

/** Its shifts are taken from a smooth outcome before the anchors are fitted to it. */
export function fitSmooth(fitter: PredictorFitter, outcome: Outcome): Smooth {
  const { regression, spread } = robustFit(fitter, outcome);
  return { predictor: regression.predictor, spread };
}

/** Whether a row is at the floor, or whether one that is not is at the cap. */
export function atMass({ floor = -Infinity, cap = Infinity }: PileUps, end: 'floor' | 'cap'): Outcome {
  if (end === 'floor') return (responses) => responses.map((y) => Number(y <= floor));
  return (responses) => responses.map((y) => (y <= floor ? Number.NaN : Number(y >= cap)));
}

/** The rows strictly between the floor and the cap, on a scale. */
export function amountsBetween(
  { floor = -Infinity, cap = Infinity }: PileUps,
  scale: MassStage['scale'],
  origin: number,
): Outcome {
  const { apply } = AMOUNT_SCALES[scale];
  return (responses) => responses.map((y) => (y > floor && y < cap ? apply(y - origin, cap - origin) : Number.NaN));
}

/** So many amounts are enough to choose among a few scales. */
const SCALE_ROWS = 5000;

/** Box and Cox's choice: the scale on which a linear model with one spread makes the amounts likeliest. */
function likeliestScale(
  fitter: PredictorFitter,
  all: Float64Array,
  pileUps: PileUps,
  origin: number,
): MassStage['scale'] {
  const span = (pileUps.cap ?? Infinity) - origin;
  const known = present(all);
  const arePositive = known.every((amount) => amount > 0);
  const rows = Math.ceil((all.length * SCALE_ROWS) / known.length);
  const [some, amounts] = [fitter.onFirst(rows), present(all.subarray(0, rows))];
  const candidates = SCALE_NAMES.filter(
    (name) => name === 'identity' || (arePositive && (name !== 'logit' || span < Infinity)),
  );
  const likelihoods = candidates.map((name) => {
    const { y, predicted } = robustFit(some, amountsBetween(pileUps, name, origin)).regression;
    const residuals = present(plusScaled(y, -1, predicted));
    const stretch = sum(amounts.map((amount) => AMOUNT_SCALES[name].logSlope(amount, span)));
    return stretch - amounts.length * Math.log(norm(residuals));
  });
  return candidates[likelihoods.indexOf(Math.max(...likelihoods))];
}

/** The chance of the floor and of the cap, and the scale for the rows between them. */
export function fitMasses(fitter: PredictorFitter, sample: Observations, pileUps: PileUps): MassStage {
  const origin = pileUps.floor ?? 0;
  const between = amountsBetween(pileUps, 'identity', origin);
  function massAt(end: 'floor' | 'cap'): Mass | undefined {
    const value = pileUps[end];
    if (value === undefined) return undefined;
    const regression = fitter.start(atMass(pileUps, end), 0);
    settle(() => regression.step(BINARY));
    return { value, chance: regression.predictor, knots: fitter.knotsOn(regression.predictor, between) };
  }
  return {
    kind: 'masses',
    floor: massAt('floor'),
    cap: massAt('cap'),
    scale: likeliestScale(fitter, between(sample.response, sample.response), pileUps, origin),
    origin,
  };
}
