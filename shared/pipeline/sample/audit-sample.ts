import { methodOf } from '../../config/options.ts';
import { InputError } from '../../errors.ts';
import { countRejections } from '../../evidence/rejection-counts.ts';
import { encodingOf, mergeAllCensuses, withinLimit, withKnots } from '../../model/encoding/census.ts';
import { type EncodedVariable, type Encoding, layoutOf } from '../../model/encoding/encoding.ts';
import { wideFactorOf } from '../../model/encoding/wide-factor.ts';
import { adapted, finished } from '../../model/fitting/adapt.ts';
import { withBookShifts } from '../../model/fitting/book-shifts.ts';
import { withThinCategoriesPooled } from '../../model/fitting/thin-categories.ts';
import { type TrainingEncoding, trainingEncoder } from '../../model/fitting/training-encoder.ts';
import { wildLimits } from '../../model/fitting/wild-values.ts';
import type { Model } from '../../model/model.ts';
import { sum } from '../../numeric/vectors.ts';
import { type Frame, frameOf } from '../../quantile/frame.ts';
import type { Design } from '../../quantile/whitening.ts';
import { withSplines } from '../../scorecard/formulas.ts';
import { counted, whole } from '../../wording.ts';
import { writeCopyDraws } from '../surveys/copies.ts';
import { EXCEPTIONS_SURVEY } from '../surveys/exceptions.ts';
import {
  type AnchorRows,
  BETWEEN_SURVEY,
  countBetween,
  mergeAnchorRows,
  SHIFTS_SURVEY,
} from '../surveys/first-stage.ts';
import { drawSample } from '../surveys/sampling.ts';
import { Surveyor } from '../surveys/surveyor.ts';
import { TAMING_SURVEY } from '../surveys/taming.ts';
import { checksumOf } from '../workspace/key-files.ts';
import type { Draws, FilteredShard, FitPlan, ModelJob, TrainingSet } from '../workspace/records.ts';
import type { TrainingBlock } from '../workspace/training.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { CopyCounter, hasRepeatedKeys, keyDraws, twinsIn } from './draws.ts';
import { AUDIT_ROWS, type Picked, sampleOf } from './picked-rows.ts';

/** What each shard holds, without the parts that only the sampling needs. */
type ShardCounts = Omit<FilteredShard, 'censuses' | 'keyFile'>;

interface Drawn extends Pick<FitPlan, 'encoding' | 'repeatedIds' | 'keysChecksum'> {
  readonly set: TrainingSet;
  readonly filtered: readonly ShardCounts[];
  readonly sample: Picked;
}

export interface AuditSample extends Omit<Drawn, 'sample'>, Pick<FitPlan, 'influence' | 'frame' | 'draws'> {
  readonly block: TrainingBlock;
  /** What the anchors are fitted to: of the sample, and of the book. */
  readonly design: Design;
  readonly fitted: AnchorRows;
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

const rowsIn = (filtered: readonly ShardCounts[]): number => sum(filtered.map(({ rows }) => rows));

/** The encoding as far as the shards' counts settle it: without its splines' inner knots, or any first stage. */
function countedEncoding({ plan, model }: ModelJob, filtered: readonly FilteredShard[]): Encoding {
  const formula = plan.formulas[model];
  const rows = rowsIn(filtered);
  if (rows <= formula.terms.length + 1) throw tooFewRows(rows, formula.terms.length + 1, filtered);
  const censuses = mergeAllCensuses(filtered.map((shard) => shard.censuses));
  const written = encodingOf(
    plan.columns.card ? withSplines(formula, plan.options, censuses.covariates, rows) : formula,
    censuses,
  );
  refuseCategoryForEachRow(written, rows);
  return withinLimit(methodOf(plan.options) === 'auto' ? withThinCategoriesPooled(written) : written);
}

function draw(surveyor: Surveyor, set: TrainingSet): Promise<Drawn> {
  const { run, job } = surveyor;
  return surveyor.once(async () => {
    // The shards' lists of categories can be long, so a later round does not read them again.
    const { keyFiles, ...counted } = await surveyor.once(async () => {
      const shards = await run.ofModel(job.model, set).getEach('filtered', job.schema.shards.keys());
      return {
        encoding: countedEncoding(job, shards),
        filtered: shards.map(({ rows, weight, rejections, hash }) => ({ rows, weight, rejections, hash })),
        keyFiles: shards.map(({ keyFile }) => keyFile),
      };
    });
    const drawn = await drawSample(surveyor, set, counted.encoding, keyFiles);
    return { ...counted, ...drawn, set, keysChecksum: checksumOf(keyFiles) };
  });
}

/** Gives the covariates their limits. If any row is past them, the book is filtered and sampled again without it. */
async function drawTamed(surveyor: Surveyor): Promise<Drawn> {
  const first = await draw(surveyor, 'all');
  const limits = await surveyor.once(() => wildLimits(first.encoding, first.sample.rows, rowsIn(first.filtered)));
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
  if (!encoding.variables.some(isWild)) return { ...first, encoding };
  await surveyor.ask(TAMING_SURVEY, encoding);
  return limited(await draw(surveyor, 'tame'));
}

/** The encoding with its knots and, under `auto`, whatever the data calls for. */
async function fittedEncoding(surveyor: Surveyor, drawn: Drawn, isAuto: boolean): Promise<TrainingEncoding> {
  const { set, sample, filtered } = drawn;
  const rows = rowsIn(filtered);
  const knotted = withKnots(drawn.encoding, sample.rows);
  if (rows <= layoutOf(knotted).columns) throw tooFewRows(rows, layoutOf(knotted).columns, filtered);
  if (!isAuto) return { encoding: knotted };
  const sampled = await surveyor.once(() => adapted(knotted, sample.rows));
  if (rows <= AUDIT_ROWS) return finished(sampled);
  return finished(await withBookShifts(sampled, (question) => surveyor.ask(SHIFTS_SURVEY, { ...question, set })));
}

async function countAnchorRows(
  surveyor: Surveyor,
  { set, sample, filtered }: Drawn,
  { stage }: Encoding,
): Promise<AnchorRows> {
  if (stage?.kind !== 'masses')
    return mergeAnchorRows(filtered.map(({ rows, weight }) => ({ anchorRows: rows, weight })));
  if (rowsIn(filtered) <= AUDIT_ROWS) return countBetween(stage, sample.rows);
  return mergeAnchorRows(await surveyor.ask(BETWEEN_SURVEY, { set, stage }));
}

function withDraws({ rows, keys, hashes }: TrainingBlock, draws?: Draws): TrainingBlock {
  const points = draws && (draws === 'copyDraws' ? new CopyCounter(twinsIn(hashes)).draws(hashes) : keyDraws(keys));
  return { rows: { ...rows, draws: points }, keys, hashes };
}

/** Fixes a model's encoding, with any first stage, on a sample that also shows every independent column. */
export async function surveyedSample(surveyor: Surveyor): Promise<AuditSample> {
  const isAuto = methodOf(surveyor.job.plan.options) === 'auto';
  const drawn = await surveyor.once(() => (isAuto ? drawTamed(surveyor) : draw(surveyor, 'all')));
  const training = await surveyor.once(() => fittedEncoding(surveyor, drawn, isAuto));
  const { encoding } = training;
  const fitted = await countAnchorRows(surveyor, drawn, encoding);
  const { set } = drawn;
  let { sample } = drawn;
  const draws = encoding.stage?.kind !== 'count' ? undefined : hasRepeatedKeys(sample) ? 'copyDraws' : 'keyDraws';
  if (draws === 'copyDraws') await writeCopyDraws(surveyor, set, sample);

  const isWhole = rowsIn(drawn.filtered) <= AUDIT_ROWS;
  const encoder = trainingEncoder(training);
  for (let search = 1; ; search++) {
    const block = withDraws(sample, draws);
    const design = encoder.anchorDesign(block.rows);
    const frame = frameOf(design, wideFactorOf(encoding));
    const isDoubtful = !isWhole && (frame.dependencies.length > 0 || frame.responseScale === 0);
    const exceptions = isDoubtful
      ? await surveyor.ask(EXCEPTIONS_SURVEY, { set, training, frame, dropped: droppedIn(frame), search })
      : [];
    if (exceptions.every(({ reasons }) => reasons.length === 0))
      return { ...drawn, ...training, block, design, fitted, frame, draws, isWhole };
    if (search > encoder.columns) throw new Error('The audit sample did not settle which columns are redundant.');
    sample = sampleOf([sample, ...exceptions]);
  }
}

/** The same, reading every row on this thread. */
export const auditSample = (run: Workspace, job: ModelJob): Promise<AuditSample> =>
  surveyedSample(new Surveyor(run, job));

/** Reading has refused an id among many rows. This is for few, or for the few that were usable. */
function refuseCategoryForEachRow({ variables }: Encoding, rows: number): void {
  const unique = variables.find((variable) => variable.kind === 'category' && variable.categories.length > 0.9 * rows);
  if (!unique) return;
  throw new InputError(
    `"${unique.column}" has a different value in nearly every row, which leaves too few rows to fit on. ` +
      'If it is an id, give it to --id and take it out of the formula.',
  );
}

function tooFewRows(rows: number, coefficients: number, filtered: readonly ShardCounts[]): InputError {
  const [commonest] = countRejections(filtered.flatMap((shard) => shard.rejections));
  const cause = commonest
    ? ` ${counted(commonest.rows, 'row')} went for one reason: ${commonest.column || 'row'}: ${commonest.reason}.`
    : '';
  return new InputError(
    `There are too few usable rows: ${whole(rows)}, for ${counted(coefficients, 'coefficient')}.${cause} Give more rows, or fewer terms.`,
  );
}
