import pMap from 'p-map';
import { KeyCounts } from '../../numeric/key-counts.ts';
import { sum } from '../../numeric/vectors.ts';
import type { Repeats } from './records.ts';
import { CONCURRENT_READS, type Shelf } from './workspace.ts';

// Keys are two words each. A shard's are stored grouped by their top bits, so that equal keys from all shards can be
// counted one range at a time, in memory that does not grow with the portfolio.

const RANGE_BITS = 8;
const RANGES = 2 ** RANGE_BITS;
const KEYS_AT_ONCE = 2_000_000;

function countRanges(keys: Int32Array, offsets: Int32Array): void {
  for (let at = 0; at < keys.length; at += 2) offsets[(keys[at] >>> (32 - RANGE_BITS)) + 1]++;
}

function scatter(keys: Int32Array, next: Int32Array, grouped: Int32Array): void {
  for (let at = 0; at < keys.length; at += 2) {
    const to = 2 * next[keys[at] >>> (32 - RANGE_BITS)]++;
    grouped[to] = keys[at];
    grouped[to + 1] = keys[at + 1];
  }
}

/** Returns where each range starts, counted in keys, and then their number. */
export async function writeKeys<Name extends string>(
  space: Pick<Shelf<object, Name>, 'read' | 'write'>,
  name: NoInfer<Name>,
  shard: number,
  parts: readonly Int32Array[],
): Promise<number[]> {
  const offsets = new Int32Array(RANGES + 1);
  for (const keys of parts) countRanges(keys, offsets);
  for (let range = 0; range < RANGES; range++) offsets[range + 1] += offsets[range];
  const next = offsets.slice();
  const grouped = new Int32Array(2 * offsets[RANGES]);
  for (const keys of parts) scatter(keys, next, grouped);
  await space.write(name, shard, [new Uint8Array(grouped.buffer)]);
  return [...offsets];
}

/** Calls `visit` with the counts of one range after another. `offsets` has what `writeKeys` returned for each shard. */
export async function countKeys<Name extends string>(
  space: Pick<Shelf<object, Name>, 'read' | 'write'>,
  name: NoInfer<Name>,
  offsets: readonly (readonly number[])[],
  visit: (counts: KeyCounts) => void,
): Promise<void> {
  const total = sum(offsets.map((own) => own[RANGES]));
  const step = Math.min(Math.max(Math.floor((RANGES * KEYS_AT_ONCE) / total), 1), RANGES);
  // One range's table is small enough to stay in the processor's cache.
  const counts = new KeyCounts(total / RANGES);
  for (let first = 0; first < RANGES; first += step) {
    const end = Math.min(first + step, RANGES);
    const load = async (shard: number): Promise<(range: number) => Int32Array> => {
      const own = offsets[shard];
      const keys = new Int32Array(new Uint8Array(await space.read(name, shard, [8 * own[first], 8 * own[end]])).buffer);
      return (range) => keys.subarray(2 * (own[range] - own[first]), 2 * (own[range + 1] - own[first]));
    };
    const shards = [...offsets.keys()].filter((shard) => offsets[shard][end] > offsets[shard][first]);
    const parts = await pMap(shards, load, { concurrency: CONCURRENT_READS });
    for (let range = first; range < end; range++) {
      counts.clear();
      for (const keysIn of parts) counts.addAll(keysIn(range));
      visit(counts);
    }
  }
}

export async function countRepeats<Name extends string>(
  space: Pick<Shelf<object, Name>, 'read' | 'write'>,
  name: NoInfer<Name>,
  offsets: readonly (readonly number[])[],
): Promise<Repeats> {
  const repeated = { ids: 0, rows: 0 };
  await countKeys(space, name, offsets, ({ entries, size }) => {
    for (let at = 2; at < 3 * size; at += 3) {
      if (entries[at] === 1) continue;
      repeated.ids++;
      repeated.rows += entries[at];
    }
  });
  return repeated;
}

/** The keys of some rows. */
export function takeKeys(keys: Uint32Array | Int32Array, rows: Int32Array): Int32Array {
  const taken = new Int32Array(2 * rows.length);
  for (let k = 0; k < rows.length; k++) {
    taken[2 * k] = keys[2 * rows[k]];
    taken[2 * k + 1] = keys[2 * rows[k] + 1];
  }
  return taken;
}
