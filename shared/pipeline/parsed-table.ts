import type { ReadOptions } from '../table/read-options.ts';
import { type ColumnFormat, inferFormats, joinProfiles } from '../table/schema/formats.ts';
import type { ColumnRequest } from '../table/types.ts';
import { MAX_SHARDS } from './contract.ts';
import { noRows } from './inputs.ts';
import type { BlockEntry, TableInput } from './workspace/records.ts';
import type { Workspace } from './workspace/workspace.ts';

const SHARDS_AT_ONCE = 16;

export interface ParsedTable {
  readonly formats: readonly ColumnFormat[];
  readonly blocks: readonly BlockEntry[];
  readonly rows: number;
}

/** Decides each column's type and format for a whole table, and numbers its rows. */
export async function parsedTable(
  space: Workspace,
  { files, shards, firstShard, unread }: TableInput,
  requests: readonly ColumnRequest[],
  options: ReadOptions,
): Promise<ParsedTable> {
  const parsed = [];
  let profile = joinProfiles([]);
  // A few shards at a time, as each may list every category.
  for (let first = 0; first < shards.length; first += SHARDS_AT_ONCE) {
    const numbers = [...shards.keys()].slice(first, first + SHARDS_AT_ONCE).map((shard) => firstShard + shard);
    const some = await space.getEach('parsed', numbers);
    profile = joinProfiles([profile, ...some.map((shard) => shard.profile)]);
    for (const [s, { blocks }] of some.entries())
      parsed.push(...blocks.map((block, k) => ({ ...block, name: `${numbers[s]}-${k}` })));
  }
  if (parsed.length === 0) throw noRows(files);

  let rows = 0;
  const rowsOfFile = files.map(() => 0);
  const blocks = parsed.map((block, index): BlockEntry => {
    const origins = block.origins.map(({ file, rows }) => {
      rowsOfFile[file] += rows;
      return { file: files[file].name, rows, rowsBefore: rowsOfFile[file] - rows, gaps: unread?.gaps[file] };
    });
    rows += block.rows;
    return { index, name: block.name, rows: block.rows, rowsBefore: rows - block.rows, origins };
  });
  return { formats: inferFormats([profile], requests, options, files), blocks, rows };
}

/** Deals blocks into shards. A file that could not be split, such as a gzipped one, is shared out from here on. */
export function dealt(blocks: readonly BlockEntry[], mostShards = MAX_SHARDS): BlockEntry[][] {
  const count = Math.min(blocks.length, mostShards, MAX_SHARDS);
  const boundary = (shard: number): number => Math.floor((shard * blocks.length) / count);
  return Array.from({ length: count }, (_, shard) => blocks.slice(boundary(shard), boundary(shard + 1)));
}
