import { dot, norm } from '../../numeric/vectors.ts';

const SAMPLE_ROWS = 2000;
const ROUNDS = 6;
/** With fewer points, finding the axes takes longer than they save. */
const LEAST_ROWS_PER_AXIS = 50;

function covarianceOf(points: Float32Array, width: number): Float64Array[] {
  const step = width * Math.ceil(points.length / width / SAMPLE_ROWS);
  const count = Math.ceil(points.length / step);
  const columns = Array.from({ length: width }, (_, j) => {
    const column = Float64Array.from({ length: count }, (_, i) => points[i * step + j]);
    const mean = column.reduce((sum, value) => sum + value) / count;
    return column.map((value) => value - mean);
  });
  return columns.map((a) => Float64Array.from(columns, (b) => dot(a, b) / count));
}

function orthonormalise(axes: Float64Array[]): void {
  axes.forEach((axis, i) => {
    for (const earlier of axes.slice(0, i)) {
      const overlap = dot(axis, earlier);
      for (let j = 0; j < axis.length; j++) axis[j] -= overlap * earlier[j];
    }
    const length = norm(axis);
    for (let j = 0; j < axis.length; j++) axis[j] /= length;
  });
}

/**
 * An orthonormal basis in which row-major points vary most along the first axes. A few rounds of orthogonal iteration
 * on a sample give the principal components only roughly, but any rotation keeps distances exact.
 */
export function principalAxes(points: Float32Array, width: number): Float64Array[] {
  let axes: Float64Array[] = Array.from({ length: width }, (_, i) => new Float64Array(width).fill(1, i, i + 1));
  if (points.length / width < LEAST_ROWS_PER_AXIS * width) return axes;
  const covariance = covarianceOf(points, width);
  // The ridge keeps the basis whole where columns depend on each other.
  const ridge = 1e-4 * covariance.reduce((trace, row, j) => trace + row[j], 0) || 1;
  for (let j = 0; j < width; j++) covariance[j][j] += ridge;
  for (let round = 0; round < ROUNDS; round++) {
    axes = axes.map((axis) => Float64Array.from(covariance, (row) => dot(row, axis)));
    axes.sort((a, b) => dot(b, b) - dot(a, a));
    orthonormalise(axes);
  }
  return axes;
}
