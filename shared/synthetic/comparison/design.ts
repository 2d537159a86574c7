import { cholesky } from '../../numeric/cholesky.ts';
import { crossProducts } from '../../numeric/glm.ts';
import { moments, tally } from '../summaries.ts';
import { columnOf, type Table } from '../table.ts';

const MOST_DUMMIES = 20;
const LEAST_DUMMY_ROWS = 20;

/** One column of a regression, made from column `j` of the features. */
export interface Term {
  readonly name: string;
  readonly j: number;
  of(value: number): number;
}

/** The distinct values, commonest first, with how many rows have each. */
export function byFrequency(values: Float64Array): { value: number; rows: number }[] {
  const { distinct, counts } = tally(values);
  return Array.from(distinct, (value, i) => ({ value, rows: counts[i] })).sort((a, b) => b.rows - a.rows);
}

function termsOf(real: Table, j: number): Term[] {
  const { name, type, labels } = real.fields[j];
  const values = columnOf(real, j);
  const isMissing = { name: `${name}[missing]`, j, of: (value: number) => Number(Number.isNaN(value)) };
  const missing = values.filter(Number.isNaN).length >= LEAST_DUMMY_ROWS ? [isMissing] : [];
  if (type !== 'label') {
    const { centre, spread } = moments(values);
    return spread > 0 ? [{ name, j, of: (value) => (value - centre) / spread || 0 }, ...missing] : [];
  }
  const dummies = byFrequency(values)
    .slice(1, 1 + MOST_DUMMIES)
    .filter(({ rows }) => rows >= LEAST_DUMMY_ROWS)
    .map(({ value: code }) => ({ name: `${name}[${labels[code]}]`, j, of: (value: number) => Number(value === code) }));
  return [...dummies, ...missing];
}

/** The intercept and every feature but one: numbers standardised, and labels against the commonest. */
export function regressionTerms(real: Table, leftOut: number): Term[] {
  const terms = [...real.fields.keys()].flatMap((j) => (j === leftOut ? [] : termsOf(real, j)));
  return [{ name: '(Intercept)', j: 0, of: () => 1 }, ...terms];
}

/** Row-major. */
export function designMatrix({ fields, cells }: Table, terms: readonly Term[], rows: Int32Array): Float64Array {
  const x = new Float64Array(rows.length * terms.length);
  for (let i = 0; i < rows.length; i++) {
    const at = rows[i] * fields.length;
    for (let k = 0; k < terms.length; k++) x[i * terms.length + k] = terms[k].of(cells[at + terms[k].j]);
  }
  return x;
}

/** The terms that earlier ones do not nearly determine in these rows. */
export function independentTerms(table: Table, terms: readonly Term[], rows: Int32Array): Term[] {
  const products = crossProducts(designMatrix(table, terms, rows), terms.length);
  const { unexplained } = cholesky(products, terms.length, 1e-6);
  return terms.filter((_, k) => unexplained[k] > 0);
}
