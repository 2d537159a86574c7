import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { LEVELS } from '../../config/levels.ts';
import { Ranked } from '../../numeric/order-statistics.ts';
import { between } from '../../numeric/vectors.ts';
import type { Rows } from '../../quantile/rows.ts';

/** 99 ascending numbers: coefficients are interpolated linearly in these. */
export type Scale = readonly number[];

export const LINEAR: Scale = LEVELS;
const NORMAL: Scale = LEVELS.map((level) => normalQuantile(level, 0, 1));

/** The quantiles of the least-squares residuals, of rows that are whitened and standardised. */
export function shapedScale(rows: Rows, weights?: Float64Array): Scale {
  const plane = rows.responseTotal().map((value) => value / rows.count);
  const ranked = Ranked.inPlace(rows.residuals(plane), weights);
  return LEVELS.map((level) => ranked.quantile(level));
}

/** The scale to use between two levels, by index: the normal quantiles where the given one does not rise. */
export function scaleBetween(scale: Scale, from: number, to: number): Scale {
  return scale[to] - scale[from] > 1e-7 ? scale : NORMAL;
}

/** All 99 coefficient vectors from those at the anchors. */
export function interpolate(
  anchors: readonly number[],
  planeAt: (percentile: number) => ArrayLike<number>,
  scale: Scale,
): Float64Array[] {
  const planes: Float64Array[] = [Float64Array.from(planeAt(anchors[0]))];
  anchors.slice(1).forEach((upper, gap) => {
    const [from, to] = [anchors[gap] - 1, upper - 1];
    const along = scaleBetween(scale, from, to);
    const last = Float64Array.from(planeAt(upper));
    for (let k = from + 1; k < to; k++)
      planes.push(between(planes[from], last, (along[k] - along[from]) / (along[to] - along[from])));
    planes.push(last);
  });
  return planes;
}
