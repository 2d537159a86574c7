import { FLAGS, type Flag } from '../model/assessor.ts';
import { calibrationOf } from '../model/evidence/calibration.ts';
import { groupingOf } from '../model/evidence/groups.ts';
import type { Metrics } from '../model/metrics.ts';
import type { Model } from '../model/model.ts';
import { driftOf } from '../model/monitoring/drift.ts';
import { holdOf } from '../model/monitoring/verdicts.ts';
import { runWarnings } from '../model/run-warnings.ts';
import { sum } from '../numeric/vectors.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import { readAhead } from './blocks.ts';
import { MANIFEST, type Manifest, type Published, type RunInput } from './contract.ts';
import { countRepeats } from './key-files.ts';
import { MODEL_FILES } from './model-files.ts';
import { countRejections, REJECTED_HEADER } from './rejections.ts';
import { partName } from './score.ts';
import { mergeTallies } from './tallies.ts';
import { hasScreenedIds } from './training.ts';
import { type Agreement, type Plan, Workspace } from './workspace.ts';

/** Writes the rejections, the metrics and the report, and then the manifest. */
export async function publish(store: ObjectStore, { work }: RunInput): Promise<Published> {
  const space = new Workspace(store, work);
  const [plan, agreement, model, { files }] = await Promise.all([
    space.get('plan'),
    space.get('agreement'),
    space.model(),
    space.get('inputs'),
  ]);
  const blocks = agreement.shards.flat();
  async function* rejected(): AsyncGenerator<Uint8Array> {
    yield new TextEncoder().encode(REJECTED_HEADER);
    yield* readAhead(blocks, ({ index }) => space.read('rejected', index));
  }
  const [metrics] = await Promise.all([
    metricsOf(space, plan, agreement, model),
    store.write(space.outputKey('rejected.csv'), rejected()),
  ]);
  await space.writeOutputJson('metrics.json', metrics);
  const hasReport = plan.options.evidence === 'on';
  if (hasReport) {
    const { scoringReport } = await import('../report/scoring-report.ts');
    await store.write(space.outputKey('report.html'), scoringReport(model, metrics));
  }

  const published = { rows: metrics.rows, gate: metrics.gate, hold: metrics.hold };
  const parts = plan.task === 'fit' ? [] : blocks.map(({ index }) => partName(index, plan.options.format));
  const manifest: Manifest = {
    formatVersion: 1,
    task: plan.task,
    ...published,
    files: [...parts, 'rejected.csv', ...MODEL_FILES, 'metrics.json', ...(hasReport ? ['report.html'] : [])],
    inputs: files.map(({ key, version, size }) => ({ key, version, size })),
    model: { dataHash: model.dataHash, key: plan.modelKey },
  };
  await space.writeOutputJson(MANIFEST, manifest);
  return published;
}

async function metricsOf(space: Workspace, plan: Plan, agreement: Agreement, model: Model): Promise<Metrics> {
  const { task, options } = plan;
  const shards = [...agreement.shards.keys()];
  const tallies = task === 'fit' ? [] : await space.getEach('tallies', shards);
  const tally = task === 'fit' ? undefined : tallies.reduce(mergeTallies);
  const review = task === 'score' ? undefined : await space.get('review');
  const rejections =
    tally?.rejections ??
    countRejections((await space.getEach('screening', shards)).flatMap((screening) => screening.rejections));
  const rejected = sum(rejections.map(({ rows }) => rows));
  const rows = { read: agreement.rows, scored: tally ? sum(tally.scores.scores) : agreement.rows - rejected, rejected };
  if (rows.scored + rejected !== rows.read)
    throw new Error(`${rows.read} rows were read, but ${rows.scored} scored and ${rejected} rejected.`);

  const calibration = tally ? calibrationOf(tally.scores) : [];
  const drift = tally?.drift && driftOf(model, tally.drift, calibration, rows.scored, options.hold.drift);
  const flagged = (bit: number): number => sum(tally?.flags.filter((_, bits) => bits & (1 << bit)) ?? []);
  const flags = Object.fromEntries(FLAGS.map((flag, bit) => [flag, flagged(bit)])) as Record<Flag, number>;
  const claims = tally?.claims && (await import('../model/evidence/lift.ts')).liftOf(tally.claims);
  const repeatedIds = await (hasScreenedIds(plan)
    ? countRepeats(
        space,
        'keys',
        (await space.getEach('screening', shards)).map(({ keyOffsets }) => keyOffsets),
      )
    : countRepeats(
        space,
        'ids',
        tallies.flatMap(({ idOffsets }) => (idOffsets ? [idOffsets] : [])),
      ));
  const [fittedAt, now] = [review?.fittedAt ?? agreement.readAt, Date.now()];
  return {
    formatVersion: 1,
    task,
    rows,
    warnings: [
      ...runWarnings(model, { rows, rejections, flags, drift, claims, repeatedIds }),
      ...plan.warnings,
      ...model.warnings,
    ],
    rejections,
    anchors: model.anchors,
    interpolation: model.interpolation,
    gate: review?.gate,
    comparison: review?.comparison,
    drift,
    hold: drift && holdOf(model, options.hold, { ...rows, previousRows: plan.previousRows, drift }),
    flags,
    claims,
    groups: tally?.groups.map(groupingOf) ?? [],
    calibration,
    scoreCounts: tally?.scores.scores ?? [],
    pseudoR1: model.inference?.map(({ percentile, pseudoR1 }) => ({ tau: percentile / 100, value: pseudoR1 })),
    validation: model.validation,
    timings: {
      read: (agreement.readAt - plan.startedAt) / 1000,
      fit: (fittedAt - agreement.readAt) / 1000,
      score: (now - fittedAt) / 1000,
      total: (now - plan.startedAt) / 1000,
    },
  };
}
