import type { Formula } from '../../config/formula.ts';
import { type Options, parseOptions } from '../../config/options.ts';
import { InputError } from '../../errors.ts';
import { requestsOf } from '../../model/encoding/encoding.ts';
import type { Model } from '../../model/model.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { skippedFiles } from '../../table/data-files.ts';
import { listColumns, planShards } from '../../table/shards.ts';
import { listed } from '../../wording.ts';
import { formulaOf, namedColumns, planColumns } from '../column-plan.ts';
import { MAX_SHARDS, type PlanInput, type ShardTask, shardTasks } from '../contract.ts';
import { listInputs, noRows } from '../inputs.ts';
import { readModel, writeModelFiles } from '../workspace/model-files.ts';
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
  const named = namedColumns(options, model, incumbent);

  const files = await listInputs(store, input.inputs);
  const available = await listColumns(store, files, options, named);
  const source = model?.encoding ?? formulaOf(options, available);
  const formulas = model ? [] : [source as Formula];
  const { columns, missing } = planColumns({
    model: requestsOf(source),
    options,
    incumbent,
    available,
    isScoring: !!model,
  });
  const shards = await planShards(store, files, columns.requests, options, MAX_SHARDS);
  if (shards.length === 0) throw noRows(files);

  const skipped = [...skippedFiles(files)].map(({ name }) => name);
  const warnings = [
    ...(skipped.length > 0 ? [`Not read, as they are not data: ${listed(skipped)}.`] : []),
    ...(missing.length > 0 ? [`Not reported on, as the input lacks them: ${listed(missing)}.`] : []),
  ];
  const { task, previousRows, workers } = input;
  const modelKey = model && input.model?.key;
  await Promise.all([
    model && writeModelFiles(space, model),
    incumbent && space.put('incumbent', incumbent),
    space.put('inputs', { files, shards, firstShard: 0 }),
    space.put('plan', {
      task,
      options,
      formulas,
      columns,
      modelKey,
      hasIncumbent: !!incumbent,
      previousRows,
      workers,
      warnings,
      startedAt,
    }),
  ]);
  return shardTasks(shards.length);
}

/** A model remembers what to write and report, but not how one particular file was saved. */
function scoringOptions(given: Options, { options: fitted }: Model): Options {
  const remembered = ['id', 'quantiles', 'groups', 'protected', 'claims', 'exposure', 'percent'] as const;
  return { ...given, ...Object.fromEntries(remembered.map((key) => [key, given[key] ?? fitted[key]])) };
}
