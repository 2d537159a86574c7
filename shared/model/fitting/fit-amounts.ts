import { median } from '../../numeric/order-statistics.ts';
import { norm, plusScaled, present, sum } from '../../numeric/vectors.ts';
import type { Observations } from '../encoding/observations.ts';
import { AMOUNT_SCALES } from '../first-stage/amount-scales.ts';
import { type Mass, type MassStage, SCALE_NAMES, type Shifts } from '../first-stage/stage.ts';
import { BINARY, huber } from './likelihoods.ts';
import type { PileUps } from './pile-ups.ts';
import type { Outcome, PredictorFitter } from './predictor-fit.ts';
import { type Regression, settle } from './regression.ts';
import type { Influence } from './training-encoder.ts';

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

/** The shifts to take from a smooth outcome before the anchors are fitted to it. */
export async function fitShifts(
  fitter: PredictorFitter,
  outcome: Outcome,
): Promise<{ shifts: Shifts[]; influence: Influence }> {
  const { regression, spread } = robustFit(fitter, outcome);
  const { predictor, gains } = await fitter.onAllRows(regression.predictor, outcome, huber(spread));
  return { shifts: predictor.shifts, influence: { gains, smooth: { coefficients: predictor.coefficients, spread } } };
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
export async function fitMasses(fitter: PredictorFitter, sample: Observations, pileUps: PileUps): Promise<MassStage> {
  const { floor, cap } = pileUps;
  const origin = floor ?? 0;
  const between = amountsBetween(pileUps, 'identity', origin);
  async function massAt(value: number, outcome: Outcome): Promise<Mass> {
    const regression = fitter.start(outcome, 0);
    settle(() => regression.step(BINARY));
    const { predictor: chance } = await fitter.onAllRows(regression.predictor, outcome, BINARY);
    return { value, chance, knots: fitter.knotsOn(chance, between) };
  }
  const isAtCap = (y: number): number => (y <= (floor ?? -Infinity) ? Number.NaN : Number(y >= (cap ?? Infinity)));
  return {
    kind: 'masses',
    floor:
      floor === undefined ? undefined : await massAt(floor, (responses) => responses.map((y) => Number(y <= floor))),
    cap: cap === undefined ? undefined : await massAt(cap, (responses) => responses.map(isAtCap)),
    scale: likeliestScale(fitter, between(sample.response, sample.response), pileUps, origin),
    origin,
  };
}
