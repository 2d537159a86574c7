// AssemblyScript. Pointers are byte offsets of 32-bit floats; shared/synthetic/networks/network.ts lays them out.

/**
 * out = a * b. `out` and `b` are row-major. `a` is read with the given strides, so it can be a transpose.
 * `rows` is a multiple of 4 and `columns` of 8, as a tile of that size stays in registers.
 */
export function multiply(
  out: usize,
  a: usize,
  rowStride: i32,
  innerStride: i32,
  b: usize,
  rows: i32,
  inner: i32,
  columns: i32,
): void {
  const down = usize(rowStride * 4);
  const across = usize(innerStride * 4);
  const line = usize(columns * 4);
  for (let row = 0; row < rows; row += 4) {
    for (let column = 0; column < columns; column += 8) {
      let left0 = f32x4.splat(0);
      let left1 = left0;
      let left2 = left0;
      let left3 = left0;
      let right0 = left0;
      let right1 = left0;
      let right2 = left0;
      let right3 = left0;
      let from = a + row * down;
      const end = b + column * 4 + inner * line;
      for (let at = b + column * 4; at < end; at += line) {
        const left = v128.load(at);
        const right = v128.load(at, 16);
        let factor = v128.load32_splat(from);
        left0 = f32x4.add(left0, f32x4.mul(factor, left));
        right0 = f32x4.add(right0, f32x4.mul(factor, right));
        factor = v128.load32_splat(from + down);
        left1 = f32x4.add(left1, f32x4.mul(factor, left));
        right1 = f32x4.add(right1, f32x4.mul(factor, right));
        factor = v128.load32_splat(from + 2 * down);
        left2 = f32x4.add(left2, f32x4.mul(factor, left));
        right2 = f32x4.add(right2, f32x4.mul(factor, right));
        factor = v128.load32_splat(from + 3 * down);
        left3 = f32x4.add(left3, f32x4.mul(factor, left));
        right3 = f32x4.add(right3, f32x4.mul(factor, right));
        from += across;
      }
      const to = out + row * line + column * 4;
      storePair(to, left0, right0);
      storePair(to + line, left1, right1);
      storePair(to + 2 * line, left2, right2);
      storePair(to + 3 * line, left3, right3);
    }
  }
}

function storePair(to: usize, left: v128, right: v128): void {
  v128.store(to, left);
  v128.store(to, right, 16);
}

/** Adds the biases to each row and raises what is under `least`: 0 for ReLU. */
export function activate(values: usize, biases: usize, rows: i32, columns: i32, least: f32): void {
  const floor = f32x4.splat(least);
  for (let at = values; at < values + rows * columns * 4;) {
    for (let bias = biases; bias < biases + columns * 4; bias += 16, at += 16) {
      v128.store(at, f32x4.pmax(f32x4.add(v128.load(at), v128.load(bias)), floor));
    }
  }
}

/** ReLU's derivative: clears each slope whose unit was not active. */
export function gate(slopes: usize, activations: usize, length: i32): void {
  for (let at: usize = 0; at < usize(length * 4); at += 16) {
    const isActive = f32x4.gt(v128.load(activations + at), f32x4.splat(0));
    v128.store(slopes + at, v128.and(v128.load(slopes + at), isActive));
  }
}
