import { pMapIterable } from 'p-map';
import { KeyCounts } from '../numeric/key-counts.ts';
import { sum } from '../numeric/vectors.ts';
import { CONCURRENT_READS, type Workspace } from './workspace.ts';

// Keys are two words each. A shard's are stored grouped by their top bits, so that equal keys from all shards can be
// counted one range at a time, in memory that does not grow with the portfolio.

type Name = 'keys' | 'ids';

const RANGE_BITS = 8;
const RANGES = 2 ** RANGE_BITS;
const KEYS_AT_ONCE = 2_000_000;

/** Returns where each range starts, counted in keys, and then their number. */
export async function writeKeys(
  space: Workspace,
  name: Name,
  shard: number,
  parts: readonly Int32Array[],
): Promise<number[]> {
  const offsets = new Int32Array(RANGES + 1);
  for (const keys of parts) for (let at = 0; at < keys.length; at += 2) offsets[(keys[at] >>> (32 - RANGE_BITS)) + 1]++;
  for (let range = 0; range < RANGES; range++) offsets[range + 1] += offsets[range];
  const next = offsets.slice();
  const grouped = new Int32Array(2 * offsets[RANGES]);
  for (const keys of parts) {
    for (let at = 0; at < keys.length; at += 2) {
      const to = 2 * next[keys[at] >>> (32 - RANGE_BITS)]++;
      grouped[to] = keys[at];
      grouped[to + 1] = keys[at + 1];
    }
  }
  await space.write(name, shard, new Uint8Array(grouped.buffer));
  return [...offsets];
}

/** Calls `visit` once for each distinct key. `offsets` has what `writeKeys` returned for each shard. */
export async function countKeys(
  space: Workspace,
  name: Name,
  offsets: readonly (readonly number[])[],
  visit: (high: number, low: number, count: number) => void,
): Promise<void> {
  const total = sum(offsets.map((own) => own[RANGES]));
  const step = Math.min(Math.max(Math.floor((RANGES * KEYS_AT_ONCE) / total), 1), RANGES);
  for (let first = 0; first < RANGES; first += step) {
    const end = Math.min(first + step, RANGES);
    const shards = [...offsets.keys()].filter((shard) => offsets[shard][end] > offsets[shard][first]);
    const load = async (shard: number) => {
      const bytes = await space.read(name, shard, [8 * offsets[shard][first], 8 * offsets[shard][end]]);
      return {
        keys: new Int32Array(new Uint8Array(bytes).buffer),
        starts: offsets[shard].map((offset) => offset - offsets[shard][first]),
      };
    };
    const parts = [];
    for await (const part of pMapIterable(shards, load, { concurrency: CONCURRENT_READS })) parts.push(part);
    // One range's table is small enough to stay in the processor's cache.
    for (let range = first; range < end; range++) {
      const counts = new KeyCounts(total / RANGES);
      for (const { keys, starts } of parts)
        for (let at = 2 * starts[range]; at < 2 * starts[range + 1]; at += 2) counts.add(keys[at], keys[at + 1]);
      counts.visitAll(visit);
    }
  }
}

/** The keys of some rows. */
export function takeKeys(keys: Uint32Array, rows: Int32Array): Int32Array {
  const taken = new Int32Array(2 * rows.length);
  for (let k = 0; k < rows.length; k++) {
    taken[2 * k] = keys[2 * rows[k]];
    taken[2 * k + 1] = keys[2 * rows[k] + 1];
  }
  return taken;
}
