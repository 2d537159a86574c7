export interface Cholesky {
  /** Row-major and lower triangular. A dependent column's own diagonal entry, and all below it, are 0. */
  readonly lower: Float64Array;
  /** For each column, the share of its diagonal entry that the earlier columns leave unexplained. */
  readonly unexplained: Float64Array;
}

/**
 * Factors a symmetric matrix, of which only the lower triangle is read. A column with at most `tolerance` of its
 * diagonal entry left unexplained is dependent, and is passed over.
 */
export function cholesky(matrix: Float64Array, size: number, tolerance = 1e-14): Cholesky {
  const lower = new Float64Array(size * size);
  const unexplained = new Float64Array(size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = matrix[i * size + j];
      for (let k = 0; k < j; k++) rest -= lower[i * size + k] * lower[j * size + k];
      if (j < i) {
        if (lower[j * size + j] > 0) lower[i * size + j] = rest / lower[j * size + j];
      } else if (rest > tolerance * matrix[i * size + i]) {
        unexplained[i] = rest / matrix[i * size + i];
        lower[i * size + i] = Math.sqrt(rest);
      }
    }
  }
  return { lower, unexplained };
}

/** Solves `matrix * x = target` from the matrix's factor. Dependent columns get 0. */
export function solveCholesky({ lower }: Cholesky, target: ArrayLike<number>): Float64Array {
  const size = target.length;
  const x = Float64Array.from(target);
  const divide = (value: number, i: number): number => (lower[i * size + i] > 0 ? value / lower[i * size + i] : 0);
  for (let i = 0; i < size; i++) {
    for (let k = 0; k < i; k++) x[i] -= lower[i * size + k] * x[k];
    x[i] = divide(x[i], i);
  }
  for (let i = size - 1; i >= 0; i--) {
    for (let k = i + 1; k < size; k++) x[i] -= lower[k * size + i] * x[k];
    x[i] = divide(x[i], i);
  }
  return x;
}
