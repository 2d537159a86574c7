import { PERCENTILES } from '../config/levels.ts';
import type { OutputColumn } from '../table/types.ts';
import { columnNames } from './encoding/encoding.ts';
import type { Model } from './model.ts';

/** The design's columns that were not dropped as redundant. */
export function keptTerms({
  encoding,
  dropped,
}: Pick<Model, 'encoding' | 'dropped'>): { name: string; column: number }[] {
  const gone = new Set(dropped.map(({ column }) => column));
  return columnNames(encoding).flatMap((name, column) => (gone.has(column) ? [] : [{ name, column }]));
}

/** The content of coefficients.csv. */
export function coefficientTable(model: Model): OutputColumn[] {
  const terms = keptTerms(model);
  const rows = PERCENTILES.flatMap((percentile) => {
    const fitted = model.anchors.includes(percentile);
    const inference = fitted ? model.inference?.find((level) => level.percentile === percentile) : undefined;
    return terms.map(({ name, column }) => ({
      ...inference?.terms[column],
      tau: percentile / 100,
      name,
      estimate: model.coefficients[percentile - 1][column],
      fitted,
    }));
  });
  const numbers = (key: 'tau' | 'estimate' | 'standardError' | 'lower' | 'upper' | 'pValue'): Float64Array =>
    Float64Array.from(rows, (row) => row[key] ?? Number.NaN);
  return [
    { name: 'tau', values: numbers('tau') },
    { name: 'term', values: rows.map(({ name }) => name) },
    { name: 'estimate', values: numbers('estimate') },
    { name: 'fitted', values: rows.map(({ fitted }) => String(fitted)) },
    { name: 'std_error', values: numbers('standardError') },
    { name: 'lower', values: numbers('lower') },
    { name: 'upper', values: numbers('upper') },
    { name: 'p_value', values: numbers('pValue') },
  ];
}
