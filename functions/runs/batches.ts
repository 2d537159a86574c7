import { LEVEL_COUNT } from '../../shared/model/levels.ts';
import type { Anchors, Shards } from '../../shared/pipeline/contract.ts';

const NEIGHBOURS = 8;

/** The items of a Map over shards. */
export const shardIndices = ({ shards }: Shards): number[] => Array.from({ length: shards }, (_, shard) => shard);

/** The percentiles of each fit invocation: one anchor, or a run of neighbours when every level is fitted. */
export function fitBatches({ anchors }: Anchors): number[][] {
  const size = anchors.length === LEVEL_COUNT ? NEIGHBOURS : 1;
  return Array.from({ length: Math.ceil(anchors.length / size) }, (_, at) => anchors.slice(at * size, (at + 1) * size));
}
