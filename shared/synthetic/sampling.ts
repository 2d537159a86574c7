import type { Random } from '../numeric/random.ts';

/** 0, 1, 2... in random order. */
export function permutation(length: number, random: Random): Int32Array {
  const order = new Int32Array(length);
  for (let i = 0; i < length; i++) {
    const j = random.below(i + 1);
    order[i] = order[j];
    order[j] = i;
  }
  return order;
}

/** Each is uniform on (0, 1), and together they cover it evenly, so totals drawn with them vary less. */
export function stratifiedUniforms(length: number, random: Random): Float64Array {
  return Float64Array.from(permutation(length, random), (stratum) => (stratum + random.uniform()) / length);
}

const GOLDEN_STEP = (Math.sqrt(5) - 1) / 2;

/** One uniform on [0, 1) for each key. Those of any range of keys cover it evenly, so trends drawn with them vary less. */
export function balancedUniforms(keys: Float64Array, random: Random): Float64Array {
  const [draws, start] = [new Float64Array(keys.length), random.uniform()];
  const order = permutation(keys.length, random).sort((a, b) => keys[a] - keys[b]);
  for (const [rank, i] of order.entries()) draws[i] = (start + rank * GOLDEN_STEP) % 1;
  return draws;
}

/** Some rows of a row-major matrix. */
export function takeRows<Cells extends Float32Array | Float64Array | Int32Array>(
  cells: Cells,
  width: number,
  rows: ArrayLike<number>,
): Cells {
  const taken = new (cells.constructor as new (length: number) => Cells)(rows.length * width);
  for (let i = 0; i < rows.length; i++) {
    for (let j = 0; j < width; j++) taken[i * width + j] = cells[rows[i] * width + j];
  }
  return taken;
}
