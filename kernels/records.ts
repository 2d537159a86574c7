// AssemblyScript: columns to fixed records and back, which shared/numeric/lending.ts copies in. A field is 1 to 8 bytes.

/** Lists the rows whose key is not negative, by `key >> shift`, and writes where each of the ranges starts, and the end. */
export function orderByRange(keys: usize, rows: i32, shift: i32, ranges: i32, order: usize, starts: usize): void {
  memory.fill(starts, 0, (ranges + 2) << 2);
  for (let row = 0; row < rows; row++) {
    const key = load<i32>(keys + (row << 2));
    const count = starts + ((key >> shift) << 2) + 8;
    if (key >= 0) store<i32>(count, load<i32>(count) + 1);
  }
  for (let at = starts + 8; at < starts + ((ranges + 2) << 2); at += 4)
    store<i32>(at, load<i32>(at) + load<i32>(at - 4));
  // A range's start lies one place on, and has counted up to its end by the last row.
  for (let row = 0; row < rows; row++) {
    const key = load<i32>(keys + (row << 2));
    if (key < 0) continue;
    const next = starts + ((key >> shift) << 2) + 4;
    store<i32>(order + (load<i32>(next) << 2), row);
    store<i32>(next, load<i32>(next) + 1);
  }
}

/** Writes a record for each listed row. The columns lie end to end, each `rows` long, with their widths in bytes. */
export function toRecords(
  columns: usize,
  rows: i32,
  widths: usize,
  fields: i32,
  order: usize,
  count: i32,
  out: usize,
): void {
  for (let k = 0, to = out; k < count; k++) {
    const row = load<i32>(order + (k << 2));
    for (let field = 0, column = columns; field < fields; field++) {
      const width = i32(load<u8>(widths + field));
      // A field's spare bytes are written over by the next.
      store<u64>(to, load<u64>(column + row * width));
      to += width;
      column += rows * width;
    }
  }
}

export function fieldOf(records: usize, count: i32, size: i32, offset: i32, width: i32, out: usize): void {
  for (let k = 0; k < count; k++) store<u64>(out + k * width, load<u64>(records + k * size + offset));
}
