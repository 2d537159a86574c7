// AssemblyScript: sweeps over UTF-8 texts that lie end to end, which shared/numeric/lending.ts copies in. Text i lies
// between `offsets[i]` and `offsets[i + 1]`.

function offsetAt(offsets: usize, row: i32): usize {
  return load<usize>(offsets + (row << 2));
}

/** May spill 15 bytes past the end. */
function copy(to: usize, from: usize, length: usize): void {
  for (let at: usize = 0; at < length; at += 16) v128.store(to + at, v128.load(from + at));
}

function scrambled(word: u32): u32 {
  const once = (word ^ (word >>> 16)) * 0x85ebca6b;
  const twice = (once ^ (once >>> 13)) * 0xc2b2ae35;
  return twice ^ (twice >>> 16);
}

/** Writes two words of hash for each text. They choose the audit's sample, so other ones would move a refit's scores. */
export function hash(bytes: usize, offsets: usize, count: i32, out: usize): void {
  for (let row = 0; row < count; row++) {
    const end = bytes + offsetAt(offsets, row + 1);
    let at = bytes + offsetAt(offsets, row);
    let a = scrambled(u32(end - at + 1));
    let b: u32 = 0x2545f491;
    for (; at < end; at += 4) {
      const word = load<u32>(at);
      a = scrambled(a ^ (at + 4 <= end ? word : bswap(word) >>> u32((at + 4 - end) << 3)));
      b = (b ^ (b >>> 13)) * 0x85ebca77 + a;
    }
    store<u32>(out + (row << 3), scrambled(a ^ scrambled(b)));
    store<u32>(out + (row << 3), scrambled(b), 4);
  }
}

export function longest(offsets: usize, count: i32): u32 {
  let most: usize = 0;
  for (let row = 0; row < count; row++) most = max(most, offsetAt(offsets, row + 1) - offsetAt(offsets, row));
  return u32(most);
}

/** Writes the offsets as they are once the first text starts at `start`. */
export function moveOffsets(offsets: usize, count: i32, start: u32, out: usize): void {
  const shift = usize(start) - offsetAt(offsets, 0);
  for (let row = 0; row <= count; row++) store<usize>(out + (row << 2), offsetAt(offsets, row) + shift);
}

/**
 * From Parquet's form, where each text follows its length. Only the rows that are 1 in `defined`, if that is given,
 * have one. False if a text runs past `size`.
 */
export function fromPrefixed(data: usize, size: u32, count: i32, defined: usize, bytes: usize, offsets: usize): bool {
  let from: u32 = 0;
  let to: u32 = 0;
  for (let row = 0; row < count; row++) {
    store<u32>(offsets + (row << 2), to);
    if (defined && !load<i32>(defined + (row << 2))) continue;
    const length = load<u32>(data + from);
    if (u64(from) + 4 + u64(length) > u64(size)) return false;
    copy(bytes + to, data + from + 4, length);
    from += 4 + length;
    to += length;
  }
  store<u32>(offsets + (count << 2), to);
  return true;
}

/** To that form, leaving out empty texts, and writing a byte for each row to say so. Returns the bytes written. */
export function toPrefixed(bytes: usize, offsets: usize, count: i32, data: usize, defined: usize): u32 {
  let to = data;
  for (let row = 0; row < count; row++) {
    const length = offsetAt(offsets, row + 1) - offsetAt(offsets, row);
    store<u8>(defined + row, length > 0);
    if (length === 0) continue;
    store<usize>(to, length);
    copy(to + 4, bytes + offsetAt(offsets, row), length);
    to += 4 + length;
  }
  return u32(to - data);
}

/** Writes whole numbers from 0 to 2^53 in digits. */
export function digits(values: usize, count: i32, bytes: usize, offsets: usize): void {
  let end: usize = 0;
  store<usize>(offsets, 0);
  for (let row = 0; row < count; row++) {
    let rest = u64(load<f64>(values + (row << 3)));
    for (let power: u64 = 10; power <= rest; power *= 10) end++;
    store<usize>(offsets + (row << 2), ++end, 4);
    let at = bytes + end;
    do {
      // Multiplying is the quicker way to divide, but holds only for 32 bits.
      const tenth = rest >> 32 ? rest / 10 : (rest * u64(0xcccccccd)) >> 35;
      store<u8>(--at, 48 + rest - 10 * tenth);
      rest = tenth;
    } while (rest > 0);
  }
}
