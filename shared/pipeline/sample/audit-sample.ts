import type { Formula } from '../../config/formula.ts';
import { InputError } from '../../errors.ts';
import { countRejections } from '../../evidence/rejection-counts.ts';
import { encodingOf, mergeAllCensuses, withKnots } from '../../model/encoding/census.ts';
import { Encoder } from '../../model/encoding/encoder.ts';
import type { Encoding } from '../../model/encoding/encoding.ts';
import { Relations } from '../../model/encoding/relations.ts';
import type { Model } from '../../model/model.ts';
import { sum } from '../../numeric/vectors.ts';
import { type Frame, frameOf } from '../../quantile/frame.ts';
import type { Design } from '../../quantile/whitening.ts';
import { counted, whole } from '../../wording.ts';
import type { FilteredShard, InputSchema, Plan } from '../workspace/records.ts';
import { type TrainingBlock, trainingBlocks } from '../workspace/training.ts';
import type { ModelSpace } from '../workspace/workspace.ts';
import { chancePicker } from './chance-picker.ts';
import { AUDIT_ROWS, BY_CHANCE, type Picker, SamplePool } from './sample-pool.ts';

export interface AuditSample {
  readonly block: TrainingBlock;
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

/** One model's training rows, as the earlier steps have described them. */
export interface Training {
  readonly plan: Plan;
  readonly schema: InputSchema;
  readonly formula: Formula;
  readonly filtered: readonly FilteredShard[];
}

/** Up to 50,000 training rows, chosen by their own hashes, that show every category and every independent column. */
export async function auditSample(
  space: ModelSpace,
  { plan, schema, formula, filtered }: Training,
): Promise<AuditSample> {
  const rows = sum(filtered.map((shard) => shard.rows));
  if (rows <= formula.terms.length + 1) throw tooFewRows(rows, formula.terms.length + 1, filtered);
  const censuses = mergeAllCensuses(filtered.map((shard) => shard.censuses));
  const unknotted = encodingOf(formula, censuses);
  const pool = new SamplePool();
  async function gather(picker: Picker): Promise<number> {
    let found = 0;
    for await (const block of trainingBlocks(space, schema)) found += pool.add(block, picker);
    return found;
  }

  const isWhole = rows <= AUDIT_ROWS;
  await gather(
    isWhole ? (_, reasons) => reasons.fill(BY_CHANCE) : await chancePicker(space, plan, unknotted, filtered),
  );
  let block = pool.sample();
  const encoding = withKnots(unknotted, block.rows);
  const encoder = new Encoder(encoding);
  if (rows <= encoder.columns) throw idAsCovariate(encoding, rows) ?? tooFewRows(rows, encoder.columns, filtered);
  for (let round = 1; ; round++) {
    const design = encoder.design(block.rows);
    const frame = frameOf(design);
    const isDoubtful = !isWhole && (frame.dependencies.length > 0 || frame.responseScale === 0);
    if (!isDoubtful || (await gather(exceptionPicker(encoder, frame, round))) === 0)
      return { block, encoding, design, frame, isWhole };
    if (round > encoder.columns) throw new Error('The audit sample did not settle which columns are redundant.');
    block = pool.sample();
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

function tooFewRows(rows: number, coefficients: number, filtered: readonly FilteredShard[]): InputError {
  const [commonest] = countRejections(filtered.flatMap((shard) => shard.rejections));
  const cause = commonest
    ? ` ${counted(commonest.rows, 'row')} went for one reason: ${commonest.column || 'row'}: ${commonest.reason}.`
    : '';
  return new InputError(
    `There are too few usable rows: ${whole(rows)}, for ${counted(coefficients, 'coefficient')}.${cause} Give more rows, or fewer terms.`,
  );
}

/** Picks the rows that show a column, or the response, to vary where the sample says that it does not. */
function exceptionPicker(encoder: Encoder, frame: Frame, round: number): Picker {
  const relations = new Relations(droppedIn(frame), frame.centre);
  const firstReason = -round * (encoder.columns + 1);
  return ({ rows }, reasons) => {
    for (const piece of encoder.pieces(rows)) {
      for (let i = 0; i < piece.y.length && frame.responseScale === 0; i++)
        if (piece.y[i] !== frame.responseCentre) reasons[piece.first + i] = firstReason - 1;
      for (const { row, relation } of relations.brokenIn(piece)) reasons[piece.first + row] = firstReason + relation;
    }
  };
}
