// AssemblyScript, shared by the kernels. Doubles go in pairs, so a row of odd width is read one past its end,
// against a vector padded with 0. `line` is the bytes in a row.

export function across(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

/** Adds to a sum kept as `high + low`, where `low` gathers what rounding takes from `high`. */
export function addTerm(term: f64, high: usize, low: usize): void {
  const before = load<f64>(high);
  const sum = before + term;
  const absorbed = sum - before;
  store<f64>(high, sum);
  store<f64>(low, load<f64>(low) + (before - (sum - absorbed) + (term - absorbed)));
}

/** The same for a multiple of a row. */
export function addRow(row: usize, line: usize, multiple: f64, high: usize, low: usize): void {
  const factor = f64x2.splat(multiple);
  for (let at: usize = 0; at < line; at += 16) {
    const term = f64x2.mul(factor, v128.load(row + at));
    const before = v128.load(high + at);
    const sum = f64x2.add(before, term);
    const absorbed = f64x2.sub(sum, before);
    const lost = f64x2.add(f64x2.sub(before, f64x2.sub(sum, absorbed)), f64x2.sub(term, absorbed));
    v128.store(high + at, sum);
    v128.store(low + at, f64x2.add(v128.load(low + at), lost));
  }
}

/** The sums of two pairs, as a pair. */
function acrossBoth(a: v128, b: v128): v128 {
  return f64x2.add(f64x2.shuffle(a, b, 0, 2), f64x2.shuffle(a, b, 1, 3));
}

/** out = matrix * vector. Four rows at a time share each load of the vector, so up to three more than `rows` are done. */
export function multiply(matrix: usize, rows: i32, line: usize, vector: usize, out: usize): void {
  for (let row = 0; row < rows; row += 4) {
    let a = f64x2.splat(0);
    let b = a;
    let c = a;
    let d = a;
    const first = matrix + row * line;
    const second = first + line;
    const third = second + line;
    const fourth = third + line;
    for (let at: usize = 0; at < line; at += 16) {
      const factor = v128.load(vector + at);
      a = f64x2.add(a, f64x2.mul(factor, v128.load(first + at)));
      b = f64x2.add(b, f64x2.mul(factor, v128.load(second + at)));
      c = f64x2.add(c, f64x2.mul(factor, v128.load(third + at)));
      d = f64x2.add(d, f64x2.mul(factor, v128.load(fourth + at)));
    }
    v128.store(out + row * 8, acrossBoth(a, b));
    v128.store(out + row * 8, acrossBoth(c, d), 16);
  }
}

export function squaredLength(row: usize, line: usize): f64 {
  let squares = f64x2.splat(0);
  let at = row;
  for (const end = row + line - 8; at < end; at += 16)
    squares = f64x2.add(squares, f64x2.mul(v128.load(at), v128.load(at)));
  const last = line & 8 ? load<f64>(at) : 0;
  return across(squares) + last * last;
}

/** Adds a multiple of one row to another, and touches nothing past its end. */
export function addScaled(target: usize, multiple: f64, row: usize, line: usize): void {
  const factor = f64x2.splat(multiple);
  let at: usize = 0;
  for (; at + 8 < line; at += 16)
    v128.store(target + at, f64x2.add(v128.load(target + at), f64x2.mul(factor, v128.load(row + at))));
  if (at < line) store<f64>(target + at, load<f64>(target + at) + multiple * load<f64>(row + at));
}

/** A bit for each of the first 32 values, at most, that is not 0. A branch on each would be mispredicted. */
export function nonZeroAmong(values: usize, count: i32): i32 {
  const size = min(count, 32);
  let bits = 0;
  for (let k = 0; k < size; k += 2) bits |= i64x2.bitmask(f64x2.ne(v128.load(values + (k << 3)), f64x2.splat(0))) << k;
  return bits & (-1 >>> (32 - size));
}
