import { checkedRows } from '../../evidence/folds.ts';
import { type Comparison, ModelComparer } from '../../evidence/monitoring/comparison.ts';
import { referenceOf } from '../../evidence/monitoring/reference.ts';
import { modelNotes } from '../../evidence/quality/model-notes.ts';
import { refitFindings } from '../../evidence/quality/refit-checks.ts';
import { type ValidationInput, validate } from '../../evidence/validation.ts';
import { interpolate } from '../../model/anchors/interpolation.ts';
import { Encoder } from '../../model/encoding/encoder.ts';
import { withUnits } from '../../model/encoding/encoding.ts';
import { mapRoles, type Observations } from '../../model/encoding/observations.ts';
import { trainingEncoder } from '../../model/fitting/training-encoder.ts';
import { methodRecord } from '../../model/method.ts';
import { FORMAT_VERSION, type Model } from '../../model/model.ts';
import { QuantileRanker, type ScoreRule, scoreRuleOf } from '../../model/scoring/quantile-ranker.ts';
import { sum } from '../../numeric/vectors.ts';
import { coefficientsOf } from '../../quantile/frame.ts';
import { textOf } from '../../scorecard/formulas.ts';
import { overallModel } from '../../scorecard/scorecard.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { ModelInput } from '../contract.ts';
import { groupReader } from '../reported-groups.ts';
import { droppedIn } from '../sample/audit-sample.ts';
import { writeModelFiles } from '../workspace/model-files.ts';
import type { AnchorFit, FitPlan, ModelJob, Plan } from '../workspace/records.ts';
import { type DriverRows, observationsAt, readTraining, takeDriverRows } from '../workspace/training.ts';
import { type ModelSpace, Workspace } from '../workspace/workspace.ts';

/** Interpolates the anchors to all 99 levels, and writes the model with its evidence. A behaviour's waits for `combine`. */
export async function reduce(store: ObjectStore, { work, model: k }: ModelInput): Promise<void> {
  const space = new Workspace(store, work);
  const [plan, schema] = await Promise.all([space.get('plan'), space.get('schema')]);
  const { model, checked, rejections, repeatedIds } = await reduceModel(space, { plan, schema, model: k });
  if (plan.columns.card) return space.ofModel(k).put('model', model);
  const incumbent = plan.hasIncumbent ? overallModel(await space.get('incumbent')) : undefined;
  const comparison = incumbent && compared(plan, checked, incumbent, model);
  const findings = refitFindings(model, plan.options.gate, incumbent && { model: incumbent, comparison });
  await Promise.all([
    writeModelFiles(space, model),
    space.put('review', { findings, comparison, rejections, repeatedIds, fittedAt: Date.now() }),
  ]);
}

/** `checked` are the audit sample's rows that checks look at. */
async function reduceModel(
  run: Workspace,
  { plan, schema, model: k }: ModelJob,
): Promise<{ model: Model; checked: DriverRows } & Pick<FitPlan, 'rejections' | 'repeatedIds'>> {
  const space = run.ofModel(k);
  const [fitPlan, { rows: sample }] = await Promise.all([space.get('fitPlan'), readTraining(space, 'sample')]);
  const { encoding, frame, anchors, tolerance, dataHash, training, interpolation, repeatedIds } = fitPlan;
  const fits = await space.getEach('fit', anchors);
  const planes = interpolate(
    anchors,
    (anchor) => coefficientsOf(frame, fits[anchors.indexOf(anchor)].levels[0].vertex),
    fitPlan.scale,
  );
  const encoder = new Encoder(encoding);
  const rule = { ...scoreRuleOf(encoding, plan.options.scoreRule), tolerance };
  const checked = takeDriverRows(sample, checkedRows(sample.response.length, encoder.columns));

  const groups = groupReader(plan.columns, plan.columns.models[k], schema, encoding)(sample);

  const draft: Model = {
    formatVersion: FORMAT_VERSION,
    // The thread count says nothing of the model.
    options: {
      ...plan.options,
      ...(plan.columns.card && { formula: textOf(encoding) }),
      threads: undefined,
      asOf: undefined,
    },
    method: methodRecord(plan.options, encoding, fitPlan.rejections),
    dataHash,
    training: { ...training, repeated: repeatedIds && repeatedIds.rows - repeatedIds.ids },
    encoding: withUnits(
      encoding,
      mapRoles(plan.columns.models[k], (place) => schema.formats[place]),
      plan.options.percent,
    ),
    tolerance,
    anchors: [...anchors],
    coefficients: planes.map((plane) => [...plane]),
    centre: [...frame.centre],
    dropped: droppedIn(frame),
    interpolation,
    ...describe(checked, encoder, new QuantileRanker(planes, rule)),
    ...(plan.options.evidence === 'on'
      ? await evidenceOf(space, { fitPlan, fits, sample, groups, encoder: trainingEncoder(fitPlan), rule })
      : {}),
    warnings: [],
  };
  return {
    model: { ...draft, warnings: modelNotes(draft, frame.dependencies, fitPlan.weight / fitPlan.anchorRows) },
    checked,
    rejections: fitPlan.rejections,
    repeatedIds,
  };
}

/** What the training rows look like, for explanations and for telling drift. */
function describe(
  { weights, ...observations }: Observations,
  encoder: Encoder,
  ranker: QuantileRanker,
): Pick<Model, 'means' | 'reference'> {
  const design = encoder.design({ ...observations, weights });
  const rows = design.y.length;
  const means = Array<number>(design.columns).fill(0);
  const weight = weights ? sum(weights) : rows;
  for (let i = 0; i < rows; i++)
    for (let j = 0; j < means.length; j++) means[j] += (weights ? weights[i] : 1) * design.x[i * means.length + j];
  return {
    means: means.map((total) => total / weight),
    reference: referenceOf(observations, ranker.rank(design)),
  };
}

interface Fitted {
  readonly fitPlan: FitPlan;
  readonly fits: readonly AnchorFit[];
  readonly sample: DriverRows;
  readonly groups: ValidationInput['groups'];
  readonly encoder: Encoder;
  readonly rule: ScoreRule;
}

async function evidenceOf(
  space: ModelSpace,
  { fitPlan, fits, sample, groups, encoder, rule }: Fitted,
): Promise<Pick<Model, 'leverage' | 'inference' | 'validation'>> {
  const [{ inferenceOf, leverageOf }, gram] = await Promise.all([
    import('../../evidence/inference.ts'),
    space.get('gram'),
  ]);
  const { frame, anchors, scale, weight } = fitPlan;
  const levels = fits
    .flatMap((fit) => fit.levels.flatMap(({ sums, ...level }) => (sums ? [{ ...level, ...sums }] : [])))
    .sort((a, b) => a.percentile - b.percentile);
  return {
    leverage: leverageOf(frame, gram),
    inference: inferenceOf(levels, frame, gram, weight),
    validation: validate({
      sample,
      groups,
      encoder,
      rule,
      planesOf: (fold) => interpolate(anchors, (anchor) => fits[anchors.indexOf(anchor)].folds[fold], scale),
    }),
  };
}

function compared({ columns, options }: Plan, rows: DriverRows, before: Model, after: Model): Comparison | undefined {
  if (!columns.incumbent) return undefined;
  const theirs = observationsAt(rows.extraColumns, columns.incumbent);
  return new ModelComparer(before, after, rows.response.length).add(theirs, rows).compare(options.hold.drift);
}
