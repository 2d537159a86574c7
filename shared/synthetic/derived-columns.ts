import { countUpTo } from '../numeric/order-statistics.ts';
import { rowsWhere } from '../numeric/row-lists.ts';
import { isPlainCurve, tally } from './summaries.ts';
import { type Field, LEAST_GROUP, type SourceColumn } from './table.ts';

export interface Claims {
  readonly counts: Float64Array;
  readonly amounts?: Float64Array;
  readonly exposures?: Float64Array;
}

/** A column that the claims determine, such as a claim flag or an average cost. */
export interface DerivedColumn {
  readonly field: Field;
  derive(claims: Claims): Float64Array;
}

/** What a column may be a function of, among rows with a claim. */
type Measure = (count: number, amount: number, exposure: number) => number;

const MEASURES: readonly Measure[] = [
  (count) => count,
  (_, amount) => amount,
  (count, amount) => amount / count,
  (_, amount, exposure) => amount / exposure,
  (count, _, exposure) => count / exposure,
];

function measured(measure: Measure, { counts, amounts, exposures }: Claims): Float64Array {
  return counts.map((count, row) => measure(count, amounts?.[row] ?? Number.NaN, exposures?.[row] ?? Number.NaN));
}

/** The function that gives `values` from `inputs`, where it is plain enough not to be chance. */
function curveThrough(inputs: Float64Array, { type, values }: SourceColumn, rows: Int32Array) {
  const valueAt = new Map<number, number>();
  for (const row of rows) {
    if (!Object.is(valueAt.get(inputs[row]) ?? values[row], values[row])) return undefined;
    valueAt.set(inputs[row], values[row]);
  }
  const xs = Float64Array.from(valueAt.keys()).sort();
  const ys = xs.map((x) => valueAt.get(x) as number);
  if (!isPlainCurve(ys, type === 'label') && xs.length > rows.length / LEAST_GROUP) return undefined;
  return (x: number): number => {
    const above = Math.min(Math.max(countUpTo(xs, x), 1), xs.length - 1);
    if (above === 0 || Number.isNaN(x)) return above === 0 ? ys[0] : Number.NaN;
    const share = Math.min(Math.max((x - xs[above - 1]) / (xs[above] - xs[above - 1]), 0), 1);
    const between = ys[above - 1] + share * (ys[above] - ys[above - 1]);
    if (type === 'label' || Number.isNaN(between) || share === 1) return ys[above - 1 + Math.round(share)];
    return type === 'real' ? between : Math.round(between);
  };
}

/** Recognises a column that has one value without a claim, and follows some measure of the claims with one. */
export function asDerived(variable: SourceColumn, claims: Claims): DerivedColumn | undefined {
  const { values, ...field } = variable;
  const without = values.filter((_, row) => claims.counts[row] === 0);
  const isConstant = (some: Float64Array): boolean => some.every((value) => Object.is(value, some[0]));
  if (!isConstant(without) || isConstant(values)) return undefined;
  for (const measure of MEASURES) {
    const inputs = measured(measure, claims);
    const rows = rowsWhere(values.length, (row) => claims.counts[row] > 0 && Number.isFinite(inputs[row]));
    const isEnough = rows.length >= 2 * LEAST_GROUP || (rows.length > 0 && tally(values).distinct.length <= 2);
    const curve = isEnough && curveThrough(inputs, variable, rows);
    if (!curve) continue;
    const derive = (drawn: Claims): Float64Array =>
      measured(measure, drawn).map((input, row) => {
        if (Number.isNaN(drawn.counts[row])) return Number.NaN;
        return drawn.counts[row] === 0 ? without[0] : curve(input);
      });
    return { field, derive };
  }
  return undefined;
}
