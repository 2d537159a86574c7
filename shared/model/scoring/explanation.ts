import { TRANSFORMS } from '../../config/transforms.ts';
import { variableName } from '../../config/variable.ts';
import type { Design } from '../../quantile/whitening.ts';
import type { BatchScorer, Flag } from './batch-scorer.ts';

/** Why a driver's peers have the median that they do, and what would lower the score. */
export interface Explanation {
  /** The scale of `average`, `contributions` and `crossing`, which add up to the peers' median on it. */
  readonly scale: string;
  /** The median for the average training driver. */
  readonly average: number;
  readonly contributions: readonly { readonly term: string; readonly value: number }[];
  /** What sorting the quantiles adds, where fitted planes cross. */
  readonly crossing: number;
  /** For each target under the score, a response that reaches it, in its own units; null where none can. */
  readonly targets: readonly { readonly score: number; readonly value: number | null }[];
}

export const FLAG_MEANINGS: Readonly<Record<Flag, string>> = {
  floored: "The observed value is 0 or near it, and counts as the model's floor.",
  extrapolated: "The driver's circumstances lie outside those seen in training.",
  thin_category: 'The driver is in a category with too few rows to have real peers.',
};

const TARGETS = [75, 50];
const MEDIAN = 49;

export function explanationOf({ model, encoder, ranker }: BatchScorer, design: Design, row: number): Explanation {
  const { response } = model.encoding;
  const median = model.coefficients[MEDIAN];
  ranker.predict(design, row);
  let average = ranker.predicted[MEDIAN];
  const contributions = encoder.terms.map(({ name, start, width }) => {
    let value = 0;
    for (let j = start; j < start + width; j++)
      value += median[j] * (design.x[row * design.columns + j] - model.means[j]);
    average -= value;
    return { term: name, value };
  });

  const { apply, invert } = TRANSFORMS[response.transform];
  const least = response.floor ? apply(response.floor) : response.transform === 'sqrt' ? 0 : -Infinity;
  function valueFor(target: number): number | null {
    // A quantile that ties with higher ones scores above its own level, so go down until one will do.
    for (let k = target - 1; k >= 0; k--) {
      const y = Math.max(ranker.sorted[k], least);
      if (ranker.scoreOf(y) <= target) return y <= least + model.tolerance ? 0 : invert(y);
    }
    return null;
  }

  const score = ranker.scoreOf(design.y[row]);
  return {
    scale: variableName(response),
    average,
    contributions,
    crossing: ranker.sorted[MEDIAN] - ranker.predicted[MEDIAN],
    targets: TARGETS.filter((target) => target < score).map((target) => ({ score: target, value: valueFor(target) })),
  };
}
