import { KeyCounts } from '../../numeric/key-counts.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { discardBlock, packBlock, type RawIds } from '../../table/raw-block.ts';
import { joinProfiles, profileBlock } from '../../table/schema/formats.ts';
import { readShard } from '../../table/shards.ts';
import type { ShardInput } from '../contract.ts';
import { DRIVER_BLOCK_ROWS } from '../scorecard/join-plan.ts';
import { writeNewIds } from '../scorecard/roster-files.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Parses one shard, once, into compact blocks, and notes what their cells look like. */
export async function parse(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [{ columns, options, join }, inputs] = await Promise.all([space.get('plan'), space.get('inputs')]);
  const table = inputs.drivers && shard >= inputs.drivers.firstShard ? inputs.drivers : inputs;
  const requests = (table === inputs ? join?.tripRequests : join?.driverRequests) ?? columns.requests;
  const blockRows = table === inputs ? undefined : DRIVER_BLOCK_ROWS;
  const seenIds = new KeyCounts(1024);
  const blocks = [];
  let profile = joinProfiles([]);
  for await (const raw of readShard(store, table.shards[shard - table.firstShard], requests, options, blockRows)) {
    if (raw.rows === 0) continue;
    const name = `${shard}-${blocks.length}`;
    await space.write('raw', name, packBlock(raw));
    if (join && !inputs.drivers) await writeNewIds(space, name, raw.columns[join.driver] as RawIds, seenIds);
    blocks.push({ rows: raw.rows, origins: raw.origins });
    profile = joinProfiles([profile, profileBlock(raw, requests)]);
    discardBlock(raw);
  }
  await space.put('parsed', { blocks, profile }, shard);
}
