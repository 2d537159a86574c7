import type { Options } from '../../config/options.ts';
import { behavioursOf } from '../../config/scorecard-options.ts';
import { InputError } from '../../errors.ts';
import type { Scorecard } from '../../scorecard/scorecard.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { noSuchColumn } from '../../table/header.ts';
import { looseKey } from '../../table/names.ts';
import { listColumns, planShards } from '../../table/shards.ts';
import { MAX_SHARDS, type PlanInput } from '../contract.ts';
import { listInputs } from '../inputs.ts';
import type { Reading } from '../workspace/records.ts';
import { cardFormulas, encodingsOf, planCardColumns } from './card-columns.ts';
import { planJoin } from './join-plan.ts';
import { selectFiles, selectShards } from './trip-selection.ts';

/** The driver table is small beside its trips, and a state machine's history has room for only so many tasks. */
const DRIVER_SHARDS = MAX_SHARDS / 5;

/** Plans what a scorecard reads, from its input and from any driver table. */
export async function planCardReading(
  store: ObjectStore,
  input: PlanInput,
  options: Options,
  { model, incumbent }: { model?: Scorecard; incumbent?: Scorecard },
): Promise<Reading> {
  const { id, distance, trips, peers = [] } = options;
  const named = [id, distance, trips?.time, ...behavioursOf(options).map(({ column }) => column), ...peers].filter(
    (name) => name !== undefined,
  );
  const selected = selectFiles(await listInputs(store, input.inputs), options);
  const driverFiles = input.drivers && (await listInputs(store, input.drivers));
  const [inInput, inDrivers] = await Promise.all([
    listColumns(store, selected.files, options, named),
    driverFiles ? listColumns(store, driverFiles, options, named) : [],
  ]);
  const available = [...inInput, ...inDrivers];
  const formulas = model ? [] : cardFormulas(options, available);
  const models = model ? encodingsOf(model) : formulas;
  const { columns, missing } = planCardColumns({ models, options, incumbent, available, isScoring: !!model });

  const keys = new Set(available.map(looseKey));
  const lacking = models[0].variables.slice(1).find(({ column }) => !keys.has(looseKey(column)));
  if (lacking && driverFiles) throw noSuchColumn(lacking.column, inDrivers, driverFiles[0].name);
  if (lacking && trips) {
    const { message } = noSuchColumn(lacking.column, inInput, selected.files[0].name);
    throw new InputError(`${message} If it is in a table of drivers, give that as --drivers.`);
  }

  const join = trips || driverFiles ? planJoin(columns.requests, options, inDrivers) : undefined;
  const { shards, unread } = await selectShards(store, selected, join?.tripRequests ?? columns.requests, options);
  const drivers = join &&
    driverFiles && {
      files: driverFiles,
      shards: await planShards(store, driverFiles, join.driverRequests, options, DRIVER_SHARDS),
      firstShard: shards.length,
    };
  return {
    formulas,
    columns,
    join,
    missing,
    inputs: { files: selected.files, shards, firstShard: 0, unread, drivers },
  };
}
