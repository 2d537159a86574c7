import { mix } from '../../numeric/hash.ts';
import { KeyCounts } from '../../numeric/key-counts.ts';
import { sum } from '../../numeric/vectors.ts';
import type { TrainingBlock } from '../workspace/training.ts';

// A count is fitted at one point of its interval. The point looks random, but depends on nothing but the rows.

/** 2^16 over the golden ratio: its multiples spread as evenly as any can. */
const GOLDEN_STEP = 40_503;

/** From two words a row. */
export function keyDraws(keys: Int32Array): Uint16Array {
  const draws = new Uint16Array(keys.length / 2);
  for (let row = 0; row < draws.length; row++) draws[row] = mix(keys[2 * row + 1] ^ Math.imul(keys[2 * row], 31));
  return draws;
}

/** The sample is in the order of its keys, so a repeated one follows itself. */
export function hasRepeatedKeys({ keys }: TrainingBlock): boolean {
  for (let at = 2; at < keys.length; at += 2)
    if (keys[at] === keys[at - 2] && keys[at + 1] === keys[at - 1]) return true;
  return false;
}

/** The hashes that a sample has twice or more, two words each. Other rows' copies are too rare to weigh. */
export function twinsIn(hashes: Int32Array): Int32Array {
  const counts = new KeyCounts(hashes.length / 2);
  counts.addAll(hashes);
  const { entries, size } = counts;
  const twins: number[] = [];
  for (let at = 0; at < 3 * size; at += 3) if (entries[at + 2] > 1) twins.push(entries[at], entries[at + 1]);
  return new Int32Array(twins);
}

/** Numbers the copies of each twin, block after block. They are interchangeable, so their order is no matter. */
export class CopyCounter {
  /** Of each twin so far. */
  readonly copies: Int32Array;
  /** Each twin's place, counted from 1. */
  private readonly places: KeyCounts;

  /** `earlier` are the `copies` in other rows. */
  constructor(twins: Int32Array, earlier: readonly Int32Array[] = []) {
    this.copies = new Int32Array(twins.length / 2).map((_, twin) => sum(earlier.map((copies) => copies[twin])));
    this.places = new KeyCounts(this.copies.length);
    for (const twin of this.copies.keys()) this.places.add(twins[2 * twin], twins[2 * twin + 1], twin + 1);
  }

  /** Draws from each row's values, which step on for each copy of a row. */
  draws(hashes: Int32Array): Uint16Array {
    const draws = keyDraws(hashes);
    for (let row = 0; row < draws.length; row++) {
      const place = this.places.get(hashes[2 * row], hashes[2 * row + 1]);
      if (place > 0) draws[row] += ++this.copies[place - 1] * GOLDEN_STEP;
    }
    return draws;
  }
}
