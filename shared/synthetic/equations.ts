import { cholesky, solveCholesky } from '../numeric/cholesky.ts';
import { crossProducts } from '../numeric/glm.ts';
import { quantileOfSorted } from '../numeric/order-statistics.ts';
import { rowsWhere } from './sampling.ts';
import { missingShare, moments } from './summaries.ts';
import { columnOf, numericColumns, subtable, type Table } from './table.ts';

export interface Equation {
  readonly columns: readonly number[];
  /** For the row that starts at `at`. */
  isBroken(cells: Float64Array, at: number): boolean;
}

interface Term {
  readonly j: number;
  readonly centre: number;
  readonly spread: number;
  readonly slope: number;
}

/** A kind of equation. `unexplained` and `error` are relative to its last column's variance and deviation. */
interface Form {
  readonly unexplained: number;
  readonly error: number;
  /** Drops the terms that are only noise. */
  prune(terms: Term[], spread: number): Term[];
}

const MOST_SHARES = 24;
const SHARE_ROUNDING = 0.011;

const EXACT: Form = {
  unexplained: 1e-9,
  error: 1e-3,
  prune: (terms, spread) => terms.filter((term) => Math.abs(term.slope) * term.spread > 1e-5 * spread),
};

/** A plain sum of columns that were rounded when they were saved. */
const ROUNDED_SUM: Form = {
  unexplained: 0.1,
  error: 1,
  prune(terms, spread) {
    const large = terms.filter((term) => Math.abs(term.slope) * term.spread > 0.2 * spread);
    const isSum = large.length > 2 && large.every(({ slope }) => Math.abs(Math.abs(slope) - 1) < 0.1);
    return isSum ? large.map((term) => ({ ...term, slope: Math.sign(term.slope) })) : [];
  },
};

/** The columns that earlier ones nearly determine in `part`, each with terms that add up to about 0. */
function dependencies(part: Table, columns: readonly number[], form: Form) {
  const size = columns.length;
  const scales = columns.map((j) => ({ j, ...moments(columnOf(part, j)) }));
  const z = Float64Array.from({ length: part.rows * size }, (_, i) => {
    const { j, centre, spread } = scales[i % size];
    return spread && (part.cells[Math.floor(i / size) * part.fields.length + j] - centre) / spread;
  });
  const products = crossProducts(z, size);
  const factor = cholesky(products, size, form.unexplained);
  return scales.flatMap(({ j, spread }, k) => {
    if (factor.unexplained[k] > 0 || spread === 0) return [];
    const target = products.subarray(k * size, (k + 1) * size);
    const slopes = solveCholesky(factor, target).with(k, -1);
    const terms = scales.map((scale, i) => ({ ...scale, slope: scale.spread && (slopes[i] * spread) / scale.spread }));
    return { column: j, spread, terms: form.prune(terms, spread) };
  });
}

function errorOf(terms: readonly Term[], cells: Float64Array, at: number): number {
  return Math.abs(terms.reduce((total, { j, centre, slope }) => total + slope * (cells[at + j] - centre), 0));
}

/**
 * Linear equations, such as shares that sum to 1, that fail in at most `errorShare` of the rows. They are sought in
 * several small parts of the sample, since one faulty row hides an equation in its part.
 */
export function findEquations(sample: Table, errorShare: number): Equation[] {
  const width = sample.fields.length;
  const columns = numericColumns(sample).filter((j) => missingShare(columnOf(sample, j)) < 0.2);
  const complete = rowsWhere(sample.rows, (row) => columns.every((j) => !Number.isNaN(sample.cells[row * width + j])));
  const size = Math.min(complete.length, Math.max(100, 4 * columns.length));
  if (size < columns.length + 10) return [];
  const parts = Array.from({ length: Math.min(5, Math.floor(complete.length / size)) }, (_, i) =>
    subtable(sample, complete.subarray(i * size, (i + 1) * size)),
  );
  const found = new Map<number, Equation>();
  for (const form of [EXACT, ROUNDED_SUM]) {
    const candidates = parts.flatMap((part) => dependencies(part, columns, form));
    // The shortest first, as an outlier in a part can lend weight to columns that do not belong.
    for (const { column, spread, terms } of candidates.sort((a, b) => a.terms.length - b.terms.length)) {
      if (found.has(column) || terms.length < 2) continue;
      const errors = Float64Array.from(complete, (row) => errorOf(terms, sample.cells, row * width)).sort();
      const tolerance = 1.2 * quantileOfSorted(errors, 1 - errorShare) + 1e-9 * spread;
      if (tolerance > form.error * spread) continue;
      const isBroken = (cells: Float64Array, at: number): boolean => errorOf(terms, cells, at) > tolerance;
      found.set(column, { columns: terms.map(({ j }) => j), isBroken });
    }
  }
  return [...found.values()];
}

/** Runs of adjacent shares that sum to 1 or 100 in most rows, however many of the others are faulty or missing. */
export function findShares(sample: Table): Equation[] {
  const width = sample.fields.length;
  const numeric = numericColumns(sample);
  const found: Equation[] = [];
  for (const start of numeric.keys()) {
    const [sums, parts] = [new Float64Array(sample.rows), new Int32Array(sample.rows)];
    for (let end = start; end < Math.min(numeric.length, start + MOST_SHARES); end++) {
      for (let row = 0; row < sample.rows; row++) {
        sums[row] += sample.cells[row * width + numeric[end]];
        if (sample.cells[row * width + numeric[end]] > 0) parts[row]++;
      }
      const shared = sums.filter((total, row) => parts[row] > 1 && total > 0);
      const errorsFrom = (whole: number): Float64Array =>
        shared.map((total) => Math.abs(total - whole)).filter((error) => error < SHARE_ROUNDING * whole);
      const whole = [1, 100].find((each) => errorsFrom(each).length > Math.max(shared.length / 2, sample.rows / 10));
      if (!whole) continue;
      const columns = numeric.slice(start, end + 1);
      const tolerance = 1.2 * quantileOfSorted(errorsFrom(whole).sort(), 0.95) + 1e-9;
      const isBroken = (cells: Float64Array, at: number): boolean =>
        Math.abs(columns.reduce((total, j) => total + cells[at + j], 0) - whole) > tolerance;
      found.push({ columns, isBroken });
      break;
    }
  }
  // A small column before a run would otherwise pass for one of its shares.
  const lastOf = (run?: Equation): number | undefined => run?.columns.at(-1);
  return found.filter((run, i) => lastOf(run) !== lastOf(found[i + 1]));
}
