import type { Metrics } from '../../evidence/metrics.ts';
import { provenanceOf } from '../../evidence/provenance.ts';
import { rejectedByOf } from '../../evidence/rejected-drivers.ts';
import { mergeTallies } from '../../evidence/tally.ts';
import { sum } from '../../numeric/vectors.ts';
import { isScorecard, type StoredModel } from '../../scorecard/scorecard.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { MANIFEST, type Manifest, MODEL_FILES, type Published, type RunInput } from '../contract.ts';
import { modelMetrics, type RunFacts } from '../model-metrics.ts';
import { REJECTED_HEADER } from '../rejections.ts';
import { cardMetrics } from '../scorecard/card-metrics.ts';
import { scoredRepeats } from '../scored-ids.ts';
import { readAhead } from '../workspace/blocks.ts';
import type { InputSchema, Plan } from '../workspace/records.ts';
import { Workspace } from '../workspace/workspace.ts';
import { partName } from './score.ts';

/** Writes the rejections, the metrics and the report, and then the manifest. */
export async function summarise(store: ObjectStore, { work }: RunInput): Promise<Published> {
  const space = new Workspace(store, work);
  const [plan, schema, model, { files, drivers }] = await Promise.all([
    space.get('plan'),
    space.get('schema'),
    space.model(),
    space.get('inputs'),
  ]);
  const blocks = schema.shards.flat();
  const facts = await factsOf(space, plan, schema, model);
  const [measured] = await Promise.all([
    isScorecard(model) ? cardMetrics(space, model, facts) : modelMetrics(model, facts),
    store.write(space.outputKey('rejected.csv'), rejectedFile(space, plan, schema)),
  ]);
  const inputs = [...files, ...(drivers?.files ?? [])];
  const metrics: Metrics = {
    ...measured,
    rejectedBy: facts.tally?.rejected && rejectedByOf(model, facts.tally.rejected),
    provenance: provenanceOf(plan.startedAt, inputs, model.checksum ?? ''),
  };
  await space.writeOutputJson('metrics.json', metrics);
  const hasReport = plan.options.evidence === 'on';
  if (hasReport) await store.write(space.outputKey('report.html'), await reportOf(model, metrics));

  const published = { rows: metrics.rows, gate: metrics.gate, hold: metrics.hold };
  const parts = plan.task === 'fit' ? [] : blocks.map(({ index }) => partName(index, plan.options.format));
  const manifest: Manifest = {
    formatVersion: 1,
    task: plan.task,
    ...published,
    files: [...parts, 'rejected.csv', ...MODEL_FILES, 'metrics.json', ...(hasReport ? ['report.html'] : [])],
    inputs: inputs.map(({ key, version, size }) => ({ key, version, size })),
    model: { dataHash: model.dataHash, key: plan.modelKey },
  };
  await space.writeOutputJson(MANIFEST, manifest);
  return published;
}

async function factsOf(space: Workspace, plan: Plan, schema: InputSchema, model: StoredModel): Promise<RunFacts> {
  const tallies = plan.task === 'fit' ? [] : await space.getEach('tally', schema.shards.keys());
  const tally = tallies.length > 0 ? tallies.reduce(mergeTallies) : undefined;
  const review = plan.task === 'score' ? undefined : await space.get('review');
  const rejections = tally?.rejections ?? review?.rejections ?? [];
  const rejected = sum(rejections.map(({ rows }) => rows));
  const repeatedIds = (await scoredRepeats(space, plan, schema, tallies)) ?? review?.repeatedIds ?? { ids: 0, rows: 0 };

  const read = tally ? schema.rows - (tally.absent ?? 0) : model.training.read;
  const scored = tally ? sum(tally.scores.scores) : isScorecard(model) ? model.training.rows : read - rejected;
  const tooLittleDriving = isScorecard(model) ? (tally?.tooLittle ?? read - scored - rejected) : undefined;
  if (scored + rejected + (tooLittleDriving ?? 0) !== read)
    throw new Error(`${read} rows were read, but ${scored} scored and ${rejected} rejected.`);
  const weightless = tally ? undefined : scored - model.training.rows || undefined;
  const totalled = plan.join ? await space.getEach('totalled', schema.shards.keys()) : [];
  const readAt = Math.max(schema.readAt, ...totalled.map(({ totalledAt }) => totalledAt));
  return {
    plan,
    readAt,
    rows: { read, scored, rejected, tooLittleDriving, weightless },
    rejections,
    repeatedIds,
    tally,
    review,
  };
}

/** The drivers' lines, and then those of any trips. */
async function* rejectedFile(space: Workspace, plan: Plan, { shards }: InputSchema): AsyncGenerator<Uint8Array> {
  yield new TextEncoder().encode(REJECTED_HEADER);
  const blocks = shards.flat();
  const isOneFit = plan.task === 'fit' && !plan.columns.card;
  const lists = isOneFit ? space.ofModel(0, (await space.ofModel(0).get('fitPlan')).rows) : space;
  yield* readAhead(blocks, ({ index }) => lists.read('rejected', index));
  if (!plan.join) return;
  const trips = (await space.get('trips')).shards.flat();
  const names = [...trips.map(({ index }) => `trips-${index}`), ...blocks.map(({ index }) => `totals-${index}`)];
  yield* readAhead(names, (name) => space.read('rejected', name));
}

async function reportOf(model: StoredModel, metrics: Metrics): Promise<string> {
  if (isScorecard(model)) return (await import('../../evidence/scorecard/card-report.ts')).cardReport(model, metrics);
  return (await import('../../evidence/report/scoring-report.ts')).scoringReport(model, metrics);
}
