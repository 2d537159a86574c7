import { type Cells, lengthOf, takeCells } from '../model/cells.ts';
import { Encoder } from '../model/encoder.ts';
import { calibrationOf, tallyScores } from '../model/evidence/calibration.ts';
import { checkedRows, type Sample, validate } from '../model/evidence/validation.ts';
import { interpolate } from '../model/interpolation.ts';
import { FORMAT_VERSION, type Model } from '../model/model.ts';
import { type Comparison, Migration, scoresOrZero } from '../model/monitoring/comparison.ts';
import { referenceOf } from '../model/monitoring/reference.ts';
import { gateOf } from '../model/monitoring/verdicts.ts';
import { Ranker, type ScoreRule } from '../model/ranking.ts';
import { modelWarnings } from '../model/warnings.ts';
import { sum } from '../numeric/vectors.ts';
import { coefficientsOf } from '../quantile/frame.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import { droppedIn } from './audit-sample.ts';
import { unpackCells } from './blocks.ts';
import type { RunInput } from './contract.ts';
import { writeModelFiles } from './model-files.ts';
import { sampleIn } from './training.ts';
import { type AnchorFit, type Plan, type Settlement, Workspace } from './workspace.ts';

/** Interpolates the anchors to all 99 levels, and writes the model with its evidence. */
export async function reduce(store: ObjectStore, { work }: RunInput): Promise<void> {
  const space = new Workspace(store, work);
  const [plan, settlement, cells] = await Promise.all([
    space.get('plan'),
    space.get('settlement'),
    space.read('sample', 0).then(unpackCells),
  ]);
  const { encoding, frame, anchors, tolerance, dataHash, training, interpolation } = settlement;
  const fits = await space.getEach('fit', anchors);
  const planes = interpolate(
    anchors,
    (anchor) => coefficientsOf(frame, fits[anchors.indexOf(anchor)].levels[0].vertex),
    settlement.scale,
  );
  const encoder = new Encoder(encoding);
  const rule = { scoreRule: plan.options.scoreRule, tolerance };
  const checked = checkedRows(lengthOf(cells[0]), encoder.columns);
  const checkedCells = cells.map((column) => takeCells(column, checked));

  const { formats, groups } = await space.get('agreement');
  const percents = formats.flatMap((format) => (format.kind === 'number' && format.percent) || []);

  const draft: Model = {
    formatVersion: FORMAT_VERSION,
    // The thread count says nothing of the model, but how percent signs were read fixes its units.
    options: { ...plan.options, threads: undefined, percent: plan.options.percent ?? percents[0] },
    dataHash,
    training,
    encoding,
    tolerance,
    anchors: [...anchors],
    coefficients: planes.map((plane) => [...plane]),
    centre: [...frame.centre],
    dropped: droppedIn(frame),
    interpolation,
    ...describe(sampleIn(plan, checkedCells), encoder, new Ranker(planes, rule)),
    ...(plan.options.evidence === 'on'
      ? await evidenceOf(space, { plan, settlement, fits, cells, groups, encoder, rule })
      : {}),
    warnings: [],
  };
  const model = { ...draft, warnings: modelWarnings(draft, frame.dependencies) };
  const incumbent = plan.hasIncumbent ? await space.get('incumbent') : undefined;
  const comparison = incumbent && compared(plan, checkedCells, incumbent, model);
  const gate = gateOf(model, plan.options.gate, incumbent && { model: incumbent, comparison });
  await Promise.all([writeModelFiles(space, model), space.put('review', { gate, comparison, fittedAt: Date.now() })]);
}

/** What the training rows look like, for explanations and for telling drift. */
function describe({ cells, weights }: Sample, encoder: Encoder, ranker: Ranker): Pick<Model, 'means' | 'reference'> {
  const design = encoder.design(cells, weights);
  const rows = design.y.length;
  const means = Array<number>(design.columns).fill(0);
  const weight = weights ? sum(weights) : rows;
  for (let i = 0; i < rows; i++)
    for (let j = 0; j < means.length; j++) means[j] += (weights ? weights[i] : 1) * design.x[i * means.length + j];
  const calibration = calibrationOf(tallyScores(ranker.rank(design)));
  const [coverage, strictCoverage] = [
    calibration.map((level) => level.coverage),
    calibration.map((level) => level.strictCoverage),
  ];
  return {
    means: means.map((total) => total / weight),
    reference: { rows, columns: cells.map(referenceOf), coverage, strictCoverage },
  };
}

interface Fitted {
  readonly plan: Plan;
  readonly settlement: Settlement;
  readonly fits: readonly AnchorFit[];
  readonly cells: readonly Cells[];
  readonly groups: readonly number[];
  readonly encoder: Encoder;
  readonly rule: ScoreRule;
}

async function evidenceOf(
  space: Workspace,
  { plan, settlement, fits, cells, groups, encoder, rule }: Fitted,
): Promise<Pick<Model, 'leverage' | 'inference' | 'validation'>> {
  const [{ inferenceOf, leverageOf }, gram] = await Promise.all([
    import('../model/evidence/inference.ts'),
    space.get('gram'),
  ]);
  const { frame, anchors, scale, weight } = settlement;
  const levels = fits
    .flatMap((fit) => fit.levels.flatMap(({ sums, ...level }) => (sums ? [{ ...level, ...sums }] : [])))
    .sort((a, b) => a.percentile - b.percentile);
  return {
    leverage: leverageOf(frame, gram),
    inference: inferenceOf(levels, frame, gram, weight),
    validation: validate({
      sample: sampleIn(plan, cells),
      groups: groups.map((place) => ({ column: plan.columns.requests[place].name, cells: cells[place] })),
      encoder,
      rule,
      planesOf: (fold) => interpolate(anchors, (anchor) => fits[anchors.indexOf(anchor)].folds[fold], scale),
    }),
  };
}

function compared({ columns }: Plan, cells: readonly Cells[], before: Model, after: Model): Comparison | undefined {
  if (!columns.incumbent) return undefined;
  const migration = new Migration();
  migration.add(
    scoresOrZero(
      before,
      columns.incumbent.map((place) => cells[place]),
    ),
    scoresOrZero(after, cells.slice(0, columns.modelColumns)),
  );
  return migration.compare(before, after);
}
