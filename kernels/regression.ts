// AssemblyScript: sums over a design's centred rows, which shared/numeric/lending.ts copies in.
import { gram } from './matrix';
import { addScaled } from './parts/sums';

function centre(x: usize, rows: i32, line: usize, centres: usize): void {
  for (let row = 0; row < rows; row++) addScaled(x + row * line, -1, centres, line);
}

/** Writes the sum of each row times its factor. */
export function sumRows(x: usize, rows: i32, width: i32, centres: usize, factors: usize, out: usize): void {
  const line = usize(width) << 3;
  centre(x, rows, line, centres);
  memory.fill(out, 0, line);
  for (let row = 0; row < rows; row++) addScaled(out, load<f64>(factors + (row << 3)), x + row * line, line);
}

/** Writes the lower triangle of the sum of `factor * row row'`, its rows `width + 1` apart. */
export function sumSquares(x: usize, rows: i32, width: i32, centres: usize, factors: usize, out: usize): void {
  centre(x, rows, usize(width) << 3, centres);
  memory.fill(out, 0, (width * (width + 1)) << 3);
  gram(x, rows, width, factors, out);
}
