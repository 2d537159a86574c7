import { type Encoding, layoutOf, offsetVariables, shiftedVariables } from '../encoding/encoding.ts';
import type { Observations } from '../encoding/observations.ts';
import type { FirstStage, Predictor } from '../first-stage/stage.ts';
import type { FittedShifts } from './credibility.ts';
import { amountsBetween, atMass, fitMasses, fitSmooth, type Smooth } from './fit-amounts.ts';
import { countsOn, fitCounts } from './fit-counts.ts';
import { BINARY, counting, huber } from './likelihoods.ts';
import { type PileUps, pileUpsOf } from './pile-ups.ts';
import { type Outcome, PredictorFitter } from './predictor-fit.ts';
import type { Likelihood } from './regression.ts';
import type { TrainingEncoding } from './training-encoder.ts';

/** The anchors need this many rows for each column, of those that are at neither the floor nor the cap. */
const ROWS_PER_COLUMN = 3;

/** What `--method auto` adds to an encoding, while its predictors' shifts may still move. */
export interface Adaptation {
  /** The terms that the predictors are fitted on. */
  readonly encoding: Encoding;
  readonly pileUps: PileUps;
  readonly stage?: FirstStage;
  /** The regression that gives the anchors' own shifts. A count has none. */
  readonly smooth?: Smooth;
}

/** A first stage needs to know the mileage, so an offset becomes a term, and the anchors may then correct it. */
function withOffsetsAsTerms(encoding: Encoding): Encoding {
  const { floor: _, ...response } = encoding.response;
  return { ...encoding, response, terms: [...offsetVariables(encoding).map((k) => [k]), ...encoding.terms] };
}

const smoothOutcome = ({ pileUps, stage }: Adaptation): Outcome =>
  stage?.kind === 'masses' ? amountsBetween(pileUps, stage.scale, stage.origin) : (_, encoded) => encoded;

/** Fits a first stage for counts, zeros or a cap, and the categories' shifts, to a sample. */
export function adapted(encoding: Encoding, sample: Observations): Adaptation {
  const pileUps = pileUpsOf(sample);
  const staged = withOffsetsAsTerms(encoding);
  if (pileUps.step)
    return { encoding: staged, pileUps, stage: fitCounts(new PredictorFitter(staged, sample), sample, pileUps) };

  const { floor = -Infinity, cap = Infinity } = pileUps;
  const between = sample.response.reduce((count, y) => count + Number(y > floor && y < cap), 0);
  const hasMasses = between < sample.response.length && between > ROWS_PER_COLUMN * layoutOf(staged).columns;
  const hasShifts = shiftedVariables(encoding).length > 0;
  if (!hasMasses && !hasShifts) return { encoding, pileUps };
  const fitter = new PredictorFitter(hasMasses ? staged : encoding, sample);
  const unshifted: Adaptation = hasMasses
    ? { encoding: staged, pileUps, stage: fitMasses(fitter, sample, pileUps) }
    : { encoding, pileUps };
  return hasShifts ? { ...unshifted, smooth: fitSmooth(fitter, smoothOutcome(unshifted)) } : unshifted;
}

interface AdaptedRegression {
  readonly predictor: Predictor;
  readonly outcome: Outcome;
  readonly likelihood: Likelihood;
  /** The adaptation with another predictor in this one's place. */
  replaced(predictor: Predictor): Adaptation;
}

/** The last is the one whose shifts the anchors see. */
export function regressionsOf(adaptation: Adaptation): AdaptedRegression[] {
  const { pileUps, stage, smooth } = adaptation;
  const regressions: AdaptedRegression[] = [];
  if (stage?.kind === 'count')
    regressions.push({
      predictor: stage.mean,
      outcome: countsOn(stage),
      likelihood: counting(stage),
      replaced: (mean) => ({ ...adaptation, stage: { ...stage, mean } }),
    });
  for (const end of ['floor', 'cap'] as const) {
    if (stage?.kind !== 'masses' || !stage[end]) continue;
    const mass = stage[end];
    regressions.push({
      predictor: mass.chance,
      outcome: atMass(pileUps, end),
      likelihood: BINARY,
      replaced: (chance) => ({ ...adaptation, stage: { ...stage, [end]: { ...mass, chance } } }),
    });
  }
  if (smooth)
    regressions.push({
      predictor: smooth.predictor,
      outcome: smoothOutcome(adaptation),
      likelihood: huber(smooth.spread),
      replaced: (predictor) => ({ ...adaptation, smooth: { ...smooth, predictor } }),
    });
  return regressions;
}

// Sums over a book differ in their last digits with the order of its rows, and the scores must not.
const round = (value: number): number => Number(value.toPrecision(6));

/** A predictor as model.json holds it. */
const stored = ({ coefficients, shifts }: Predictor): Predictor => ({
  coefficients,
  shifts: shifts.map(({ variable, values, priorRows }) => ({
    variable,
    values: values.map(round),
    priorRows: priorRows && round(priorRows),
  })),
});

/** The encoding with all that was added to it. */
export function finished(adaptation: Adaptation): TrainingEncoding {
  const regressions = regressionsOf(adaptation);
  const { encoding, stage, smooth } = regressions.reduce(
    (partly, { predictor }, place) => regressionsOf(partly)[place].replaced(stored(predictor)),
    adaptation,
  );
  const seen: readonly FittedShifts[] = regressions.at(-1)?.predictor.shifts ?? [];
  const influence = {
    gains: seen.map(({ gains = [] }) => gains.map(round)),
    smooth: smooth && { coefficients: smooth.predictor.coefficients, spread: smooth.spread },
  };
  return {
    encoding: { ...encoding, stage, shifts: smooth?.predictor.shifts },
    influence: seen.length > 0 ? influence : undefined,
  };
}
