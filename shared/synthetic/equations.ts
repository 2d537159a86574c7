import { cholesky, solveCholesky } from '../numeric/cholesky.ts';
import { crossProducts } from '../numeric/glm.ts';
import { quantileOfSorted } from '../numeric/order-statistics.ts';
import { rowsWhere } from '../numeric/row-lists.ts';
import { gridOf } from './grid.ts';
import { takeRows } from './sampling.ts';
import { missingShare, moments, tally } from './summaries.ts';
import { columnOf, numericColumns, subtable, type Table } from './table.ts';

/** The columns, each times its slope, add up to `total`. */
export interface Equation {
  readonly columns: readonly number[];
  readonly slopes: readonly number[];
  readonly total: number;
  /** Both are for the row that starts at `at`. */
  excess(cells: Float64Array, at: number): number;
  isBroken(cells: Float64Array, at: number): boolean;
}

interface Term {
  readonly j: number;
  readonly centre: number;
  readonly spread: number;
  readonly slope: number;
}

/** A kind of equation. `spread` is the deviation of its last column. */
interface Form {
  /** The share of that column's variance that the others may leave unexplained. */
  readonly unexplained: number;
  /** `rounding` is how far one step on each column's grid could move the sum. */
  mostError(spread: number, rounding: number): number;
  /** Drops the terms that are only noise. */
  prune(terms: Term[], spread: number): Term[];
}

const MOST_SHARES = 24;
const SHARE_ROUNDING = 0.011;

const EXACT: Form = {
  unexplained: 1e-9,
  mostError: (spread) => 1e-3 * spread,
  prune: (terms, spread) => terms.filter((term) => Math.abs(term.slope) * term.spread > 1e-5 * spread),
};

/** Exact but for rounding, such as an exposure to three decimals that follows from two dates. */
const ROUNDED: Form = {
  unexplained: 1e-3,
  mostError: (spread, rounding) => Math.min(0.05 * spread, rounding),
  prune: (terms, spread) => terms.filter((term) => Math.abs(term.slope) * term.spread > 0.03 * spread),
};

/** A plain sum of columns that were rounded when they were saved. */
const ROUNDED_SUM: Form = {
  unexplained: 0.1,
  mostError: (spread) => spread,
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

function equationOf(columns: readonly number[], slopes: readonly number[], total: number, tolerance = 0): Equation {
  const excess = (cells: Float64Array, at: number): number =>
    columns.reduce((sum, j, k) => sum + slopes[k] * cells[at + j], -total);
  return { columns, slopes, total, excess, isBroken: (cells, at) => Math.abs(excess(cells, at)) > tolerance };
}

/** Takes the noise of fitting off a whole number. */
const tidied = (value: number): number =>
  Math.abs(value - Math.round(value)) < 1e-6 * Math.abs(value) ? Math.round(value) : value;

/**
 * Linear equations, such as shares that sum to 1, that fail in at most `errorShare` of the rows. They are sought in
 * several small parts of the sample, since one faulty row hides an equation in its part. Each has a column that
 * none before it has.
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
  const stepOf = (j: number): number => gridOf(tally(columnOf(sample, j)).distinct).step;
  for (const form of [EXACT, ROUNDED_SUM, ROUNDED]) {
    const candidates = parts.flatMap((part) => dependencies(part, columns, form));
    // The shortest first, as an outlier in a part can lend weight to columns that do not belong.
    for (const { column, spread, terms } of candidates.sort((a, b) => a.terms.length - b.terms.length)) {
      if (found.has(column) || terms.length < 2) continue;
      const [involved, slopes] = [terms.map(({ j }) => j), terms.map(({ slope }) => tidied(slope))];
      const total = tidied(terms.reduce((sum, { centre }, k) => sum + slopes[k] * centre, 0));
      const { excess } = equationOf(involved, slopes, total);
      const errors = Float64Array.from(complete, (row) => Math.abs(excess(sample.cells, row * width))).sort();
      const tolerance = 1.2 * quantileOfSorted(errors, 1 - errorShare) + 1e-9 * spread;
      const rounding = involved.reduce((sum, j, k) => sum + Math.abs(slopes[k]) * stepOf(j), 0);
      if (tolerance <= form.mostError(spread, rounding))
        found.set(column, equationOf(involved, slopes, total, tolerance));
    }
  }
  return [...found].sort(([a], [b]) => a - b).map(([, equation]) => equation);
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
      const shared = takeRows(
        sums,
        1,
        rowsWhere(sample.rows, (row) => parts[row] > 1 && sums[row] > 0),
      );
      const near = (whole: number): Int32Array =>
        rowsWhere(shared.length, (i) => Math.abs(shared[i] - whole) < SHARE_ROUNDING * whole);
      const whole = [1, 100].find((each) => near(each).length > Math.max(shared.length / 2, sample.rows / 10));
      if (!whole) continue;
      const columns = numeric.slice(start, end + 1);
      const errors = Float64Array.from(near(whole), (i) => Math.abs(shared[i] - whole));
      const tolerance = 1.2 * quantileOfSorted(errors.sort(), 0.95) + 1e-9;
      found.push(equationOf(columns, Array(columns.length).fill(1), whole, tolerance));
      break;
    }
  }
  // A small column before a run would otherwise pass for one of its shares.
  const lastOf = (run?: Equation): number | undefined => run?.columns.at(-1);
  return found.filter((run, i) => lastOf(run) !== lastOf(found[i + 1]));
}
