import { dot } from '../../numeric/vectors.ts';
import { type Design, largestSizesOf } from '../../quantile/whitening.ts';

/** As shares of the response's scale. The most is still far under the gap between two neighbouring quantiles. */
const [USUAL, MOST] = [1e-7, 1e-3];
/** What rounding can leave in a quantile, as a share of the terms that add up to it. */
const ROUNDING = 1e-14;

/** How near to a quantile a response must be to tie with it. Huge values widen it, or rounding would decide their ties. */
export function tieTolerance(design: Design, planes: readonly Float64Array[], responseScale: number): number {
  const sizes = largestSizesOf(design);
  const largestTerms = Math.max(...planes.map((plane) => dot(plane.map(Math.abs), sizes)));
  return Math.min(Math.max(USUAL * responseScale, ROUNDING * largestTerms), MOST * responseScale);
}
