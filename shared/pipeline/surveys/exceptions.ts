import { type Relation, Relations } from '../../model/encoding/relations.ts';
import { type TrainingEncoding, trainingEncoder } from '../../model/fitting/training-encoder.ts';
import type { Frame } from '../../quantile/frame.ts';
import { type Picked, type Picker, pickedAmong, sampleOf } from '../sample/picked-rows.ts';
import type { TrainingSet } from '../workspace/records.ts';
import { trainingBlocks } from '../workspace/training.ts';
import type { Survey } from './surveyor.ts';

interface ExceptionQuestion {
  readonly set: TrainingSet;
  readonly training: TrainingEncoding;
  readonly frame: Frame;
  readonly dropped: readonly Relation[];
  /** Counted from 1. Each search has its own reasons, so that its rows displace none that were found before. */
  readonly search: number;
}

function exceptionPicker({ training, frame, dropped, search }: ExceptionQuestion): Picker {
  const encoder = trainingEncoder(training);
  const relations = new Relations(dropped, frame.centre);
  const firstReason = -search * (encoder.columns + 1);
  return ({ rows }, reasons) => {
    for (const piece of encoder.pieces(rows)) {
      const fittedAt = (row: number): number => piece.law?.fitted(row, piece.y[row], 0.5) ?? piece.y[row];
      for (let i = 0; i < piece.y.length && frame.responseScale === 0; i++)
        if (Math.abs(fittedAt(i) - frame.responseCentre) > 0) reasons[piece.first + i] = firstReason - 1;
      for (const { row, relation } of relations.brokenIn(piece))
        if (!Number.isNaN(fittedAt(row))) reasons[piece.first + row] = firstReason + relation;
    }
  };
}

/** Some rows that show a column, or the response, to vary where the sample says that it does not. */
export const EXCEPTIONS_SURVEY: Survey<ExceptionQuestion, Picked> = {
  name: 'exceptions',
  async answer({ run, job, blocks }, question) {
    const training = trainingBlocks(run.ofModel(job.model, question.set), blocks);
    return sampleOf([await pickedAmong(training, exceptionPicker(question))]);
  },
};
