import { takeRows } from './sampling.ts';

/** Nothing that fewer rows than this have in common is passed on, whether a label, an extreme or a chart's point. */
export const LEAST_GROUP = 5;

/** Every value is held as a number: a date in days, a time in seconds, a label as its index. NaN is missing. */
export interface Field {
  readonly name: string;
  readonly type: 'real' | 'integer' | 'date' | 'time' | 'label';
  readonly labels: readonly string[];
}

export interface SourceColumn extends Field {
  readonly values: Float64Array;
}

export interface Table {
  readonly fields: readonly Field[];
  readonly rows: number;
  /** Row-major. */
  readonly cells: Float64Array;
}

/** Features, and with them whichever of the claims' count and total amount the source has. */
export interface Portfolio {
  readonly features: Table;
  readonly counts?: Float64Array;
  readonly amounts?: Float64Array;
}

export function tableOf(variables: readonly SourceColumn[]): Table {
  const [rows, width] = [variables[0].values.length, variables.length];
  const cells = new Float64Array(rows * width);
  variables.forEach(({ values }, j) => {
    for (let row = 0; row < rows; row++) cells[row * width + j] = values[row];
  });
  return { fields: variables.map(({ name, type, labels }) => ({ name, type, labels })), rows, cells };
}

export function columnOf({ fields, rows, cells }: Table, j: number): Float64Array {
  const values = new Float64Array(rows);
  for (let row = 0; row < rows; row++) values[row] = cells[row * fields.length + j];
  return values;
}

export function subtable({ fields, cells }: Table, rows: Int32Array): Table {
  return { fields, rows: rows.length, cells: takeRows(cells, fields.length, rows) };
}

export function subportfolio({ features, counts, amounts }: Portfolio, rows: Int32Array): Portfolio {
  return {
    features: subtable(features, rows),
    counts: counts && takeRows(counts, 1, rows),
    amounts: amounts && takeRows(amounts, 1, rows),
  };
}

export function joined(parts: readonly Float64Array[]): Float64Array {
  const whole = new Float64Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export function joinPortfolios(parts: readonly Portfolio[]): Portfolio {
  const [{ features, counts, amounts }] = parts;
  const cells = joined(parts.map((part) => part.features.cells));
  return {
    features: { fields: features.fields, rows: cells.length / features.fields.length, cells },
    counts: counts && joined(parts.flatMap((part) => part.counts ?? [])),
    amounts: amounts && joined(parts.flatMap((part) => part.amounts ?? [])),
  };
}

export const numericColumns = ({ fields }: Table): number[] =>
  [...fields.keys()].filter((j) => fields[j].type !== 'label');
