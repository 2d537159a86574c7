import type { ObjectStore } from '../../storage/object-store.ts';
import { inferFormats, joinProfiles } from '../../table/schema/formats.ts';
import { type LabelFormat, refuseIdAsCovariate } from '../../table/schema/label-format.ts';
import { MAX_SHARDS, type RunInput, type ShardTask, shardTasks } from '../contract.ts';
import { noRows } from '../inputs.ts';
import type { BlockEntry } from '../workspace/records.ts';
import { Workspace } from '../workspace/workspace.ts';

const SHARDS_AT_ONCE = 16;

/** Decides each column's type and format for the whole input, numbers the rows, and deals the blocks into shards. */
export async function inferSchema(store: ObjectStore, { work }: RunInput): Promise<ShardTask[]> {
  const space = new Workspace(store, work);
  const [{ columns, options }, { files, shards }] = await Promise.all([space.get('plan'), space.get('inputs')]);
  const parsed = [];
  let profile = joinProfiles([]);
  // A few shards at a time, as each may list every category.
  for (let first = 0; first < shards.length; first += SHARDS_AT_ONCE) {
    const some = await space.getEach('parsed', [...shards.keys()].slice(first, first + SHARDS_AT_ONCE));
    profile = joinProfiles([profile, ...some.map((shard) => shard.profile)]);
    for (const [s, { blocks }] of some.entries())
      parsed.push(...blocks.map((block, k) => ({ ...block, name: `${first + s}-${k}` })));
  }
  if (parsed.length === 0) throw noRows(files);
  const formats = inferFormats([profile], columns.requests, options, files);

  let rows = 0;
  const rowsOfFile = files.map(() => 0);
  const blocks = parsed.map((block, index): BlockEntry => {
    const origins = block.origins.map((origin) => {
      rowsOfFile[origin.file] += origin.rows;
      return { file: files[origin.file].name, rows: origin.rows, rowsBefore: rowsOfFile[origin.file] - origin.rows };
    });
    rows += block.rows;
    return { index, name: block.name, rows: block.rows, rowsBefore: rows - block.rows, origins };
  });
  // A file that could not be split, such as a gzipped one, is shared out from here on.
  const count = Math.min(blocks.length, MAX_SHARDS);
  const boundary = (shard: number): number => Math.floor((shard * blocks.length) / count);
  const dealt = Array.from({ length: count }, (_, shard) => blocks.slice(boundary(shard), boundary(shard + 1)));

  const categories = columns.models.flatMap(({ covariates }) =>
    covariates.filter((place) => formats[place].kind === 'label'),
  );
  for (const place of categories) {
    const { name, keys } = columns.requests[place];
    if (!keys) refuseIdAsCovariate(name, formats[place] as LabelFormat, rows);
  }
  const groups = options.evidence === 'on' ? [...new Set([...columns.groups, ...categories])] : [];
  await space.put('schema', { formats, shards: dealt, rows, groups, readAt: Date.now() });
  return shardTasks(count);
}
