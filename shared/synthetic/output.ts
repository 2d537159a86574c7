import type { OutputColumn, OutputValues } from '../table/types.ts';
import { dateText, isDateType } from './dates.ts';
import type { SourceTable } from './reading.ts';
import type { SyntheticRows } from './synthesizer.ts';
import { columnOf, type Field, type SourceColumn } from './table.ts';

type Converter = (values: Float64Array, field: Field) => OutputValues;

/** Chosen from the source, so that every batch has the same types. Only doubles can be missing. */
function converterFor({ type, values: real }: SourceColumn): Converter {
  if (type === 'label') {
    return (values, { labels }) => ({ codes: new Int32Array(values.map((code) => (code >= 0 ? code : -1))), labels });
  }
  if (isDateType(type)) return (values) => Array.from(values, (value) => dateText(value, type));
  if (type === 'real' || real.includes(Number.NaN)) return (values) => values;
  if (real.every((value) => value === (value | 0))) return (values) => new Int32Array(values);
  return (values) => BigInt64Array.from(values, (value) => BigInt(value));
}

/** Returns a function that lays out each batch in turn in the source's column order, with new ids. */
export function outputLayout({ header, variables, roles }: SourceTable): (batch: SyntheticRows) => OutputColumn[] {
  const converters = new Map(variables.map((variable) => [variable.name, converterFor(variable)]));
  let written = 0;
  return ({ features, counts, amounts, derived }) => {
    const columns = new Map<string | undefined, OutputValues | undefined>();
    const add = (field: Field | undefined, values: Float64Array | undefined): void => {
      if (field && values) columns.set(field.name, converters.get(field.name)?.(values, field));
    };
    const named = (name?: string): Field | undefined => variables.find((variable) => variable.name === name);
    for (const [j, field] of features.fields.entries()) add(field, columnOf(features, j));
    for (const variable of derived) add(variable, variable.values);
    add(named(roles.claimCount), counts);
    add(named(roles.claimAmount), amounts);
    if (roles.id)
      columns.set(
        roles.id,
        Array.from({ length: features.rows }, () => `synthetic-${++written}`),
      );
    return header.flatMap((name) => {
      const values = columns.get(name);
      return values ? { name, values } : [];
    });
  };
}
