/** Each lengthens the state machine's history in every round, and so many read a billion rows in about two minutes. */
export const MOST_SCANS = 16;

/**
 * Deals the shards, or something about each, to the tasks of a step that only reads the training rows. Taking turns
 * spreads a sorted book's near rows over them.
 */
export function byScan<Item>(shards: readonly Item[]): Item[][] {
  const count = Math.min(shards.length, MOST_SCANS);
  return Array.from({ length: count }, (_, scan) => shards.filter((_, shard) => shard % count === scan));
}
