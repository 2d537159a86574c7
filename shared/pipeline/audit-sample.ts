import { InputError } from '../errors.ts';
import type { Cells } from '../model/cells.ts';
import { encodingOf, mergeCensuses, withKnots } from '../model/census.ts';
import { Encoder } from '../model/encoder.ts';
import type { Encoding } from '../model/encoding.ts';
import type { Model } from '../model/model.ts';
import { Relations } from '../model/relations.ts';
import { sum } from '../numeric/vectors.ts';
import { type Frame, frameOf } from '../quantile/frame.ts';
import type { Design } from '../quantile/whitening.ts';
import { counted, whole } from '../wording.ts';
import { chancePicker } from './chance-picker.ts';
import { countRejections } from './rejections.ts';
import { AUDIT_ROWS, BY_CHANCE, type Picker, SamplePool } from './sample-pool.ts';
import { formulaIn, sampleIn, trainingBlocks } from './training.ts';
import type { Agreement, Plan, Screening, Workspace } from './workspace.ts';

export interface AuditSample {
  /** Every column but the id. */
  readonly cells: readonly Cells[];
  readonly encoding: Encoding;
  readonly design: Design;
  readonly frame: Frame;
  /** Whether it holds every training row. */
  readonly isWhole: boolean;
}

/** The frame's redundant columns, each with a bound that no row of the sample can pass. */
export function droppedIn({ dependencies }: Frame): Model['dropped'] {
  return dependencies.map(({ column, relation, tolerance }) => ({
    column,
    relation: [...relation],
    tolerance: 1.01 * Math.sqrt(AUDIT_ROWS) * tolerance + 1e-12,
  }));
}

/** Up to 50,000 training rows, chosen by their own hashes, that show every category and every independent column. */
export async function auditSample(
  space: Workspace,
  plan: Plan,
  agreement: Agreement,
  screenings: readonly Screening[],
): Promise<AuditSample> {
  const rows = sum(screenings.map((screening) => screening.rows));
  if (rows <= formulaIn(plan).terms.length + 1) throw tooFewRows(rows, formulaIn(plan).terms.length + 1, screenings);
  const censuses = screenings
    .map((screening) => screening.censuses)
    .reduce((a, b) => a.map((census, k) => mergeCensuses(census, b[k])));
  const unknotted = encodingOf(formulaIn(plan), censuses);
  const pool = new SamplePool();
  async function gather(picker: Picker): Promise<number> {
    let found = 0;
    for await (const block of trainingBlocks(space, agreement)) found += pool.add(block, picker);
    return found;
  }

  const isWhole = rows <= AUDIT_ROWS;
  await gather(
    isWhole ? (_, reasons) => reasons.fill(BY_CHANCE) : await chancePicker(space, plan, unknotted, screenings),
  );
  let cells = pool.cells();
  const encoding = withKnots(unknotted, cells, sampleIn(plan, cells).weights);
  const encoder = new Encoder(encoding);
  if (rows <= encoder.columns) throw idAsCovariate(encoding, rows) ?? tooFewRows(rows, encoder.columns, screenings);
  for (let round = 1; ; round++) {
    const sample = sampleIn(plan, cells);
    const design = encoder.design(sample.cells, sample.weights);
    const frame = frameOf(design);
    const isDoubtful = !isWhole && (frame.dependencies.length > 0 || frame.responseScale === 0);
    if (!isDoubtful || (await gather(exceptionPicker(plan, encoder, frame, round))) === 0)
      return { cells, encoding, design, frame, isWhole };
    if (round > encoder.columns) throw new Error('The audit sample did not settle which columns are redundant.');
    cells = pool.cells();
  }
}

function idAsCovariate({ variables }: Encoding, rows: number): InputError | undefined {
  const unique = variables.find((variable) => variable.kind === 'category' && variable.categories.length > 0.9 * rows);
  if (!unique) return undefined;
  return new InputError(
    `"${unique.column}" has a different value in nearly every row, which leaves too few rows to fit on. ` +
      'If it is an id, give it to --id and take it out of the formula.',
  );
}

function tooFewRows(rows: number, coefficients: number, screenings: readonly Screening[]): InputError {
  const [commonest] = countRejections(screenings.flatMap((screening) => screening.rejections));
  const cause = commonest
    ? ` ${counted(commonest.rows, 'row')} went for one reason: ${commonest.column || 'row'}: ${commonest.reason}.`
    : '';
  return new InputError(
    `There are too few usable rows: ${whole(rows)}, for ${counted(coefficients, 'coefficient')}.${cause} Give more rows, or fewer terms.`,
  );
}

/** Picks the rows that show a column, or the response, to vary where the sample says that it does not. */
function exceptionPicker(plan: Plan, encoder: Encoder, frame: Frame, round: number): Picker {
  const relations = new Relations(droppedIn(frame), frame.centre);
  const firstReason = -round * (encoder.columns + 1);
  return ({ cells }, reasons) => {
    for (const piece of encoder.pieces(sampleIn(plan, cells).cells)) {
      for (let i = 0; i < piece.y.length && frame.responseScale === 0; i++)
        if (piece.y[i] !== frame.responseCentre) reasons[piece.first + i] = firstReason - 1;
      for (const { row, relation } of relations.brokenIn(piece)) reasons[piece.first + row] = firstReason + relation;
    }
  };
}
