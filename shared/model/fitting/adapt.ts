import { type Encoding, layoutOf, offsetVariables, shiftedVariables } from '../encoding/encoding.ts';
import { amountsBetween, fitMasses, fitShifts } from './fit-amounts.ts';
import { fitCounts } from './fit-counts.ts';
import { pileUpsOf } from './pile-ups.ts';
import { PredictorFitter, type TrainingRows } from './predictor-fit.ts';
import type { TrainingEncoding } from './training-encoder.ts';

/** The anchors need this many rows for each column, of those that are at neither the floor nor the cap. */
const ROWS_PER_COLUMN = 3;

/** A first stage needs to know the mileage, so an offset becomes a term, and the anchors may then correct it. */
function withOffsetsAsTerms(encoding: Encoding): Encoding {
  const { floor: _, ...response } = encoding.response;
  return { ...encoding, response, terms: [...offsetVariables(encoding).map((k) => [k]), ...encoding.terms] };
}

/** What `--method auto` adds to an encoding: a first stage for counts, zeros or a cap, and the categories' shifts. */
export async function adapted(encoding: Encoding, training: TrainingRows): Promise<TrainingEncoding> {
  const { sample } = training;
  const pileUps = pileUpsOf(sample);
  const staged = withOffsetsAsTerms(encoding);
  const hasShifts = shiftedVariables(encoding).length > 0;
  if (pileUps.step) {
    const { stage, influence } = await fitCounts(new PredictorFitter(staged, training), sample, pileUps);
    return { encoding: { ...staged, stage }, influence: hasShifts ? influence : undefined };
  }

  const { floor = -Infinity, cap = Infinity } = pileUps;
  const between = sample.response.reduce((count, y) => count + Number(y > floor && y < cap), 0);
  if (between < sample.response.length && between > ROWS_PER_COLUMN * layoutOf(staged).columns) {
    const fitter = new PredictorFitter(staged, training);
    const stage = await fitMasses(fitter, sample, pileUps);
    const shifted = hasShifts ? await fitShifts(fitter, amountsBetween(pileUps, stage.scale, stage.origin)) : undefined;
    return { encoding: { ...staged, stage, shifts: shifted?.shifts }, influence: shifted?.influence };
  }
  if (!hasShifts) return { encoding };
  const { shifts, influence } = await fitShifts(new PredictorFitter(encoding, training), (_, encoded) => encoded);
  return { encoding: { ...encoding, shifts }, influence };
}
