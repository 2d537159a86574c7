import { checkClaimKeys } from '../../evidence/claims.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { type LabelFormat, refuseIdAsCovariate } from '../../table/schema/label-format.ts';
import { type DealtTasks, MAX_JOINED_SHARDS, type RunInput, shardTasks } from '../contract.ts';
import { dealt, parsedTable } from '../parsed-table.ts';
import { byScan } from '../scan-tasks.ts';
import { planJoinedTable } from '../scorecard/joined-table.ts';
import { idTaskCount } from '../scored-ids.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Decides each column's type and format for the whole input, numbers the rows, and deals the blocks into shards. */
export async function inferSchema(store: ObjectStore, { work }: RunInput): Promise<DealtTasks> {
  const space = new Workspace(store, work);
  const [plan, inputs] = await Promise.all([space.get('plan'), space.get('inputs')]);
  const { columns, options, join } = plan;
  const joined = join && (await planJoinedTable(space, plan, join, inputs));
  const { formats, blocks, rows } = joined?.table ?? (await parsedTable(space, inputs, columns.requests, options));

  const categories = columns.models.flatMap(({ covariates }) =>
    covariates.filter((place) => formats[place].kind === 'label'),
  );
  for (const place of categories) {
    const { name, keys } = columns.requests[place];
    if (!keys) refuseIdAsCovariate(name, formats[place] as LabelFormat, rows);
  }
  // A fit alone counts no claims, but its model remembers the column, and could then score nothing.
  const claims = formats[columns.claims ?? -1];
  if (options.claims && claims?.kind === 'label')
    checkClaimKeys(
      options.claims,
      claims.spellings.map(([key]) => key),
    );
  const groups = options.evidence === 'on' ? [...new Set([...columns.groups, ...categories])] : [];
  const shards = dealt(blocks, joined && MAX_JOINED_SHARDS);
  const schema = { formats, shards, rows, groups, readAt: Date.now() };
  await Promise.all([joined && space.put('trips', joined.trips), space.put('schema', schema)]);
  return {
    shards: shardTasks(shards.length),
    tripShards: shardTasks(joined?.trips.shards.length ?? 0),
    joinShards: shardTasks(joined ? shards.length : 0),
    driverSamples: shardTasks(options.behaviours ? byScan(shards).length : 0),
    scorecards: options.behaviours ? [{}] : [],
    idRanges: shardTasks(idTaskCount(plan, schema)),
  };
}
