import { countRejections } from '../../evidence/rejection-counts.ts';
import type { TripCounts } from '../../evidence/scorecard/card-evidence.ts';
import { sum } from '../../numeric/vectors.ts';
import { isRepeat } from '../../trips/repeats.ts';
import type { Plan } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { unreadRows } from './trip-selection.ts';

/** What became of every trip, where the run totals any. */
export async function tripCountsOf(space: Workspace, { join }: Plan): Promise<TripCounts | undefined> {
  if (!join) return undefined;
  const [trips, schema, { unread }] = await Promise.all([space.get('trips'), space.get('schema'), space.get('inputs')]);
  const [sorted, totalled] = await Promise.all([
    space.getEach('sorted', trips.shards.keys()),
    space.getEach('totalled', schema.shards.keys()),
  ]);
  const rejections = countRejections([...sorted, ...totalled].flatMap((shard) => shard.rejections));
  const inWindow = sum(totalled.map(({ current }) => current));
  const used = inWindow + sum(totalled.map(({ previous }) => previous));
  const outside = sum(sorted.map((shard) => shard.outside));
  const rejected = sum(rejections.map(({ rows }) => rows));
  if (used + outside + rejected !== trips.rows)
    throw new Error(`${trips.rows} trips were read, but ${used} used, ${outside} outside and ${rejected} rejected.`);
  return {
    read: trips.rows,
    used,
    inWindow,
    outside,
    rejected,
    repeated: sum(rejections.map(({ reason, rows }) => (isRepeat(reason) ? rows : 0))),
    rejections,
    unread: { files: unread?.files ?? 0, rows: unread ? unreadRows(unread) : 0 },
    maximumDistance: totalled[0].maximumDistance,
  };
}
