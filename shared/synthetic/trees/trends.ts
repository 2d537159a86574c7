import { cholesky, solveCholesky } from '../../numeric/cholesky.ts';
import { crossProducts } from '../../numeric/glm.ts';
import { dot } from '../../numeric/vectors.ts';
import type { CodedColumn } from './coded-column.ts';

/** A column's normal score as a linear function of earlier columns' scores. */
export type Trend = readonly { readonly column: number; readonly scores: Float32Array; readonly slope: number }[];

const MOST_ROWS = 20_000;
const MOST_TERMS = 24;

/** Forward selection among the first `target` variables, for as long as one explains more than chance would. */
function chooseTerms(covariance: (a: number, b: number) => number, target: number, bar: number): number[] {
  const chosen: number[] = [];
  // For each variable, its covariances with the orthonormal parts of those chosen.
  const loadings = Array.from({ length: target + 1 }, (): number[] => []);
  const partial = (a: number, b: number): number => covariance(a, b) - dot(loadings[a], loadings[b]);
  const isSpent = (a: number): boolean => partial(a, a) <= 1e-6 * covariance(a, a);
  while (chosen.length < MOST_TERMS && !isSpent(target)) {
    const gains = Array.from({ length: target }, (_, a) => (isSpent(a) ? 0 : partial(a, target) ** 2 / partial(a, a)));
    const best = gains.indexOf(Math.max(...gains));
    if (!(gains[best] > bar * (partial(target, target) - gains[best]))) break;
    const next = loadings.map((_, a) => partial(a, best) / Math.sqrt(partial(best, best)));
    for (const [a, loading] of next.entries()) loadings[a].push(loading);
    chosen.push(best);
  }
  return chosen;
}

/**
 * Each number's trend on the columns before it. A tree's few leaves cannot follow many small effects, or one that is
 * very tight, and a trend can. The rows must be in random order.
 */
export function findTrends(columns: readonly CodedColumn[], caution: number): Trend[] {
  const terms = columns.flatMap((coded, column) => coded.scores.map((scores) => ({ column, scores })));
  const [rows, size] = [Math.min(MOST_ROWS, columns[0].places.length), terms.length + 1];
  const x = new Float64Array(rows * size).fill(1);
  terms.forEach(({ column, scores }, k) => {
    for (let row = 0; row < rows; row++) x[row * size + k + 1] = scores[columns[column].places[row]];
  });
  const products = crossProducts(x, size);
  const covariance = (a: number, b: number): number =>
    products[(Math.max(a, b) + 1) * size + Math.min(a, b) + 1] -
    (products[(a + 1) * size] * products[(b + 1) * size]) / rows;

  return columns.map(({ isLabel }, column) => {
    const target = terms.findIndex((term) => term.column === column);
    if (isLabel || target <= 0) return [];
    const chosen = chooseTerms(covariance, target, (caution * (2 * Math.log(target) + 4)) / rows);
    const among = Float64Array.from(chosen.flatMap((a) => chosen.map((b) => covariance(a, b))));
    const slopes = solveCholesky(
      cholesky(among, chosen.length),
      chosen.map((a) => covariance(a, target)),
    );
    return chosen.map((a, k) => ({ ...terms[a], slope: slopes[k] }));
  });
}

/** For rows given as their places in each column. */
export function trendValues(trend: Trend, places: readonly Int32Array[], rows: number): Float32Array {
  const values = new Float32Array(rows);
  for (const { column, scores, slope } of trend) {
    const given = places[column];
    for (let row = 0; row < rows; row++) values[row] += slope * scores[given[row]];
  }
  return values;
}
