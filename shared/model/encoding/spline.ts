import { cholesky, solveCholesky } from '../../numeric/cholesky.ts';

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
  const spline = {
    knots: Float64Array.from(knots),
    heights: Float64Array.from(curves.flatMap(({ heights }) => heights)),
    bends: Float64Array.from(curves.flatMap(({ bends }) => bends)),
  };
  return (values) => {
    const all = valuesOn(spline, values);
    return curves.map((_, j) => all.subarray(j * values.length, (j + 1) * values.length));
  };
}

/** For one function after another, its height and its second derivative at each knot. */
type Spline = Readonly<Record<'knots' | 'heights' | 'bends', Float64Array>>;

/** Past an end the cubic term is dropped: that end has no bend, and the line carries on with the same slope. */
const cubic = (share: number): number => (share > 0 ? share * share * share : 0) - share;

/** For one function after another, its value at each point. */
function valuesOn({ knots, heights, bends }: Spline, points: Float64Array): Float64Array {
  const last = knots.length - 1;
  const out = new Float64Array(last * points.length);
  for (let i = 0; i < points.length && last > 0; i++) {
    let k = 0;
    for (let inner = 1; inner < last; inner++) k += +(knots[inner] <= points[i]);
    const width = knots[k + 1] - knots[k];
    const right = (points[i] - knots[k]) / width;
    const leftBend = (cubic(1 - right) * width * width) / 6;
    const rightBend = (cubic(right) * width * width) / 6;
    for (let at = k, to = i; at < heights.length; at += knots.length, to += points.length)
      out[to] = (1 - right) * heights[at] + right * heights[at + 1] + leftBend * bends[at] + rightBend * bends[at + 1];
  }
  return out;
}
