import { parseAnchorChoice } from '../../config/anchor-choice.ts';
import { countRejections } from '../../evidence/rejection-counts.ts';
import { Audit } from '../../model/anchors/audit.ts';
import { scoreRuleOf } from '../../model/scoring/quantile-ranker.ts';
import { toHex } from '../../numeric/hash.ts';
import { sum } from '../../numeric/vectors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { AuditInput, OnShare } from '../contract.ts';
import { type AuditSample, surveyedSample } from '../sample/audit-sample.ts';
import { byScan } from '../scan-tasks.ts';
import { Surveyor, surveyTaskCount } from '../surveys/surveyor.ts';
import type { ModelJob } from '../workspace/records.ts';
import { writeDraws, writeTraining } from '../workspace/training.ts';
import { type ModelSpace, Workspace } from '../workspace/workspace.ts';

/**
 * Fixes one model's encoding and frame, fits every level on its audit sample, and chooses its anchors. If that needs
 * another survey of the book, it leaves the question instead.
 */
export async function chooseAnchors(
  store: ObjectStore,
  { work, model, round }: AuditInput,
  onShare?: OnShare,
): Promise<void> {
  const run = new Workspace(store, work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  const job = { plan, schema, model };
  const space = run.ofModel(model);
  const sample = await Surveyor.resume(run, job, round + 1, surveyedSample);
  if (sample) await planFit(space, job, sample, onShare);
  if (surveyTaskCount(schema) > 0) await space.put('planning', { isDone: sample !== undefined }, round);
}

async function planFit(
  space: ModelSpace,
  { plan, schema }: ModelJob,
  sample: AuditSample,
  onShare?: OnShare,
): Promise<void> {
  const { block, encoding, influence, design, frame, filtered, fitted, draws, isWhole } = sample;
  const { options } = plan;
  const audit = new Audit(design, frame, scoreRuleOf(encoding, options.scoreRule), isWhole, onShare);
  const { anchors, error } = audit.choose(parseAnchorChoice(options.anchors), options.interpolation);

  const rejections = countRejections(filtered.flatMap((shard) => shard.rejections));
  const rows = sum(filtered.map((shard) => shard.rows));
  const shardRows = byScan(filtered.map((shard) => (shard.rows * fitted.anchorRows) / rows)).map((own) =>
    Math.ceil(sum(own)),
  );
  const rejected = sum(rejections.map((reason) => reason.rows));
  // A scorecard's models never see the drivers who drove too little.
  const read = plan.columns.card ? rows + rejected : schema.rows;
  await Promise.all([
    writeTraining(space, 'sample', block),
    draws && block.rows.draws && writeDraws(space, draws, 'sample', block.rows.draws),
    space.put('fitPlan', {
      encoding,
      influence,
      frame,
      population: isWhole ? undefined : { shardRows, tilt: [...audit.tilt], sampleRows: design.y.length },
      guesses: audit.solutions.map(({ point, vertex }) => Array.from(isWhole ? vertex : point)),
      baselines: audit.responseQuantiles.map((value) => (value - frame.responseCentre) / frame.responseScale),
      anchors,
      scale: audit.scales[options.interpolation],
      interpolation: error,
      tolerance: audit.rule.tolerance,
      training: { read, rejected, rows },
      rejections,
      rows: sample.set,
      draws,
      ...fitted,
      dataHash: toHex(...[0, 1].map((word) => sum(filtered.map(({ hash }) => hash[word])))),
      repeatedIds: sample.repeatedIds,
      keysChecksum: sample.keysChecksum,
    }),
  ]);
}
