import { WASM } from './columns.generated.ts';
import { borrowing, into } from './lending.ts';

export type NarrowArray = Uint8Array | Uint16Array | Uint32Array | Float64Array;

/** Numbers as the steps store them. Most have few digits, such as counts and distances, and need only a byte or two. */
export interface Narrowed {
  /** Doubles are the numbers themselves. */
  readonly array: NarrowArray;
  readonly scale: number;
}

/** Loses nothing but the sign of a zero. */
export function narrowed(values: Float64Array): Narrowed {
  const { findScale, narrow } = borrowing(WASM);
  const found = new Float64Array(2);
  if (!findScale(values, values.length, into(found))) return { array: values, scale: 1 };
  const [scale, greatest] = found;
  const array = new (greatest < 2 ** 8 ? Uint8Array : greatest < 2 ** 16 ? Uint16Array : Uint32Array)(values.length);
  narrow(values, values.length, scale, array.BYTES_PER_ELEMENT, into(array));
  return { array, scale };
}

export function widened({ array, scale }: Narrowed): Float64Array {
  if (array instanceof Float64Array) return array;
  const values = new Float64Array(array.length);
  borrowing(WASM).widen(array, array.length, scale, array.BYTES_PER_ELEMENT, into(values));
  return values;
}
