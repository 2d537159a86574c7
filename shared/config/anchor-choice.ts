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
