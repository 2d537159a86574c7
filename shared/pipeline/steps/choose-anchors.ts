import { parseAnchorChoice } from '../../config/anchor-choice.ts';
import { countRejections } from '../../evidence/rejection-counts.ts';
import { Audit } from '../../model/anchors/audit.ts';
import type { Observations } from '../../model/encoding/observations.ts';
import { isFitted, type MassStage } from '../../model/first-stage/stage.ts';
import { scoreRuleOf } from '../../model/scoring/quantile-ranker.ts';
import { toHex } from '../../numeric/hash.ts';
import { sum } from '../../numeric/vectors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { ModelInput, OnShare } from '../contract.ts';
import { auditSample } from '../sample/audit-sample.ts';
import { copyDrawer } from '../sample/draws.ts';
import { byScan } from '../scan-tasks.ts';
import type { FitPlan, InputSchema } from '../workspace/records.ts';
import { fittedBlocks, readTraining, type TrainingBlock, writeDraws, writeTraining } from '../workspace/training.ts';
import { type ModelSpace, Workspace } from '../workspace/workspace.ts';

/** Fixes one model's encoding and frame, fits every level on its audit sample, and chooses its anchors. */
export async function chooseAnchors(
  store: ObjectStore,
  { work, model, isGathered }: ModelInput,
  onShare?: OnShare,
): Promise<void> {
  const run = new Workspace(store, work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  const job = { plan, schema, model };
  const { block, encoding, influence, design, frame, filtered, rows, draws, isWhole } = await auditSample(
    run,
    job,
    isGathered,
  );
  const [space, training] = [run.ofModel(model), run.ofModel(model, rows)];
  const { options } = plan;
  const audit = new Audit(design, frame, scoreRuleOf(encoding, options.scoreRule), isWhole, onShare);
  const { anchors, error } = audit.choose(parseAnchorChoice(options.anchors), options.interpolation);

  const rejections = countRejections(filtered.flatMap((shard) => shard.rejections));
  const all = {
    anchorRows: sum(filtered.map((shard) => shard.rows)),
    weight: sum(filtered.map(({ weight }) => weight)),
  };
  const fitted =
    encoding.stage?.kind === 'masses' ? await countBetween(encoding.stage, fittedBlocks(training, schema)) : all;
  const shardRows = byScan(filtered.map((shard) => (shard.rows * fitted.anchorRows) / all.anchorRows)).map((own) =>
    Math.ceil(sum(own)),
  );
  if (draws === 'copyDraws') await writeCopyDraws(training, schema, block);
  const rejected = sum(rejections.map((reason) => reason.rows));
  // A scorecard's models never see the drivers who drove too little.
  const read = plan.columns.card ? all.anchorRows + rejected : schema.rows;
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
      training: { read, rejected, rows: all.anchorRows },
      rejections,
      rows,
      draws,
      ...fitted,
      dataHash: toHex(...[0, 1].map((word) => sum(filtered.map(({ hash }) => hash[word])))),
    }),
  ]);
}

async function writeCopyDraws(space: ModelSpace, { shards }: InputSchema, sample: TrainingBlock): Promise<void> {
  const drawsOf = copyDrawer(sample);
  for (const { index } of shards.flat())
    await writeDraws(space, 'copyDraws', index, drawsOf((await readTraining(space, index)).hashes));
}

/** The rows that are at neither the floor nor the cap. */
async function countBetween(
  stage: MassStage,
  blocks: AsyncIterable<Observations>,
): Promise<Pick<FitPlan, 'anchorRows' | 'weight'>> {
  let [anchorRows, weight] = [0, 0];
  for await (const { response, weights } of blocks) {
    for (let row = 0; row < response.length; row++) {
      if (!isFitted(stage, response[row])) continue;
      anchorRows++;
      weight += weights ? weights[row] : 1;
    }
  }
  return { anchorRows, weight };
}
