import { calibrationOf } from '../../evidence/calibration.ts';
import { groupingOf } from '../../evidence/groups.ts';
import type { Metrics } from '../../evidence/metrics.ts';
import { driftOf } from '../../evidence/monitoring/drift.ts';
import { holdOf } from '../../evidence/monitoring/verdicts.ts';
import { gateOf, warningsIn } from '../../evidence/quality/finding.ts';
import { modelFindings } from '../../evidence/quality/model-checks.ts';
import { type Measured, runFindings } from '../../evidence/quality/run-checks.ts';
import { runNotes } from '../../evidence/quality/run-notes.ts';
import { mergeTallies } from '../../evidence/tally.ts';
import type { Model } from '../../model/model.ts';
import { FLAGS, type Flag } from '../../model/scoring/batch-scorer.ts';
import { sum } from '../../numeric/vectors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { MANIFEST, type Manifest, type Published, type RunInput } from '../contract.ts';
import { REJECTED_HEADER } from '../rejections.ts';
import { readAhead } from '../workspace/blocks.ts';
import { countRepeats } from '../workspace/key-files.ts';
import { MODEL_FILES } from '../workspace/model-files.ts';
import type { InputSchema, Plan } from '../workspace/records.ts';
import { Workspace } from '../workspace/workspace.ts';
import { partName } from './score.ts';

/** Writes the rejections, the metrics and the report, and then the manifest. */
export async function summarise(store: ObjectStore, { work }: RunInput): Promise<Published> {
  const space = new Workspace(store, work);
  const [plan, schema, model, { files }] = await Promise.all([
    space.get('plan'),
    space.get('schema'),
    space.model(),
    space.get('inputs'),
  ]);
  const blocks = schema.shards.flat();
  async function* rejected(): AsyncGenerator<Uint8Array> {
    yield new TextEncoder().encode(REJECTED_HEADER);
    const lists = plan.task === 'fit' ? space.ofModel(0, (await space.ofModel(0).get('fitPlan')).rows) : space;
    yield* readAhead(blocks, ({ index }) => lists.read('rejected', index));
  }
  const [metrics] = await Promise.all([
    metricsOf(space, plan, schema, model),
    store.write(space.outputKey('rejected.csv'), rejected()),
  ]);
  await space.writeOutputJson('metrics.json', metrics);
  const hasReport = plan.options.evidence === 'on';
  if (hasReport) {
    const { scoringReport } = await import('../../evidence/report/scoring-report.ts');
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

async function metricsOf(space: Workspace, plan: Plan, schema: InputSchema, model: Model): Promise<Metrics> {
  const { task, options } = plan;
  const shards = [...schema.shards.keys()];
  const tallies = task === 'fit' ? [] : await space.getEach('tally', shards);
  const tally = tallies.length > 0 ? tallies.reduce(mergeTallies) : undefined;
  const review = task === 'score' ? undefined : await space.get('review');
  const rejections = tally?.rejections ?? (await space.ofModel(0).get('fitPlan')).rejections;
  const rejected = sum(rejections.map(({ rows }) => rows));
  const rows = { read: schema.rows, scored: tally ? sum(tally.scores.scores) : schema.rows - rejected, rejected };
  if (rows.scored + rejected !== rows.read)
    throw new Error(`${rows.read} rows were read, but ${rows.scored} scored and ${rejected} rejected.`);

  const calibration = tally ? calibrationOf(tally.scores) : [];
  const drift = tally?.drift && driftOf(model, tally.drift, calibration, rows.scored, options.hold.drift);
  const flagged = (bit: number): number => sum(tally?.flags?.filter((_, bits) => bits & (1 << bit)) ?? []);
  const flags = Object.fromEntries(FLAGS.map((flag, bit) => [flag, flagged(bit)])) as Record<Flag, number>;
  const claims = tally?.claims && (await import('../../evidence/lift.ts')).liftOf(tally.claims);
  const repeatedIds = await countRepeats(
    space,
    'ids',
    tallies.flatMap(({ idOffsets }) => (idOffsets ? [idOffsets] : [])),
  );
  const [fittedAt, now] = [review?.fittedAt ?? schema.readAt, Date.now()];
  const measured: Measured = {
    formatVersion: 1,
    task,
    rows,
    rejections,
    method: model.method,
    anchors: model.anchors,
    interpolation: model.interpolation,
    gate: review && gateOf(review.findings),
    comparison: review?.comparison,
    drift,
    hold: drift && holdOf(model, options.hold, { ...rows, previousRows: plan.previousRows, drift }),
    flags,
    claims,
    groups: tally?.groups?.map(groupingOf) ?? [],
    calibration,
    scoreCounts: tally?.scores.scores ?? [],
    pseudoR1: model.inference?.map(({ percentile, pseudoR1 }) => ({ tau: percentile / 100, value: pseudoR1 })),
    validation: model.validation,
    timings: {
      read: (schema.readAt - plan.startedAt) / 1000,
      fit: (fittedAt - schema.readAt) / 1000,
      score: (now - fittedAt) / 1000,
      total: (now - plan.startedAt) / 1000,
    },
  };
  const findings = [...runFindings(model, measured), ...(review?.findings ?? modelFindings(model))];
  const notes = [...runNotes(model, { ...measured, repeatedIds }), ...plan.warnings, ...model.warnings];
  return { ...measured, findings, warnings: [...new Set([...warningsIn(findings), ...notes])] };
}
