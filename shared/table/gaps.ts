import { borrowing, into } from '../numeric/lending.ts';
import { WASM } from '../numeric/pages.generated.ts';

/** 1 for each row that has a value: a double that is not NaN, or a code that is not negative. */
export function definedIn(values: Float64Array | Int32Array): Uint8Array {
  const defined = new Uint8Array(values.length);
  borrowing(WASM).markDefined(values, values.length, values.BYTES_PER_ELEMENT, into(defined));
  return defined;
}

/** A buffer's search is several times as fast as a typed array's. */
export const hasGaps = ({ buffer, byteOffset, length }: Uint8Array): boolean =>
  Buffer.from(buffer, byteOffset, length).includes(0);

export function withoutGaps<Values extends Float64Array | Int32Array | BigInt64Array>(
  values: Values,
  defined: Uint8Array,
): Values {
  if (!hasGaps(defined)) return values;
  const kept = values.slice();
  const count = borrowing(WASM).keepDefined(values, values.length, values.BYTES_PER_ELEMENT, defined, into(kept));
  return kept.subarray(0, count) as Values;
}
