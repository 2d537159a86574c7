import type { DecodedArray } from 'hyparquet';

/** A page of integers as the nearest doubles, over a divisor. */
export function divided(data: DecodedArray, divisor: number): Float64Array {
  const numbers = new Float64Array(data.length);
  if (data instanceof BigInt64Array) {
    // By way of their halves, as a BigInt for each is slow.
    const halves = new Int32Array(data.buffer, data.byteOffset, 2 * data.length);
    for (let i = 0; i < numbers.length; i++)
      numbers[i] = (halves[2 * i + 1] * 2 ** 32 + (halves[2 * i] >>> 0)) / divisor;
  } else for (let i = 0; i < numbers.length; i++) numbers[i] = Number(data[i]) / divisor;
  return numbers;
}
