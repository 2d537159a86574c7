// AssemblyScript: the parts of Parquet's pages, which shared/numeric/lending.ts copies in.

/** Reads runs of repeated and of bit-packed integers, of `width` bits and at most 25. Returns the greatest, or -1 if the bytes end too soon. */
export function readRuns(bytes: usize, size: u32, width: i32, count: i32, out: usize): i32 {
  const end = u64(bytes) + u64(size);
  const mask = (1 << width) - 1;
  let greatest = 0;
  let at = bytes;
  for (let done = 0; done < count;) {
    let header: u64 = 0;
    for (let shift: u64 = 0, byte = 128; byte & 128; shift += 7) {
      if (u64(at) >= end || shift > 28) return -1;
      byte = load<u8>(at++);
      header |= u64(byte & 127) << shift;
    }
    const isPacked = header & 1;
    const length = i32(min<u64>(isPacked ? (header >> 1) << 3 : header >> 1, count - done));
    const stride = u64(isPacked ? width : 0);
    const taken = ((isPacked ? u64(length) : 1) * u64(width) + 7) >> 3;
    if (u64(at) + taken > end) return -1;
    let bit: u64 = 0;
    for (const last = done + length; done < last; done++) {
      const value = (load<i32>(at + usize(bit >> 3)) >>> i32(bit & 7)) & mask;
      store<i32>(out + (done << 2), value);
      greatest = max(greatest, value);
      bit += stride;
    }
    at += usize(taken);
  }
  return greatest;
}

/** Writes a byte for each row: 0 where its double is NaN, or its 32-bit code is negative, and otherwise 1. */
export function markDefined(values: usize, count: i32, width: i32, defined: usize): void {
  for (let row = 0; row < count; row++) {
    const at = values + row * width;
    store<u8>(defined + row, width === 8 ? abs(load<f64>(at)) >= 0 : load<i32>(at) >= 0);
  }
}

/** Writes the values, of `width` bytes, of the rows that are defined. Returns their number. */
export function keepDefined(values: usize, count: i32, width: i32, defined: usize, out: usize): i32 {
  let kept = 0;
  for (let row = 0; row < count; row++) {
    store<u64>(out + kept * width, load<u64>(values + row * width));
    kept += load<u8>(defined + row);
  }
  return kept;
}

/** Writes a bit for each byte of 0 or 1. */
export function packBits(bytes: usize, count: i32, out: usize): void {
  memory.fill(bytes + count, 0, 16);
  for (let k = 0; k < count; k += 16) store<u16>(out + (k >> 3), i8x16.bitmask(i8x16.shl(v128.load(bytes + k), 7)));
}

/** Writes the low `width` bytes of each integer, and zeros after them. Returns every bit that any integer has. */
export function packBytes(values: usize, count: i32, width: i32, out: usize): i32 {
  let bits = 0;
  for (let k = 0; k < count; k++) {
    const value = load<i32>(values + (k << 2));
    store<i32>(out + k * width, value);
    bits |= value;
  }
  memory.fill(out + count * width, 0, 16);
  return bits;
}
