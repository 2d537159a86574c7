import { joinArrays } from '../numeric/vectors.ts';
import { takeRows } from './sampling.ts';

/** Nothing that fewer people than this have in common is passed on, whether a label, an extreme or a chart's point. */
export const LEAST_GROUP = 5;

/** Every value is held as a number: a date in days, a time in seconds, a label as its index. NaN is missing. */
export interface Field {
  readonly name: string;
  readonly type: 'real' | 'integer' | 'date' | 'time' | 'label';
  readonly labels: readonly string[];
  /** For a code, its own name. For a column that a code determines, that code's name. */
  readonly code?: string;
}

export interface SourceColumn extends Field {
  readonly values: Float64Array;
}

export interface Table {
  readonly fields: readonly Field[];
  readonly rows: number;
  /** Row-major. */
  readonly cells: Float64Array;
  /** Whose each row is, where an id shows that some people have several. */
  readonly people?: Int32Array;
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
  return { fields: variables.map(({ name, type, labels, code }) => ({ name, type, labels, code })), rows, cells };
}

export function columnOf({ fields, rows, cells }: Table, j: number): Float64Array {
  const values = new Float64Array(rows);
  for (let row = 0; row < rows; row++) values[row] = cells[row * fields.length + j];
  return values;
}

export const variablesOf = (table: Table): SourceColumn[] =>
  table.fields.map((field, j) => ({ ...field, values: columnOf(table, j) }));

export function subtable({ fields, cells, people }: Table, rows: Int32Array): Table {
  return {
    fields,
    rows: rows.length,
    cells: takeRows(cells, fields.length, rows),
    people: people && takeRows(people, 1, rows),
  };
}

export function subportfolio({ features, counts, amounts }: Portfolio, rows: Int32Array): Portfolio {
  return {
    features: subtable(features, rows),
    counts: counts && takeRows(counts, 1, rows),
    amounts: amounts && takeRows(amounts, 1, rows),
  };
}

export function joinTables(parts: readonly Table[]): Table {
  const [{ fields }] = parts;
  const cells = joinArrays(
    Float64Array,
    parts.map((part) => part.cells),
  );
  return { fields, rows: cells.length / fields.length, cells };
}

export function joinPortfolios(parts: readonly Portfolio[]): Portfolio {
  const join = (key: 'counts' | 'amounts'): Float64Array | undefined =>
    parts[0][key] &&
    joinArrays(
      Float64Array,
      parts.flatMap((part) => part[key] ?? []),
    );
  return { features: joinTables(parts.map((part) => part.features)), counts: join('counts'), amounts: join('amounts') };
}

export const numericColumns = ({ fields }: Table): number[] =>
  [...fields.keys()].filter((j) => fields[j].type !== 'label');
