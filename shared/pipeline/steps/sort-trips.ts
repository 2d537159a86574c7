import { countRejections, type RejectionCount } from '../../evidence/rejection-counts.ts';
import { type Counts, mergeCounts } from '../../numeric/counts.ts';
import { discard } from '../../numeric/discarding.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { discardBlock, unpackBlock } from '../../table/raw-block.ts';
import { countDistances } from '../../trips/distance-limit.ts';
import { discardTrips, type RecordLayout, rangeShift, sortByDriver } from '../../trips/sorted-trips.ts';
import { checkTrips } from '../../trips/trip-checks.ts';
import type { ShardInput } from '../contract.ts';
import { rejectedLines } from '../rejections.ts';
import { readRoster } from '../scorecard/roster-files.ts';
import { readAhead } from '../workspace/blocks.ts';
import type { BlockEntry } from '../workspace/records.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Checks one shard's trips, finds their drivers, and stores those of the two windows in order of driver. */
export async function sortTrips(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [trips, roster] = await Promise.all([space.get('trips'), readRoster(space)]);
  const layouts: RecordLayout[] = [];
  let distances: Counts = [];
  let rejections: RejectionCount[] = [];
  let outside = 0;
  const load = async (entry: BlockEntry) => ({ entry, raw: unpackBlock(await space.read('raw', entry.name)) });
  for await (const { entry, raw } of readAhead(trips.shards[shard], load)) {
    const checked = checkTrips(raw, trips, roster);
    const sorted = sortByDriver(checked, rangeShift(trips.drivers));
    await Promise.all([
      space.write('sorted', entry.index, [sorted.bytes]),
      space.write('rejected', `trips-${entry.index}`, rejectedLines({ entry, ids: checked.ids }, checked.rejections)),
    ]);
    layouts.push(sorted.layout);
    distances = mergeCounts([...distances, ...countDistances(checked.values[0], checked.drivers)]);
    rejections = countRejections([...rejections, ...checked.rejections]);
    outside += checked.outside;
    discardBlock(raw);
    discardTrips(checked);
    discard(sorted.bytes);
  }
  await space.put('sorted', { layouts, distances, rejections, outside }, shard);
}
