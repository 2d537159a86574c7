import { LEAST_GROUP } from '../table.ts';
import type { TreeLimits } from './tree.ts';

/** How little of the source's detail the trees may keep. */
export interface Smoothing extends TreeLimits {
  /** The share of a number's deviation within its leaf that is replaced by noise. */
  readonly noise: number;
  /** No number is passed on that fewer people have. */
  readonly leastGroup: number;
  /** Codes that fewer people have are made equally common. */
  readonly leastUneven: number;
}

const NOISE = [0.4, 0.6, 0.8, 1];
export const SMOOTHING_LEVELS = NOISE.length;

/** Each level from 0 up doubles the groups. Leaves start at 100 rows, or as few as 25 in a small table. */
export function smoothingAt(level: number, rows: number): Smoothing {
  return {
    leastLeaf: Math.min(100, Math.max(25, rows / 40)) * 2 ** level,
    caution: 2 ** level,
    noise: NOISE[level],
    leastGroup: Math.max(LEAST_GROUP, Math.min(LEAST_GROUP * 2 ** level, rows / 10)),
    leastUneven: level > 0 ? Math.min(10 * 2 ** level, rows / 50) : 0,
  };
}
