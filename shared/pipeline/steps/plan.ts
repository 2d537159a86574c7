import type { Formula } from '../../config/formula.ts';
import { type Options, parseOptions } from '../../config/options.ts';
import { InputError } from '../../errors.ts';
import { requestsOf } from '../../model/encoding/encoding.ts';
import type { Model } from '../../model/model.ts';
import { asModel, asScorecard, type StoredModel } from '../../scorecard/scorecard.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { skippedFiles } from '../../table/data-files.ts';
import { listColumns, planShards } from '../../table/shards.ts';
import { listed } from '../../wording.ts';
import { formulaOf, namedColumns, planColumns } from '../column-plan.ts';
import { MAX_SHARDS, type PlanInput, type ShardTask, shardTasks } from '../contract.ts';
import { listInputs, noRows } from '../inputs.ts';
import { planCardReading } from '../scorecard/card-reading.ts';
import { readModel, writeModelFiles } from '../workspace/model-files.ts';
import type { Reading } from '../workspace/records.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Checks the options, pins the inputs and the model, and cuts the input into shards. */
export async function plan(store: ObjectStore, input: PlanInput): Promise<ShardTask[]> {
  const startedAt = Date.now();
  const space = new Workspace(store, input.work);
  const given = parseOptions(input.options);
  if (input.task === 'score' && !input.model)
    throw new InputError('Scoring needs a model: give --model DIR/model.json.');
  const model = input.task === 'score' && input.model ? await readModel(store, input.model) : undefined;
  const incumbent = input.incumbent && (await readModel(store, input.incumbent));
  const options = model ? scoringOptions(given, model) : given;
  if (options.asOf && !options.trips)
    throw new InputError('--as-of ends a window of trips, so it needs a scorecard with "trips" in its config.');

  const { inputs, missing, ...reading } = options.behaviours
    ? await planCardReading(store, input, options, { model: asScorecard(model), incumbent: asScorecard(incumbent) })
    : await planReading(store, input, options, { model: asModel(model), incumbent: asModel(incumbent) });
  const tables = inputs.drivers ? [inputs, inputs.drivers] : [inputs];
  for (const { files, shards } of tables) if (shards.length === 0) throw noRows(files);

  const skipped = tables.flatMap(({ files }) => [...skippedFiles(files)]).map(({ name }) => name);
  const warnings = [
    ...(skipped.length > 0 ? [`Not read, as they are not data: ${listed(skipped)}.`] : []),
    ...(missing.length > 0 ? [`Not reported on, as the input lacks them: ${listed(missing)}.`] : []),
  ];
  const { task, previousRows, workers } = input;
  const modelKey = model && input.model?.key;
  await Promise.all([
    model && writeModelFiles(space, model),
    incumbent && space.put('incumbent', incumbent),
    space.put('inputs', inputs),
    space.put('plan', {
      task,
      options,
      ...reading,
      modelKey,
      hasIncumbent: !!incumbent,
      previousRows,
      workers,
      warnings,
      startedAt,
    }),
  ]);
  return shardTasks(tables.flatMap(({ shards }) => shards).length);
}

async function planReading(
  store: ObjectStore,
  input: PlanInput,
  options: Options,
  { model, incumbent }: { model?: Model; incumbent?: Model },
): Promise<Reading> {
  if (input.drivers)
    throw new InputError('--drivers is joined by a scorecard: give "behaviours" in the config, and no formula.');
  const named = namedColumns(options, model, incumbent);
  const files = await listInputs(store, input.inputs);
  const available = await listColumns(store, files, options, named);
  const source = model?.encoding ?? formulaOf(options, available);
  const { columns, missing } = planColumns({
    model: requestsOf(source),
    options,
    incumbent,
    available,
    isScoring: !!model,
  });
  const shards = await planShards(store, files, columns.requests, options, MAX_SHARDS);
  return { formulas: model ? [] : [source as Formula], columns, missing, inputs: { files, shards, firstShard: 0 } };
}

/** A model remembers what to write and report, but not how one particular file was saved. */
function scoringOptions(given: Options, stored: StoredModel): Options {
  const remembered = ['id', 'quantiles', 'groups', 'protected', 'claims', 'exposure'] as const;
  const card = asScorecard(stored)?.options;
  const { behaviours, peers, distance, minimumDistance } = card ?? {};
  return {
    ...given,
    ...Object.fromEntries(remembered.map((key) => [key, given[key] ?? stored.options[key]])),
    ...{ behaviours, peers, distance, minimumDistance },
    trips: card && (given.trips ? { ...card.trips, ...given.trips } : card.trips),
  };
}
