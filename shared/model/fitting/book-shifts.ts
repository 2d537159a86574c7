import { Encoder } from '../encoding/encoder.ts';
import { shiftedVariables } from '../encoding/encoding.ts';
import type { Observations } from '../encoding/observations.ts';
import { predict } from '../first-stage/predictors.ts';
import { type Adaptation, regressionsOf } from './adapt.ts';
import { CategorySums, type CategoryTotals } from './credibility.ts';
import { withCredibleShifts } from './regression.ts';

// A predictor's coefficients need only the sample, but a thin category's shift needs every row that it has.

const MOST_PASSES = 4;
/** The mean squared change of the shifts, in standard errors, at which another reading of the book is not worth it. */
const SETTLED_SHIFTS = 0.25;

export interface ShiftQuestion {
  readonly adaptation: Adaptation;
  /** Places among its regressions. */
  readonly unsettled: readonly number[];
  /** A place among the variables that have shifts. */
  readonly shifted: number;
}

/** What some rows say of one variable's categories, in each unsettled regression. */
export async function shiftSums(
  { adaptation, unsettled, shifted }: ShiftQuestion,
  blocks: AsyncIterable<Observations>,
): Promise<CategoryTotals[]> {
  const encoder = new Encoder(adaptation.encoding);
  const variable = shiftedVariables(adaptation.encoding)[shifted];
  const regressions = regressionsOf(adaptation).filter((_, place) => unsettled.includes(place));
  const sums = regressions.map(({ predictor }) => new CategorySums(predictor.shifts[shifted].values.length));
  for await (const block of blocks) {
    for (const piece of encoder.pieces(block)) {
      const responses = block.response.subarray(piece.first, piece.first + piece.rows);
      regressions.forEach(({ predictor, outcome, likelihood }, k) => {
        const derivatives = likelihood.derivatives(outcome(responses, piece.y), predict(piece, predictor));
        sums[k].add(piece.categories[variable], derivatives, piece.weights);
      });
    }
  }
  return sums;
}

/** Moves the sample's shifts to those of the whole book. `survey` gives the `shiftSums` of each of its parts. */
export async function withBookShifts(
  sampled: Adaptation,
  survey: (question: ShiftQuestion) => Promise<CategoryTotals[][]>,
): Promise<Adaptation> {
  let adaptation = sampled;
  let unsettled = [...regressionsOf(adaptation).keys()];
  for (let pass = 0; pass < MOST_PASSES && unsettled.length > 0; pass++) {
    const movements = unsettled.map(() => 0);
    for (const shifted of shiftedVariables(adaptation.encoding).keys()) {
      const parts = await survey({ adaptation, unsettled, shifted });
      for (const [k, place] of unsettled.entries()) {
        const { predictor, likelihood, replaced } = regressionsOf(adaptation)[place];
        const sums = new CategorySums(predictor.shifts[shifted].values.length);
        for (const part of parts) sums.merge(part[k]);
        const next = withCredibleShifts(predictor, shifted, sums, likelihood);
        adaptation = replaced(next.predictor);
        movements[k] = Math.max(movements[k], next.movement);
      }
    }
    unsettled = unsettled.filter((_, k) => movements[k] > SETTLED_SHIFTS);
  }
  return adaptation;
}
