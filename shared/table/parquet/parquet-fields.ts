import type { FileMetaData, SchemaElement, SchemaTree } from 'hyparquet';
import type { DeclaredType } from '../raw-block.ts';
import { arrowFields } from './arrow-schema.ts';

/** One of a file's top-level columns, with all that its footer says of it. */
export interface Field {
  readonly element: SchemaElement;
  readonly type: DeclaredType;
  /** For a duration or a time of day that is stored as an integer. */
  readonly ticksPerSecond?: number;
  /** Bytes that are not text. */
  readonly isBinary: boolean;
  /** What the column holds, where that is neither numbers nor text. */
  readonly unusable?: string;
}

const TICKS_PER_SECOND: Record<string, number> = { MILLIS: 1e3, MICROS: 1e6, NANOS: 1e9 };
const UNUSABLE: Record<string, string> = { BSON: 'BSON documents', GEOMETRY: 'shapes', GEOGRAPHY: 'shapes' };

/** Writers give the old kind of annotation, the new, or both. */
const annotationsOf = ({ converted_type, logical_type }: SchemaElement): string[] =>
  [converted_type, logical_type?.type].filter((name) => name !== undefined);

export const isAnnotated = (element: SchemaElement, ...names: string[]): boolean =>
  annotationsOf(element).some((name) => names.includes(name));

function timeTicks({ converted_type: converted, logical_type: logical }: SchemaElement): number | undefined {
  if (logical?.type === 'TIME') return TICKS_PER_SECOND[logical.unit];
  return converted?.startsWith('TIME_') ? TICKS_PER_SECOND[converted.slice('TIME_'.length)] : undefined;
}

function storedType(element: SchemaElement): DeclaredType {
  const { type, converted_type: converted, logical_type: logical } = element;
  if (isAnnotated(element, 'INTERVAL')) return 'duration';
  if (isAnnotated(element, 'ENUM')) return 'category';
  if (type === 'FLOAT' || type === 'DOUBLE' || isAnnotated(element, 'DECIMAL')) return 'number';
  const isInteger = annotationsOf(element).every((name) => /^(U?INT_|INTEGER|NULL)/.test(name));
  if (!isInteger || (type !== 'INT32' && type !== 'INT64')) return 'text';
  const unsigned = converted?.startsWith('UINT') || (logical?.type === 'INTEGER' && !logical.isSigned);
  if (type === 'INT32') return unsigned ? 'int64' : 'int32';
  return unsigned ? 'number' : 'int64';
}

/** Spark stores an interval of days to seconds as bare microseconds, and says so only in its own schema. */
function sparkDurations(json = '{}'): string[] {
  const { fields = [] }: { fields?: { name: string; type: unknown }[] } = JSON.parse(json);
  return fields.filter(({ type }) => /^interval (day|hour|minute|second)/.test(String(type))).map(({ name }) => name);
}

export function fieldsOf(root: SchemaTree, { key_value_metadata: notes, created_by: writer }: FileMetaData): Field[] {
  const noteOn = (name: string): string | undefined => notes?.find(({ key }) => key === name)?.value;
  const arrowSchema = noteOn('ARROW:schema');
  const inArrow = new Map((arrowSchema ? arrowFields(arrowSchema) : []).map((field) => [field.name, field]));
  const inMicroseconds = new Set(sparkDurations(noteOn('org.apache.spark.sql.parquet.row.metadata')));
  return root.children.map(({ element, children }): Field => {
    const arrow = inArrow.get(element.name);
    const ticksPerSecond =
      timeTicks(element) ?? arrow?.ticksPerSecond ?? (inMicroseconds.has(element.name) ? 1e6 : undefined);
    const annotations = annotationsOf(element);
    const isNested = children.length > 0 || element.repetition_type === 'REPEATED';
    return {
      element,
      type: ticksPerSecond ? 'duration' : arrow?.isCategorical ? 'category' : storedType(element),
      ticksPerSecond,
      // Impala does not mark its text as such.
      isBinary: !!element.type?.endsWith('BYTE_ARRAY') && annotations.length === 0 && !writer?.startsWith('impala'),
      unusable: isNested ? 'lists or records' : annotations.map((name) => UNUSABLE[name]).find(Boolean),
    };
  });
}
