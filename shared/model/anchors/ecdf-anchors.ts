import { LEVEL_COUNT } from '../../config/levels.ts';

/** The paper's section 3.2: keeps adding the level that most improves a piecewise-linear fit to 99 quantiles. */
export function ecdfAnchors(quantiles: readonly number[], count: number): number[] {
  function misfit(from: number, to: number): number {
    const slope = (quantiles[to - 1] - quantiles[from - 1]) / (to - from);
    let squares = 0;
    for (let k = from + 1; k < to; k++) squares += (quantiles[k - 1] - quantiles[from - 1] - slope * (k - from)) ** 2;
    return squares;
  }

  // Gains this close are equal, so that rounding, and with it the response's units, cannot pick the level.
  const negligible = 1e-12 * (quantiles[LEVEL_COUNT - 1] - quantiles[0]) ** 2;
  const anchors = [1, LEVEL_COUNT];
  while (anchors.length < count) {
    let best = { gain: -Infinity, room: 0, percentile: 0, position: 0 };
    for (let position = 1; position < anchors.length; position++) {
      const [from, to] = [anchors[position - 1], anchors[position]];
      for (let percentile = from + 1; percentile < to; percentile++) {
        const gain = misfit(from, to) - misfit(from, percentile) - misfit(percentile, to);
        const room = Math.min(percentile - from, to - percentile);
        const isBetter = gain > best.gain + negligible || (gain >= best.gain - negligible && room > best.room);
        if (isBetter) best = { gain, room, percentile, position };
      }
    }
    anchors.splice(best.position, 0, best.percentile);
  }
  return anchors;
}
