import type { Span } from '../../numeric/matrix.ts';
import { WIDE_FACTOR } from '../../quantile/factor.ts';
import { type Encoding, layoutOf } from './encoding.ts';

/** The columns of the widest term that is made of categories alone, if the solver gains by keeping them sparse. */
export function wideFactorOf(encoding: Encoding): Span | undefined {
  const [widest] = layoutOf(encoding)
    .terms.filter(({ parts }) => parts.every(({ variable }) => encoding.variables[variable].kind === 'category'))
    .sort((a, b) => b.width - a.width);
  return widest?.width >= WIDE_FACTOR ? { first: widest.start, count: widest.width } : undefined;
}
