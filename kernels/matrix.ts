// AssemblyScript. Pointers are byte offsets of doubles, and matrices are row-major; shared/numeric/matrix.ts lays
// them out. Doubles go in pairs, so a row of odd width is read one past its end.
import { addScaled, nonZeroAmong, squaredLength } from './parts/sums';

export function squaredLengths(matrix: usize, rows: i32, width: i32, out: usize): void {
  const line = usize(width * 8);
  for (let row = 0; row < rows; row++) store<f64>(out + row * 8, squaredLength(matrix + row * line, line));
}

/** Adds `sum weight * row * row'` to the lower triangle of `out`, whose rows are `width + 1` apart. */
export function gram(matrix: usize, rows: i32, width: i32, weights: usize, out: usize): void {
  // Four rows of some weight go in at once, which quarters the traffic to `out`.
  let i = 0;
  let j = 0;
  let k = 0;
  let waiting = 0;
  for (let start = 0; start < rows; start += 32) {
    for (let bits = nonZeroAmong(weights + start * 8, rows - start); bits !== 0; bits &= bits - 1) {
      const row = start + ctz(bits);
      if (++waiting === 4) addSquares(matrix, width, weights, row, i, j, k, 4, out);
      waiting &= 3;
      k = j;
      j = i;
      i = row;
    }
  }
  if (waiting > 0) addSquares(matrix, width, weights, i, j, k, k, waiting, out);
}

/** Of the four rows, only the first `count` have weight. */
function addSquares(
  matrix: usize,
  width: i32,
  weights: usize,
  i: i32,
  j: i32,
  k: i32,
  l: i32,
  count: i32,
  out: usize,
): void {
  const line = usize(width * 8);
  const first = matrix + i * line;
  const second = matrix + j * line;
  const third = matrix + k * line;
  const fourth = matrix + l * line;
  const a = load<f64>(weights + i * 8);
  const b = count > 1 ? load<f64>(weights + j * 8) : 0;
  const c = count > 2 ? load<f64>(weights + k * 8) : 0;
  const d = count > 3 ? load<f64>(weights + l * 8) : 0;
  for (let column: usize = 0, target = out; column < line; column += 8, target += line + 8) {
    const firstFactor = f64x2.splat(a * load<f64>(first + column));
    const secondFactor = f64x2.splat(b * load<f64>(second + column));
    const thirdFactor = f64x2.splat(c * load<f64>(third + column));
    const fourthFactor = f64x2.splat(d * load<f64>(fourth + column));
    if (!v128.any_true(v128.or(v128.or(firstFactor, secondFactor), v128.or(thirdFactor, fourthFactor)))) continue;
    for (let at: usize = 0; at <= column; at += 16) {
      const front = f64x2.add(
        f64x2.mul(firstFactor, v128.load(first + at)),
        f64x2.mul(secondFactor, v128.load(second + at)),
      );
      const back = f64x2.add(
        f64x2.mul(thirdFactor, v128.load(third + at)),
        f64x2.mul(fourthFactor, v128.load(fourth + at)),
      );
      v128.store(target + at, f64x2.add(v128.load(target + at), f64x2.add(front, back)));
    }
  }
}

/**
 * out = (matrix - centre) * byColumn, where zeros cost nothing. `byColumn` has a row for each column, `size` rounded
 * up to 8 long. Each run of 8 outputs uses only as many columns as `used` says, which never falls, and may spill
 * past the last row. `scratch` has 24 bytes for each column.
 */
export function multiply(
  matrix: usize,
  rows: i32,
  width: i32,
  centre: usize,
  byColumn: usize,
  size: i32,
  used: usize,
  scratch: usize,
  out: usize,
): void {
  const line = usize((size + 7) & ~7) * 8;
  // Two rows share each load of the byColumn. An odd last row is paired with itself.
  for (let row = 0; row < rows; row += 2) {
    const next = min(row + 1, rows - 1);
    const end = listColumns(
      matrix + usize(row * width) * 8,
      matrix + usize(next * width) * 8,
      width,
      centre,
      line,
      scratch,
    );
    // From the last run back, so that what the first row spills into the second is written over.
    for (let tile = line, stop = end; tile > 0;) {
      tile -= 64;
      const limit = load<usize>(used + (tile >> 4)) * line;
      while (stop > scratch && load<usize>(stop - 8) >= limit) stop -= 24;
      multiplyRun(
        scratch,
        stop,
        byColumn + tile,
        out + usize(row) * size * 8 + tile,
        out + usize(next) * size * 8 + tile,
      );
    }
  }
}

/** For each column where either centred row is not 0, lists both values and its byColumn' offset. Returns the end. */
function listColumns(first: usize, second: usize, width: i32, centre: usize, line: usize, list: usize): usize {
  let end = list;
  for (let at: usize = 0, offset: usize = 0; at < usize(width) * 8; at += 8, offset += line) {
    const pair = f64x2.sub(
      v128.load64_lane(second + at, v128.load64_zero(first + at), 1),
      v128.load64_splat(centre + at),
    );
    v128.store(end, pair);
    store<usize>(end, offset, 16);
    end += usize(v128.any_true(pair)) * 24;
  }
  return end;
}

function multiplyRun(list: usize, end: usize, byColumn: usize, firstOut: usize, secondOut: usize): void {
  let a = f64x2.splat(0);
  let b = a;
  let c = a;
  let d = a;
  let e = a;
  let f = a;
  let g = a;
  let h = a;
  for (let entry = list; entry < end; entry += 24) {
    const first = v128.load64_splat(entry);
    const second = v128.load64_splat(entry, 8);
    const from = byColumn + load<usize>(entry, 16);
    let factors = v128.load(from);
    a = f64x2.add(a, f64x2.mul(first, factors));
    e = f64x2.add(e, f64x2.mul(second, factors));
    factors = v128.load(from, 16);
    b = f64x2.add(b, f64x2.mul(first, factors));
    f = f64x2.add(f, f64x2.mul(second, factors));
    factors = v128.load(from, 32);
    c = f64x2.add(c, f64x2.mul(first, factors));
    g = f64x2.add(g, f64x2.mul(second, factors));
    factors = v128.load(from, 48);
    d = f64x2.add(d, f64x2.mul(first, factors));
    h = f64x2.add(h, f64x2.mul(second, factors));
  }
  storeRun(firstOut, a, b, c, d);
  storeRun(secondOut, e, f, g, h);
}

function storeRun(out: usize, a: v128, b: v128, c: v128, d: v128): void {
  v128.store(out, a);
  v128.store(out, b, 16);
  v128.store(out, c, 32);
  v128.store(out, d, 48);
}

/** Takes the vector from each row. */
export function subtractFromRows(matrix: usize, rows: i32, width: i32, vector: usize): void {
  const line = usize(width * 8);
  for (let row = 0; row < rows; row++) addScaled(matrix + row * line, -1, vector, line);
}

/**
 * For each column, adds to three totals the weighted sums of its offsets from `origin` and of their squares, and the
 * number of its zeros. Where an offset is not 0, neither is the column's entry of `moved`.
 */
export function addMoments(
  matrix: usize,
  rows: i32,
  width: i32,
  weights: usize,
  origin: usize,
  sums: usize,
  squares: usize,
  zeros: usize,
  moved: usize,
): void {
  const line = usize(width * 8);
  const zero = f64x2.splat(0);
  for (let at: usize = 0; at < line; at += 16) {
    const start = v128.load(origin + at);
    let sum = v128.load(sums + at);
    let square = v128.load(squares + at);
    let count = v128.load(zeros + at);
    let distance = v128.load(moved + at);
    for (let row = 0; row < rows; row++) {
      const value = v128.load(matrix + row * line + at);
      const offset = f64x2.sub(value, start);
      const weighted = f64x2.mul(offset, v128.load64_splat(weights + row * 8));
      sum = f64x2.add(sum, weighted);
      square = f64x2.add(square, f64x2.mul(weighted, offset));
      count = f64x2.add(count, v128.and(f64x2.eq(value, zero), f64x2.splat(1)));
      distance = f64x2.add(distance, f64x2.abs(offset));
    }
    v128.store(sums + at, sum);
    v128.store(squares + at, square);
    v128.store(zeros + at, count);
    v128.store(moved + at, distance);
  }
}

/** Raises each column's entry of `sizes` to the largest size of its values. */
export function raiseSizes(matrix: usize, rows: i32, width: i32, sizes: usize): void {
  const line = usize(width * 8);
  for (let at: usize = 0; at < line; at += 16) {
    let largest = v128.load(sizes + at);
    for (let row = 0; row < rows; row++) largest = f64x2.pmax(largest, f64x2.abs(v128.load(matrix + row * line + at)));
    v128.store(sizes + at, largest);
  }
}
