import { InputError } from '../errors.ts';
import { type Cells, labelsOf, lengthOf } from '../model/cells.ts';
import { encodingOf, mergeCensuses, withKnots } from '../model/census.ts';
import { Encoder } from '../model/encoder.ts';
import type { Encoding } from '../model/encoding.ts';
import type { Model } from '../model/model.ts';
import { Relations } from '../model/relations.ts';
import { counted, whole } from '../model/wording.ts';
import { mix, unitHash } from '../numeric/hash.ts';
import { KeyCounts } from '../numeric/key-counts.ts';
import { selectRank } from '../numeric/order-statistics.ts';
import { sum } from '../numeric/vectors.ts';
import { type Frame, frameOf } from '../quantile/frame.ts';
import type { Design } from '../quantile/whitening.ts';
import { countKeys } from './key-files.ts';
import { countRejections } from './rejections.ts';
import { AUDIT_ROWS, BY_CHANCE, ROWS_PER_REASON, SamplePool } from './sample-pool.ts';
import { formulaIn, sampleIn, type TrainingBlock, trainingBlocks } from './training.ts';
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

/** The reason to keep a row, if there is one. */
type Picker = (block: TrainingBlock) => (row: number) => number | undefined;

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
    for await (const block of trainingBlocks(space, agreement)) {
      const reasonFor = picker(block);
      const [picked, reasons]: number[][] = [[], []];
      for (let row = 0, count = lengthOf(block.cells[0]); row < count; row++) {
        const reason = reasonFor(row);
        if (reason === undefined) continue;
        picked.push(row);
        reasons.push(reason);
      }
      pool.add(block, picked, reasons);
      found += picked.length;
    }
    return found;
  }

  const isWhole = rows <= AUDIT_ROWS;
  await gather(isWhole ? () => () => BY_CHANCE : await chancePicker(space, plan, unknotted, screenings, rows));
  let cells = pool.cells();
  const encoding = withKnots(unknotted, cells, sampleIn(plan, cells).weights);
  const encoder = new Encoder(encoding);
  if (rows <= encoder.columns) throw tooFewRows(rows, encoder.columns, screenings);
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

function tooFewRows(rows: number, coefficients: number, screenings: readonly Screening[]): InputError {
  const [commonest] = countRejections(screenings.flatMap((screening) => screening.rejections));
  const cause = commonest
    ? ` ${counted(commonest.rows, 'row')} went for one reason: ${commonest.column || 'row'}: ${commonest.reason}.`
    : '';
  return new InputError(
    `There are too few usable rows: ${whole(rows)}, for ${counted(coefficients, 'coefficient')}.${cause} Give more rows, or fewer terms.`,
  );
}

/** Picks the rows whose key and copy number hash lowest, and some of each category that chance might miss. */
async function chancePicker(
  space: Workspace,
  plan: Plan,
  { variables }: Encoding,
  screenings: readonly Screening[],
  rows: number,
): Promise<Picker> {
  let reasons = 0;
  const rare = variables.flatMap((variable, k) => {
    const few =
      variable.kind === 'category'
        ? variable.categories.filter((category) => category.rows * AUDIT_ROWS < ROWS_PER_REASON * rows)
        : [];
    const byKey = new Map(few.map(({ key, rows: own }) => [key, { reason: ++reasons, chance: ROWS_PER_REASON / own }]));
    return few.length > 0 ? [{ place: k + 1, byKey }] : [];
  });
  const { wanted, copies } = await lowestKeys(
    space,
    screenings,
    rows,
    Math.max(AUDIT_ROWS - reasons * ROWS_PER_REASON, AUDIT_ROWS / 2),
  );
  const taken = new KeyCounts(AUDIT_ROWS);
  const hasId = plan.columns.id !== undefined;

  return ({ cells, keys, hashes }) => {
    const categories = rare.map(({ place, byKey }) => ({
      codes: labelsOf(cells[place]).codes,
      rules: labelsOf(cells[place]).keys.map((key) => byKey.get(key)),
    }));
    return (row) => {
      const high = keys[2 * row];
      const low = keys[2 * row + 1];
      const count = wanted.get(high, low);
      // Rows of one hash are alike, so any will do; rows of one id differ, so their values choose among them.
      if (
        count > 0 &&
        (hasId ? unitHash(hashes[2 * row] ^ low) * copies.get(high, low) : taken.get(high, low)) < count
      ) {
        taken.add(high, low);
        return BY_CHANCE;
      }
      for (const { codes, rules } of categories) {
        const rule = rules[codes[row]];
        if (rule && unitHash(low) < rule.chance) return rule.reason;
      }
      return undefined;
    };
  };
}

/** How many copies of each key are among the `count` lowest, and how many such a key has in all. */
async function lowestKeys(space: Workspace, screenings: readonly Screening[], rows: number, count: number) {
  const limit = (count + 8 * Math.sqrt(count)) / rows;
  const [highs, lows, draws]: number[][] = [[], [], []];
  const copies = new KeyCounts(count);
  await countKeys(
    space,
    'keys',
    screenings.map(({ keyOffsets }) => keyOffsets),
    (high, low, total) => {
      const before = draws.length;
      for (let copy = 0; copy < total; copy++) {
        const draw = unitHash(high ^ mix((low + Math.imul(copy, 0x9e3779b1)) | 0));
        if (draw >= limit) continue;
        highs.push(high);
        lows.push(low);
        draws.push(draw);
      }
      if (draws.length > before) copies.add(high, low, total);
    },
  );
  const last = selectRank(Float64Array.from(draws), Math.min(count, draws.length) - 1);
  const wanted = new KeyCounts(2 * count);
  draws.forEach((draw, k) => {
    if (draw <= last) wanted.add(highs[k], lows[k]);
  });
  return { wanted, copies };
}

/** Picks the rows that show a column, or the response, to vary where the sample says that it does not. */
function exceptionPicker(plan: Plan, encoder: Encoder, frame: Frame, round: number): Picker {
  const relations = new Relations(droppedIn(frame), frame.centre);
  const firstReason = -round * (encoder.columns + 1);
  return ({ cells }) => {
    const reasons = new Int32Array(lengthOf(cells[0]));
    for (const piece of encoder.pieces(sampleIn(plan, cells).cells)) {
      for (let i = 0; i < piece.y.length && frame.responseScale === 0; i++)
        if (piece.y[i] !== frame.responseCentre) reasons[piece.first + i] = firstReason - 1;
      for (const { row, relation } of relations.brokenIn(piece)) reasons[piece.first + row] = firstReason + relation;
    }
    return (row) => reasons[row] || undefined;
  };
}
