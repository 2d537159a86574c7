import { methodOf } from '../../config/options.ts';
import { InputError } from '../../errors.ts';
import { countRejections } from '../../evidence/rejection-counts.ts';
import { encodingOf, mergeAllCensuses, withinLimit, withKnots } from '../../model/encoding/census.ts';
import type { Encoder } from '../../model/encoding/encoder.ts';
import { type EncodedVariable, type Encoding, layoutOf } from '../../model/encoding/encoding.ts';
import { Relations } from '../../model/encoding/relations.ts';
import { wideFactorOf } from '../../model/encoding/wide-factor.ts';
import { adapted } from '../../model/fitting/adapt.ts';
import { withThinCategoriesPooled } from '../../model/fitting/thin-categories.ts';
import { type TrainingEncoding, trainingEncoder } from '../../model/fitting/training-encoder.ts';
import { wildLimits } from '../../model/fitting/wild-values.ts';
import type { Model } from '../../model/model.ts';
import { sum } from '../../numeric/vectors.ts';
import { type Frame, frameOf } from '../../quantile/frame.ts';
import type { Design } from '../../quantile/whitening.ts';
import { withSplines } from '../../scorecard/formulas.ts';
import { counted, whole } from '../../wording.ts';
import type { FilteredShard, FitPlan } from '../workspace/records.ts';
import { fittedBlocks, type TrainingBlock, trainingBlocks } from '../workspace/training.ts';
import type { ModelSpace, Workspace } from '../workspace/workspace.ts';
import { chancePicker, drawKeys } from './chance-picker.ts';
import { copyDrawer, hasRepeatedKeys, keyDraws } from './draws.ts';
import { gatheredParts, storedPicker } from './gathering.ts';
import { filterShard, type ModelJob, RowFilter } from './row-filter.ts';
import { AUDIT_ROWS, BY_CHANCE, type Picker, SamplePool } from './sample-pool.ts';

export interface AuditSample extends Pick<FitPlan, 'encoding' | 'influence' | 'frame' | 'rows' | 'draws'> {
  readonly block: TrainingBlock;
  /** What the anchors are fitted to. */
  readonly design: Design;
  readonly filtered: readonly FilteredShard[];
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

interface Drawn {
  readonly space: ModelSpace;
  readonly filtered: readonly FilteredShard[];
  readonly rows: number;
  readonly encoding: Encoding;
  readonly pool: SamplePool;
}

async function gather(pool: SamplePool, blocks: AsyncIterable<TrainingBlock>, picker: Picker): Promise<number> {
  let found = 0;
  for await (const block of blocks) found += pool.add(block, picker);
  return found;
}

/** The encoding as far as the shards' counts settle it: without its splines' inner knots, or any first stage. */
export function countedEncoding({ plan, model }: ModelJob, filtered: readonly FilteredShard[]): Encoding {
  const formula = plan.formulas[model];
  const rows = sum(filtered.map((shard) => shard.rows));
  if (rows <= formula.terms.length + 1) throw tooFewRows(rows, formula.terms.length + 1, filtered);
  const censuses = mergeAllCensuses(filtered.map((shard) => shard.censuses));
  const written = encodingOf(
    plan.columns.card ? withSplines(formula, plan.options, censuses.covariates, rows) : formula,
    censuses,
  );
  refuseIdAsCovariate(written, rows);
  return withinLimit(methodOf(plan.options) === 'auto' ? withThinCategoriesPooled(written) : written);
}

/** Up to 50,000 training rows, chosen by their own hashes, that show every category that has a column. */
async function draw(space: ModelSpace, job: ModelJob, isGathered = false): Promise<Drawn> {
  const { plan, schema } = job;
  const filtered = await space.getEach('filtered', schema.shards.keys());
  const rows = sum(filtered.map((shard) => shard.rows));
  const encoding = countedEncoding(job, filtered);
  const pool = new SamplePool();
  if (isGathered) await gather(pool, gatheredParts(space, schema), await storedPicker(space, plan));
  else {
    const keys = rows > AUDIT_ROWS ? await drawKeys(space, encoding, filtered) : undefined;
    const picker: Picker = keys ? chancePicker(keys, plan, encoding, rows) : (_, reasons) => reasons.fill(BY_CHANCE);
    await gather(pool, trainingBlocks(space, schema), picker);
  }
  return { space, filtered, rows, encoding, pool };
}

/** Gives the covariates their limits. If any row is past them, the book is filtered and sampled again without it. */
async function tamed(run: Workspace, job: ModelJob, first: Drawn): Promise<{ drawn: Drawn; rows: FitPlan['rows'] }> {
  const limits = wildLimits(first.encoding, first.pool.sample().rows, first.rows);
  const limited = (drawn: Drawn): Drawn => {
    const variables = drawn.encoding.variables.map((variable, k) =>
      variable.kind === 'number' ? { ...variable, limits: limits[k] } : variable,
    );
    return { ...drawn, encoding: { ...drawn.encoding, variables } };
  };
  const { encoding } = limited(first);
  const isWild = (variable: EncodedVariable): boolean =>
    variable.kind === 'number' &&
    !!variable.limits &&
    (variable.min < variable.limits[0] || variable.max > variable.limits[1]);
  if (!encoding.variables.some(isWild)) return { drawn: { ...first, encoding }, rows: 'all' };
  const space = run.ofModel(job.model, 'tame');
  for (const shard of job.schema.shards.keys())
    await filterShard(run, job.schema, shard, [new RowFilter(space, job, encoding)]);
  return { drawn: limited(await draw(space, job)), rows: 'tame' };
}

/** Fixes a model's encoding, with any first stage, on a sample that also shows every independent column. */
export async function auditSample(run: Workspace, job: ModelJob, isGathered = false): Promise<AuditSample> {
  const { plan, schema } = job;
  const isAuto = methodOf(plan.options) === 'auto';
  const first = await draw(run.ofModel(job.model), job, isGathered);
  const { drawn, rows } = isAuto ? await tamed(run, job, first) : { drawn: first, rows: 'all' as const };
  const { space, filtered, pool } = drawn;
  const isWhole = drawn.rows <= AUDIT_ROWS;
  let block = pool.sample();
  const knotted = withKnots(drawn.encoding, block.rows);
  if (drawn.rows <= layoutOf(knotted).columns) throw tooFewRows(drawn.rows, layoutOf(knotted).columns, filtered);
  const blocks = isWhole ? undefined : () => fittedBlocks(space, schema);
  const training: TrainingEncoding = isAuto
    ? await adapted(knotted, { sample: block.rows, blocks })
    : { encoding: knotted };
  const encoder = trainingEncoder(training);
  const draws =
    training.encoding.stage?.kind !== 'count' ? undefined : hasRepeatedKeys(block) ? 'copyDraws' : 'keyDraws';
  for (let round = 1; ; round++) {
    const drawnPoints = draws && (draws === 'copyDraws' ? copyDrawer(block)(block.hashes) : keyDraws(block.keys));
    block = { ...block, rows: { ...block.rows, draws: drawnPoints } };
    const design = encoder.anchorDesign(block.rows);
    const frame = frameOf(design, wideFactorOf(training.encoding));
    const isDoubtful = !isWhole && (frame.dependencies.length > 0 || frame.responseScale === 0);
    if (
      !isDoubtful ||
      (await gather(pool, trainingBlocks(space, schema), exceptionPicker(encoder, frame, round))) === 0
    )
      return { ...training, block, design, frame, filtered, rows, draws, isWhole };
    if (round > encoder.columns) throw new Error('The audit sample did not settle which columns are redundant.');
    block = pool.sample();
  }
}

function refuseIdAsCovariate({ variables }: Encoding, rows: number): void {
  const unique = variables.find((variable) => variable.kind === 'category' && variable.categories.length > 0.9 * rows);
  if (!unique) return;
  throw new InputError(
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
      const fittedAt = (row: number): number => piece.law?.fitted(row, piece.y[row], 0.5) ?? piece.y[row];
      for (let i = 0; i < piece.y.length && frame.responseScale === 0; i++)
        if (Math.abs(fittedAt(i) - frame.responseCentre) > 0) reasons[piece.first + i] = firstReason - 1;
      for (const { row, relation } of relations.brokenIn(piece))
        if (!Number.isNaN(fittedAt(row))) reasons[piece.first + row] = firstReason + relation;
    }
  };
}
