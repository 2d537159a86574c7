import { cholesky, solveCholesky } from '../../numeric/cholesky.ts';
import { countUpTo } from '../../numeric/order-statistics.ts';

/**
 * A basis of the natural cubic splines on some knots, less the constant. Function k is 1 at knot k + 1 and 0 at the
 * others, so a coefficient is the curve's height at its knot over that at the first. Each is straight past the ends.
 */
export function naturalSpline(knots: readonly number[]): (values: Float64Array) => Float64Array[] {
  const last = knots.length - 1;
  const widths = knots.slice(1).map((knot, k) => knot - knots[k]);
  const inner = Math.max(last - 1, 0);
  const system = new Float64Array(inner * inner);
  for (let k = 0; k < inner; k++) {
    system[k * inner + k] = (widths[k] + widths[k + 1]) / 3;
    if (k > 0) system[k * inner + k - 1] = widths[k] / 6;
  }
  const factor = cholesky(system, inner);
  const curves = widths.map((_, own) => {
    const heights = knots.map((_, k) => Number(k === own + 1));
    const slopes = widths.map((width, k) => (heights[k + 1] - heights[k]) / width);
    const bends = [
      0,
      ...solveCholesky(
        factor,
        slopes.slice(1).map((slope, k) => slope - slopes[k]),
      ),
      0,
    ];
    return { heights, bends };
  });
  // Past an end the cubic term is dropped: that end has no bend, and the line carries on with the same slope.
  const cubic = (share: number): number => (share > 0 ? share * share * share : 0) - share;

  return (values) => {
    const columns = curves.map(() => new Float64Array(values.length));
    for (let i = 0; i < values.length && last > 0; i++) {
      const k = Math.min(Math.max(countUpTo(knots, values[i]) - 1, 0), last - 1);
      const right = (values[i] - knots[k]) / widths[k];
      const leftBend = (cubic(1 - right) * widths[k] * widths[k]) / 6;
      const rightBend = (cubic(right) * widths[k] * widths[k]) / 6;
      for (let j = 0; j < curves.length; j++) {
        const { heights, bends } = curves[j];
        columns[j][i] =
          (1 - right) * heights[k] + right * heights[k + 1] + leftBend * bends[k] + rightBend * bends[k + 1];
      }
    }
    return columns;
  };
}
