import { countUpTo } from '../../numeric/order-statistics.ts';
import { present } from '../../numeric/vectors.ts';
import { isDateType, yearOf } from '../dates.ts';
import { kolmogorovSmirnov, mean, missingShare, tally } from '../summaries.ts';
import { columnOf, type Field, LEAST_GROUP, type Table } from '../table.ts';
import { byFrequency } from './design.ts';

export interface Pair<Value = number> {
  readonly real: Value;
  readonly synthetic: Value;
}

export function mapPair<From, To>({ real, synthetic }: Pair<From>, map: (value: From) => To): Pair<To> {
  return { real: map(real), synthetic: map(synthetic) };
}

export type Quantile = Pair & { readonly level: number };

export interface Distribution {
  readonly column: string;
  readonly type: Field['type'];
  /** Kolmogorov-Smirnov for numbers, and for labels the largest difference in a share. */
  readonly distance: number;
  readonly missing: Pair;
  /** The commonest labels. */
  readonly shares?: readonly (Pair & { readonly label: string })[];
  readonly quantiles?: readonly Quantile[];
}

const MOST_SHARES = 12;
const LEVELS = [0.01, ...Array.from({ length: 19 }, (_, i) => (i + 1) / 20), 0.99];

/** A value as it is published: rounded, and with dates in years. */
export function published(value: number, type: Field['type'] = 'real'): number {
  return Number(isDateType(type) ? yearOf(value, type).toFixed(2) : value.toPrecision(3));
}

/** The mean of the values on either side of a level, since the quantile itself is someone's own value. */
function meanAround(sorted: Float64Array, level: number): number {
  const [middle, reach] = [Math.round(level * sorted.length), Math.ceil(LEAST_GROUP / 2)];
  return mean(sorted.subarray(Math.max(0, middle - reach), middle + reach));
}

/** Leaves out the levels that too few real values lie beyond. */
export function quantilesOf(sorted: Pair<Float64Array>, levels: readonly number[]): Quantile[] {
  return levels
    .filter((level) => Math.min(level, 1 - level) * sorted.real.length >= LEAST_GROUP && sorted.synthetic.length > 0)
    .map((level) => ({ level, ...mapPair(sorted, (values) => meanAround(values, level)) }));
}

function labelShares({ labels }: Field, columns: Pair<Float64Array>) {
  const tallies = mapPair(columns, (values) => ({ ...tally(values), rows: values.length }));
  const shares = byFrequency(columns.real).map(({ value }) => ({
    label: labels[value],
    ...mapPair(tallies, ({ distinct, counts, rows }) => {
      const at = countUpTo(distinct, value) - 1;
      return distinct[at] === value ? counts[at] / rows : 0;
    }),
  }));
  const distance = shares.reduce((most, { real, synthetic }) => Math.max(most, Math.abs(real - synthetic)), 0);
  return { distance, shares: shares.slice(0, MOST_SHARES) };
}

function numberQuantiles({ type }: Field, columns: Pair<Float64Array>) {
  const sorted = mapPair(columns, (values) => present(values).sort());
  const quantiles = quantilesOf(sorted, LEVELS).map((quantile) => ({
    level: quantile.level,
    ...mapPair(quantile, (value) => published(value, type)),
  }));
  return { distance: kolmogorovSmirnov(sorted.real, sorted.synthetic), quantiles };
}

export function compareDistributions(tables: Pair<Table>): Distribution[] {
  return tables.real.fields.map((field, j) => {
    const columns = mapPair(tables, (table) => columnOf(table, j));
    const shape = field.type === 'label' ? labelShares(field, columns) : numberQuantiles(field, columns);
    return { column: field.name, type: field.type, missing: mapPair(columns, missingShare), ...shape };
  });
}
