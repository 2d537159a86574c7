import { InputError } from '../../errors.ts';
import { linearPredictor } from '../../numeric/glm.ts';
import { rowsWhere } from '../../numeric/row-lists.ts';
import { fitQuantiles } from '../../quantile/fit-quantiles.ts';
import { quoted } from '../../table/names.ts';
import { isDateType } from '../dates.ts';
import type { Equation } from '../equations.ts';
import { ascendingRows } from '../ordering.ts';
import { takeRows } from '../sampling.ts';
import type { Source } from '../source.ts';
import { mean, tally } from '../summaries.ts';
import { columnOf, LEAST_GROUP, numericColumns, type Table } from '../table.ts';
import { designMatrix, independentTerms, regressionTerms } from './design.ts';
import { mapPair, type Pair } from './distributions.ts';

export interface QuantileComparison {
  readonly response: string;
  readonly levels: readonly {
    readonly level: number;
    /** Of each portfolio's fit, on the real rows. */
    readonly pinballLoss: Pair;
    /** The share of real rows under each portfolio's fit, ties counting half. */
    readonly coverage: Pair;
    /** A number's is per standard deviation of the source. */
    readonly coefficients: readonly (Pair & { readonly term: string })[];
  }[];
}

const LEVELS = [0.1, 0.25, 0.5, 0.75, 0.9];
const MOST_ROWS = 20_000;
const LEAST_ROWS_PER_TERM = 20;
const LEAST_DISTINCT = 20;

/** The column that was named, or else the one with the most different values that no equation or code fixes; or -1. */
export function responseColumn(source: Source, equations: readonly Equation[], name?: string): number {
  const { features, exposureColumn } = source;
  const numeric = numericColumns(features).filter((j) => !isDateType(features.fields[j].type));
  if (name !== undefined) {
    const named = numeric.find((j) => features.fields[j].name === name);
    if (named !== undefined) return named;
    throw new InputError(`--response needs a feature that holds numbers, which ${quoted(name)} is not. Name another.`);
  }
  const fixed = equations.flatMap(({ columns }) => columns);
  const free = numeric.filter((j) => j !== exposureColumn && !fixed.includes(j) && !features.fields[j].code);
  const variety = free.map((j) => tally(columnOf(features, j)).distinct.length);
  return free[variety.indexOf(Math.max(LEAST_DISTINCT, ...variety))] ?? -1;
}

/** Each value as the mean of a few that are next in size. A fit passes through rows, and would quote their own values. */
function blurred(values: Float64Array): Float64Array {
  const order = ascendingRows(values);
  const [means, groups] = [new Float64Array(values.length), Math.floor(values.length / LEAST_GROUP)];
  for (let g = 0; g < groups; g++) {
    const rows = order.subarray(g * LEAST_GROUP, g + 1 < groups ? (g + 1) * LEAST_GROUP : undefined);
    const centre = mean(takeRows(values, 1, rows));
    for (const row of rows) means[row] = centre;
  }
  return means;
}

/** Fits one column's quantiles on the others in each portfolio, and judges both fits on the real rows. */
export function compareQuantileRegressions(tables: Pair<Table>, response: number): QuantileComparison | undefined {
  const sides = mapPair(tables, (table) => {
    const values = columnOf(table, response);
    const rows = rowsWhere(table.rows, (row) => !Number.isNaN(values[row])).subarray(0, MOST_ROWS);
    return { table, rows, y: takeRows(values, 1, rows) };
  });
  const terms = [sides.real, sides.synthetic].reduce(
    (kept, { table, rows }) => independentTerms(table, kept, rows),
    regressionTerms(tables.real, response),
  );
  const least = LEAST_ROWS_PER_TERM * Math.max(terms.length, 3);
  const isFittable = ({ y }: { y: Float64Array }): boolean => y.length >= least && y.some((value) => value !== y[0]);
  if (!isFittable(sides.real) || !isFittable(sides.synthetic)) return undefined;

  const data = mapPair(sides, ({ table, rows, y }) => ({
    x: designMatrix(table, terms, rows),
    y,
    columns: terms.length,
  }));
  const fits = mapPair(data, (each) => fitQuantiles({ ...each, y: blurred(each.y) }, LEVELS).coefficients);
  const levels = LEVELS.map((level, l) => {
    const residuals = mapPair(fits, (fit) => linearPredictor(data.real.x, fit[l]).map((q, i) => data.real.y[i] - q));
    return {
      level,
      pinballLoss: mapPair(residuals, (all) => mean(all.map((residual) => residual * (level - Number(residual < 0))))),
      coverage: mapPair(residuals, (all) => mean(all.map((residual) => (1 - Math.sign(residual)) / 2))),
      coefficients: terms.map(({ name }, k) => ({ term: name, ...mapPair(fits, (fit) => fit[l][k]) })),
    };
  });
  return { response: tables.real.fields[response].name, levels };
}
