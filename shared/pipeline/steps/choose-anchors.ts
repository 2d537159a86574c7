import { parseAnchorChoice } from '../../config/anchor-choice.ts';
import type { Formula } from '../../config/formula.ts';
import { Audit } from '../../model/anchors/audit.ts';
import { toHex } from '../../numeric/hash.ts';
import { sum } from '../../numeric/vectors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { FitTask, RunInput } from '../contract.ts';
import { fitTasks } from '../fit-tasks.ts';
import { auditSample } from '../sample/audit-sample.ts';
import type { InputSchema, Plan } from '../workspace/records.ts';
import { writeTraining } from '../workspace/training.ts';
import { type ModelSpace, Workspace } from '../workspace/workspace.ts';

/** Fixes each model's encoding and frame, fits every level on its audit sample, and chooses its anchors. */
export async function chooseAnchors(store: ObjectStore, { work }: RunInput): Promise<FitTask[]> {
  const space = new Workspace(store, work);
  const [plan, schema] = await Promise.all([space.get('plan'), space.get('schema')]);
  const tasks: FitTask[] = [];
  for (const [model, formula] of plan.formulas.entries()) {
    const anchors = await planFit(space.ofModel(model), plan, schema, formula);
    tasks.push(...fitTasks(model, anchors, plan.workers));
  }
  return tasks;
}

async function planFit(
  space: ModelSpace,
  plan: Plan,
  schema: InputSchema,
  formula: Formula,
): Promise<readonly number[]> {
  const filtered = await space.getEach('filtered', schema.shards.keys());
  const { block, encoding, design, frame, isWhole } = await auditSample(space, { plan, schema, formula, filtered });
  const { options } = plan;
  const audit = new Audit(design, frame, options.scoreRule, isWhole);
  const { anchors, error } = audit.choose(parseAnchorChoice(options.anchors), options.interpolation);

  const rejected = sum(filtered.flatMap(({ rejections }) => rejections.map(({ rows }) => rows)));
  await Promise.all([
    writeTraining(space, 'sample', block),
    space.put('fitPlan', {
      encoding,
      frame,
      tilt: [...audit.tilt],
      guesses: audit.solutions.map(({ point }) => [...point]),
      baselines: audit.responseQuantiles.map((value) => (value - frame.responseCentre) / frame.responseScale),
      anchors,
      scale: audit.scales[options.interpolation],
      interpolation: error,
      tolerance: audit.rule.tolerance,
      training: { read: schema.rows, rejected, rows: sum(filtered.map(({ rows }) => rows)) },
      weight: sum(filtered.map(({ weight }) => weight)),
      sampleRows: design.y.length,
      dataHash: toHex(...[0, 1].map((word) => sum(filtered.map(({ hash }) => hash[word])))),
    }),
  ]);
  return anchors;
}
