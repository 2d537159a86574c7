import type { ClaimsComparison } from './claim-regressions.ts';
import type { Distribution, Pair } from './distributions.ts';
import type { QuantileComparison } from './quantile-regressions.ts';

/** How far apart the portfolios are in one respect, as a share. */
export interface Check {
  readonly name: string;
  readonly difference: number;
  readonly limit: number;
  readonly met: boolean;
}

interface Findings {
  readonly columns: readonly Distribution[];
  readonly claims?: ClaimsComparison;
  readonly quantileRegression?: QuantileComparison;
}

const relative = (pairs: readonly (Pair | undefined)[] = []): number[] =>
  pairs.flatMap((pair) => (pair && pair.real > 0 ? Math.abs(pair.synthetic / pair.real - 1) : []));

/** Each check takes the worst of its differences, and is left out where there are none. */
export function checksOf({ columns, claims, quantileRegression }: Findings): Check[] {
  const distances = (isLabel: boolean): number[] =>
    columns.filter(({ type }) => (type === 'label') === isLabel).map(({ distance }) => distance);
  const gappy = columns.filter(({ missing }) => missing.real > 0);
  const deciles = claims?.premiumQuantiles.filter(({ level }) => Math.round(100 * level) % 10 === 0);
  const losses = quantileRegression?.levels.map(({ pinballLoss }) => pinballLoss);
  const measures: [name: string, limit: number, differences: number[]][] = [
    ['Distributions of numbers (Kolmogorov-Smirnov)', 0.03, distances(false)],
    ['Shares of categories', 0.01, distances(true)],
    ['Shares of missing values', 0.01, gappy.map(({ missing }) => Math.abs(missing.synthetic - missing.real))],
    ['Claim frequency', 0.05, relative([claims?.frequency])],
    ['Mean severity', 0.1, relative([claims?.meanSeverity])],
    ['Percentiles of severity', 0.2, relative(claims?.severityQuantiles)],
    ['Deciles of predicted pure premium', 0.15, relative(deciles)],
    ['Loss of the quantile regression', 0.05, relative(losses)],
  ];
  return measures.flatMap(([name, limit, differences]) => {
    const difference = Math.max(...differences);
    return differences.length > 0 ? { name, difference, limit, met: difference <= limit } : [];
  });
}
