// AssemblyScript: Parquet's runs of repeated and of bit-packed integers, which shared/numeric/lending.ts copies in.

/** Writes `count` integers of `width` bits, at most 25. Returns the greatest, or -1 if the bytes end too soon. */
export function readRuns(bytes: usize, size: u32, width: i32, count: i32, out: usize): i32 {
  const end = u64(bytes) + u64(size);
  const mask = (1 << width) - 1;
  let greatest = 0;
  let at = bytes;
  for (let done = 0; done < count; ) {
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
