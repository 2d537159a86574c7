import { InputError } from '../../errors.ts';
import { linearPredictor } from '../../numeric/glm.ts';
import { fitQuantiles } from '../../quantile/fit-quantiles.ts';
import { quoted } from '../../table/names.ts';
import { isDateType } from '../dates.ts';
import type { Relation } from '../relations.ts';
import { rowsWhere, takeRows } from '../sampling.ts';
import type { Source } from '../source.ts';
import { mean, tally } from '../summaries.ts';
import { columnOf, numericColumns, type Table } from '../table.ts';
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

/** The column that was named, or else the one with the most different values that no equation fixes; or -1. */
export function responseColumn(source: Source, relations: readonly Relation[], name?: string): number {
  const { features, exposureColumn } = source;
  const numeric = numericColumns(features).filter((j) => !isDateType(features.fields[j].type));
  if (name !== undefined) {
    const named = numeric.find((j) => features.fields[j].name === name);
    if (named !== undefined) return named;
    throw new InputError(`--response needs a feature that holds numbers, which ${quoted(name)} is not. Name another.`);
  }
  const fixed = relations.flatMap(({ kind, columns }) => (kind === 'equation' ? columns : []));
  const free = numeric.filter((j) => j !== exposureColumn && !fixed.includes(j));
  const variety = free.map((j) => tally(columnOf(features, j)).distinct.length);
  return free[variety.indexOf(Math.max(LEAST_DISTINCT, ...variety))] ?? -1;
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
  const fits = mapPair(data, (each) => fitQuantiles(each, LEVELS).coefficients);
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
