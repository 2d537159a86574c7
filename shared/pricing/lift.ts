import { Z_90 } from '../numeric/normal.ts';
import { dot, sum } from '../numeric/vectors.ts';
import { type BookExperience, type Experience, pooled } from './experience.ts';
import { fitTrend, scoreVariance } from './trend.ts';

/** With fewer Poisson claims than this, no price moves. */
const LEAST_CLAIMS = 100;
/** The lift that `claimsToDetect` is for: claims rise by this factor from a score of 50 to one of 84. */
export const MODERATE_LIFT = 1.2;
/** Lift is shown from about 2.17 standard errors on, and 0.84 more reach that four times in five. */
const DETECTABLE = 3.01;

/** What the score adds to the tariff. */
export interface Lift {
  /** The fall in Poisson deviance, on drivers whom the fit had not seen. */
  readonly gain: number;
  /** Its 90% interval. */
  readonly lower: number;
  readonly upper: number;
  /** There are claims enough, and the whole interval is above 0. */
  readonly shown: boolean;
  readonly claims: number;
  /** The fewest claims on which a price may move. */
  readonly claimsNeeded: number;
  /** About how many would show a moderate lift four times in five. */
  readonly claimsToDetect: number;
}

/**
 * Fits on all folds but one, scores the fold left out, and adds up the deviance saved. `ratiosFrom` gives claims over
 * expected claims at each score. Both it and the tariff take their overall level from the fitted folds.
 */
export function heldOutGain(
  { folds }: BookExperience,
  ratiosFrom: (experience: Experience) => ArrayLike<number>,
): number {
  const gains = folds.map((fold) => {
    const rest = pooled(folds.filter((other) => other !== fold));
    const [claims, ratios] = [sum(rest.claims), ratiosFrom(rest)];
    if (claims === 0) return 0;
    const [tariffLevel, scoreLevel] = [claims / sum(rest.expected), claims / dot(ratios, rest.expected)];
    const saved = fold.expected.map((expected, k) => {
      const rate = scoreLevel * ratios[k];
      const closer = fold.claims[k] > 0 ? fold.claims[k] * Math.log(rate / tariffLevel) : 0;
      return expected > 0 ? closer - expected * (rate - tariffLevel) : 0;
    });
    return 2 * sum(saved);
  });
  return sum(gains);
}

/** No price falls as scores rise, so a falling trend gains nothing. */
function risingTrend(experience: Experience): Float64Array {
  const { slope, ratios } = fitTrend(experience);
  return slope > 0 ? ratios : ratios.fill(1);
}

export function liftOf(experience: BookExperience, dispersion: number): Lift {
  const gain = heldOutGain(experience, risingTrend);
  // The signed root of a gain in deviance is about normal, with the dispersion as its variance.
  const [root, reach] = [Math.sign(gain) * Math.sqrt(Math.abs(gain)), Z_90 * Math.sqrt(dispersion)];
  const lower = (root - reach) * Math.abs(root - reach);
  // A loss is only the cost of fitting, and rules out no more lift than a gain of 0 does.
  const upper = (Math.max(root, 0) + reach) ** 2;
  const claims = sum(experience.claims);
  const claimsNeeded = Math.round(LEAST_CLAIMS * dispersion);
  const spread = experience.expected.filter(Boolean).length > 1 ? scoreVariance(experience.expected) : 1;
  const claimsToDetect = Number(((dispersion / spread) * (DETECTABLE / Math.log(MODERATE_LIFT)) ** 2).toPrecision(2));
  return { gain, lower, upper, shown: claims >= claimsNeeded && lower > 0, claims, claimsNeeded, claimsToDetect };
}

/** The share of actual claims against that of expected ones, from the highest score down. It starts at 0, 0. */
export function liftCurve({ claims, expected }: Experience): { expected: number; actual: number }[] {
  const shareFrom = (byScore: Float64Array, k: number): number => sum(byScore.subarray(k)) / sum(byScore);
  return [claims.length, ...[...claims.keys()].filter((k) => expected[k] > 0).reverse()].map((k) => ({
    expected: shareFrom(expected, k),
    actual: shareFrom(claims, k),
  }));
}
