import { mix } from '../../numeric/hash.ts';
import { KeyCounts } from '../../numeric/key-counts.ts';
import type { TrainingBlock } from '../workspace/training.ts';
import { AUDIT_ROWS } from './sample-pool.ts';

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

/**
 * Draws from each row's values, which step on for each copy of a row, block after block. Copies are interchangeable, so
 * their order is no matter. Only rows that the sample has twice are counted: the others are too rare to weigh.
 */
export function copyDrawer(sample: TrainingBlock): (hashes: Int32Array) => Uint16Array {
  const sampled = new KeyCounts(AUDIT_ROWS);
  sampled.addAll(sample.hashes);
  const copies = new KeyCounts(AUDIT_ROWS);
  return (hashes) =>
    keyDraws(hashes).map((draw, row) => {
      const [high, low] = [hashes[2 * row], hashes[2 * row + 1]];
      if (sampled.get(high, low) < 2) return draw;
      copies.add(high, low);
      return draw + copies.get(high, low) * GOLDEN_STEP;
    });
}
