import { InputError } from '../errors.ts';
import { LEVEL_COUNT, PERCENTILES, percentileOf } from './levels.ts';

export type AnchorChoice =
  | { readonly kind: 'auto' }
  | { readonly kind: 'placed' | 'ecdf'; readonly count: number }
  | { readonly kind: 'list'; readonly percentiles: readonly number[] };

/** Reads the value of `--anchors`. */
export function parseAnchorChoice(text: string): AnchorChoice {
  const refuse = (problem: string): never => {
    throw new InputError(
      `--anchors "${text}" ${problem}. Use auto, all, 13, even:13, ecdf:13 or a list such as 0.01,0.5,0.99.`,
    );
  };
  if (text === 'auto') return { kind: 'auto' };
  if (text === 'all') return { kind: 'list', percentiles: PERCENTILES };
  const counted = /^(?:(even|ecdf):)?(\d+)$/.exec(text);
  if (counted) {
    const count = Number(counted[2]);
    if (count < 2 || count > LEVEL_COUNT) refuse('needs a count from 2 to 99');
    if (counted[1] === 'even') return { kind: 'list', percentiles: evenAnchors(count) };
    return { kind: counted[1] ? 'ecdf' : 'placed', count };
  }
  const listed = text
    .split(',')
    .map((level) => percentileOf(Number(level)) ?? refuse('is not made of the levels 0.01, 0.02 ... 0.99'));
  if (!listed.includes(1) || !listed.includes(LEVEL_COUNT)) refuse('must include 0.01 and 0.99');
  return { kind: 'list', percentiles: [...new Set(listed)].sort((a, b) => a - b) };
}

/** The paper's section 3.1. */
export function evenAnchors(count: number): number[] {
  // From 68 anchors on, rounding would put the second on the first; the inner bounds keep them apart.
  return Array.from({ length: count }, (_, i) =>
    Math.min(Math.max(Math.round((100 * i) / (count - 1)), i + 1), LEVEL_COUNT - (count - 1 - i)),
  );
}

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
