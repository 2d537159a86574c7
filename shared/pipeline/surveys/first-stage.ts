import type { Observations } from '../../model/encoding/observations.ts';
import { isFitted, type MassStage } from '../../model/first-stage/stage.ts';
import { type ShiftQuestion, shiftSums } from '../../model/fitting/book-shifts.ts';
import type { CategoryTotals } from '../../model/fitting/credibility.ts';
import { sum } from '../../numeric/vectors.ts';
import type { FitPlan, TrainingSet } from '../workspace/records.ts';
import { fittedBlocks } from '../workspace/training.ts';
import type { Survey } from './surveyor.ts';

/** What every row says of its category's shift. */
export const SHIFTS_SURVEY: Survey<ShiftQuestion & { readonly set: TrainingSet }, CategoryTotals[]> = {
  name: 'shifts',
  answer: ({ run, job, blocks }, question) =>
    shiftSums(question, fittedBlocks(run.ofModel(job.model, question.set), blocks)),
};

export type AnchorRows = Pick<FitPlan, 'anchorRows' | 'weight'>;

/** The rows that are at neither the floor nor the cap. */
export function countBetween(stage: MassStage, { response, weights }: Observations): AnchorRows {
  let [anchorRows, weight] = [0, 0];
  for (let row = 0; row < response.length; row++) {
    if (!isFitted(stage, response[row])) continue;
    anchorRows++;
    weight += weights ? weights[row] : 1;
  }
  return { anchorRows, weight };
}

export const mergeAnchorRows = (parts: readonly AnchorRows[]): AnchorRows => ({
  anchorRows: sum(parts.map(({ anchorRows }) => anchorRows)),
  weight: sum(parts.map(({ weight }) => weight)),
});

export const BETWEEN_SURVEY: Survey<{ readonly set: TrainingSet; readonly stage: MassStage }, AnchorRows> = {
  name: 'between',
  async answer({ run, job, blocks }, { set, stage }) {
    const counts = [];
    for await (const rows of fittedBlocks(run.ofModel(job.model, set), blocks)) counts.push(countBetween(stage, rows));
    return mergeAnchorRows(counts);
  },
};
