import type { ObjectStore } from '../../storage/object-store.ts';
import { packBlock } from '../../table/raw-block.ts';
import { joinProfiles, profileBlock } from '../../table/schema/formats.ts';
import { readShard } from '../../table/shards.ts';
import type { ShardInput } from '../contract.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Parses one shard, once, into compact blocks, and notes what their cells look like. */
export async function parse(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [{ columns, options }, { shards }] = await Promise.all([space.get('plan'), space.get('inputs')]);
  const blocks = [];
  let profile = joinProfiles([]);
  for await (const raw of readShard(store, shards[shard], columns.requests, options)) {
    if (raw.rows === 0) continue;
    await space.write('raw', `${shard}-${blocks.length}`, packBlock(raw));
    blocks.push({ rows: raw.rows, origins: raw.origins });
    profile = joinProfiles([profile, profileBlock(raw, columns.requests)]);
  }
  await space.put('parsed', { blocks, profile }, shard);
}
