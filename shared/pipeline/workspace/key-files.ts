import { pMapIterable } from 'p-map';
import { addHashes } from '../../model/encoding/row-hashes.ts';
import { lookUp } from '../../numeric/column-sweeps.ts';
import { toHex } from '../../numeric/hash.ts';
import { KeyCounts } from '../../numeric/key-counts.ts';
import { sum } from '../../numeric/vectors.ts';
import type { KeyFile, Repeats } from './records.ts';
import { CONCURRENT_READS, type Shelf } from './workspace.ts';

// Keys are two words each. A shard's are stored grouped by their top bits, so that equal keys from all shards can be
// counted one range at a time, in memory that does not grow with the portfolio.

const RANGE_BITS = 8;
const RANGES = 2 ** RANGE_BITS;
const KEYS_AT_ONCE = 2_000_000;

/** One of `count` runs of ranges. */
export interface Share {
  readonly index: number;
  readonly count: number;
}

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

export async function writeKeys<Name extends string>(
  space: Pick<Shelf<object, Name>, 'read' | 'write'>,
  name: NoInfer<Name>,
  shard: number,
  parts: readonly Int32Array[],
): Promise<KeyFile> {
  const offsets = new Int32Array(RANGES + 1);
  for (const keys of parts) countRanges(keys, offsets);
  for (let range = 0; range < RANGES; range++) offsets[range + 1] += offsets[range];
  const next = offsets.slice();
  const grouped = new Int32Array(2 * offsets[RANGES]);
  for (const keys of parts) scatter(keys, next, grouped);
  await space.write(name, shard, [new Uint8Array(grouped.buffer)]);
  const total = new Int32Array(2);
  addHashes(total, grouped);
  return { keys: offsets[RANGES], offsets: [...offsets], total: [...total] };
}

/** The same for the same keys, however they are dealt into shards. */
export const checksumOf = (files: readonly KeyFile[]): string =>
  toHex(sum(files.map(({ keys }) => keys)), ...[0, 1].map((word) => sum(files.map(({ total }) => total[word]))));

/** Calls `visit` with the counts of one range after another. There is one of `files` for each shard. */
export async function countKeys<Name extends string>(
  space: Pick<Shelf<object, Name>, 'read' | 'write'>,
  name: NoInfer<Name>,
  files: readonly KeyFile[],
  share: Share,
  visit: (counts: KeyCounts) => void,
): Promise<void> {
  const offsets = files.map((file) => file.offsets);
  const total = sum(files.map(({ keys }) => keys));
  const [from, to] = [share.index, share.index + 1].map((index) => Math.floor((RANGES * index) / share.count));
  const keysBetween = (first: number, end: number): number => sum(offsets.map((own) => own[end] - own[first]));
  // One range's table is small enough to stay in the processor's cache.
  const counts = new KeyCounts(total / RANGES);
  for (let first = from, end = first + 1; first < to; first = end++) {
    while (end < to && keysBetween(first, end + 1) <= KEYS_AT_ONCE) end++;
    const load = async (shard: number): Promise<(range: number) => Int32Array> => {
      const own = offsets[shard];
      const keys = new Int32Array(new Uint8Array(await space.read(name, shard, [8 * own[first], 8 * own[end]])).buffer);
      return (range) => keys.subarray(2 * (own[range] - own[first]), 2 * (own[range + 1] - own[first]));
    };
    const shards = [...offsets.keys()].filter((shard) => offsets[shard][end] > offsets[shard][first]);
    // A common key makes its range as large as it likes, so the keys of a lone range are not held.
    const parts = [];
    counts.clear();
    for await (const keysIn of pMapIterable(shards, load, { concurrency: CONCURRENT_READS })) {
      counts.addAll(keysIn(first));
      if (end > first + 1) parts.push(keysIn);
    }
    visit(counts);
    for (let range = first + 1; range < end; range++) {
      counts.clear();
      for (const keysIn of parts) counts.addAll(keysIn(range));
      visit(counts);
    }
  }
}

export async function countRepeats<Name extends string>(
  space: Pick<Shelf<object, Name>, 'read' | 'write'>,
  name: NoInfer<Name>,
  files: readonly KeyFile[],
  share: Share,
): Promise<Repeats> {
  const repeats = { ids: 0, rows: 0 };
  await countKeys(space, name, files, share, (counts) => addRepeats(repeats, counts));
  return repeats;
}

export function addRepeats(repeats: { ids: number; rows: number }, { entries, size }: KeyCounts): void {
  for (let at = 2; at < 3 * size; at += 3) {
    if (entries[at] === 1) continue;
    repeats.ids++;
    repeats.rows += entries[at];
  }
}

export const mergeRepeats = (parts: readonly Repeats[]): Repeats => ({
  ids: sum(parts.map(({ ids }) => ids)),
  rows: sum(parts.map(({ rows }) => rows)),
});

/** The keys of some rows. */
export function takeKeys(keys: Uint32Array | Int32Array, rows: Int32Array): Int32Array {
  const taken = new Int32Array(2 * rows.length);
  lookUp(keys, rows, taken);
  return taken;
}
