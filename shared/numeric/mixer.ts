export type Mixer = (x: Float64Array, from: number, out: Float64Array, to: number) => void;

/**
 * A function that takes the row of x that starts at `from`, less `centre`, and writes its product with each mixture to
 * `out`, starting at `to`. Mixtures may stop short, each no shorter than the last. Zeros in a row cost nothing.
 */
export function mixerOf(mixtures: readonly ArrayLike<number>[], centre: readonly number[]): Mixer {
  const [columns, size] = [centre.length, mixtures.length];
  const shift = Float64Array.from(centre);
  const byColumn = new Float64Array(columns * size);
  mixtures.forEach((mixture, k) => {
    for (let j = 0; j < mixture.length; j++) byColumn[j * size + k] = mixture[j];
  });
  const firstUser = Int32Array.from(centre, (_, j) => mixtures.filter((mixture) => mixture.length <= j).length);
  const values = new Float64Array(columns + 3);
  const present = new Int32Array(columns + 3);
  return (x, from, out, to) => {
    let count = 0;
    for (let j = 0; j < columns; j++) {
      values[count] = x[from + j] - shift[j];
      present[count] = j;
      count += +(values[count] !== 0);
    }
    values[count] = values[count + 1] = values[count + 2] = 0;
    for (let k = 0; k < size; k++) out[to + k] = 0;
    for (let n = 0; n < count; n += 4) {
      const [a, b, c, d] = [values[n], values[n + 1], values[n + 2], values[n + 3]];
      const [ja, jb, jc, jd] = [present[n] * size, present[n + 1] * size, present[n + 2] * size, present[n + 3] * size];
      for (let k = firstUser[present[n]]; k < size; k++) {
        out[to + k] += a * byColumn[ja + k] + b * byColumn[jb + k] + c * byColumn[jc + k] + d * byColumn[jd + k];
      }
    }
  };
}
