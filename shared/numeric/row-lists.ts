let counting: Int32Array = new Int32Array();

export function allRows(length: number): Int32Array {
  // Copying a list that is there is quicker than counting again.
  if (length > counting.length) counting = rowsWhere(length, () => true);
  return counting.slice(0, length);
}

/** The indices below `length`, but for some distinct ones. */
export function rowsBut(length: number, skipped: readonly number[]): Int32Array {
  const rows = allRows(length);
  const gaps = Int32Array.from(skipped).sort();
  for (let k = 0; k < gaps.length; k++) rows.copyWithin(gaps[k] - k, gaps[k] + 1, gaps[k + 1] ?? length);
  return rows.subarray(0, length - gaps.length);
}

/** The indices below `length` that pass a test. */
export function rowsWhere(length: number, test: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(length);
  let count = 0;
  for (let row = 0; row < length; row++) if (test(row)) rows[count++] = row;
  return rows.subarray(0, count);
}

/** The rows by ascending value. Equal ones keep their order. */
export const orderOf = (values: Float64Array): Int32Array =>
  allRows(values.length).sort((a, b) => values[a] - values[b]);

/** A negative row gives NaN. */
export function takeValues(values: Float64Array, rows: ArrayLike<number>): Float64Array {
  const taken = new Float64Array(rows.length);
  for (let k = 0; k < rows.length; k++) taken[k] = rows[k] < 0 ? Number.NaN : values[rows[k]];
  return taken;
}

/** A negative place gives `missing`. */
export function takeCodes(codes: Int32Array, places: ArrayLike<number>, missing = -1): Int32Array {
  const taken = new Int32Array(places.length);
  for (let k = 0; k < places.length; k++) taken[k] = places[k] < 0 ? missing : codes[places[k]];
  return taken;
}
