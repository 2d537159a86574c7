import { type PackedArray, pack, unpack } from './packed.ts';
import type { Fault, Origin, Utf8Texts } from './types.ts';

/** What a cell's spelling says about the decimal mark. */
export const Shape = {
  /** Nothing: a typed number, `12` or a blank. */
  Plain: 0,
  Point: 1,
  Comma: 2,
  /** `1.234`, where the point may separate thousands. */
  UnsurePoint: 3,
  /** `1,234`, where the comma may separate thousands. */
  UnsureComma: 4,
  /** Any other text. */
  Text: 5,
} as const;

/** Cells before the column's type and number format are known. */
export interface RawCells {
  /** The number, its mark taken as decimal; NaN for a blank; for `Shape.Text`, an index into `texts`. */
  readonly values: Float64Array;
  /** Empty when every cell is `Shape.Plain`. */
  readonly shapes: Uint8Array;
  readonly texts: readonly string[];
}

/** From narrowest to widest. */
export const ID_TYPES = ['int32', 'int64', 'text'] as const;
export type IdType = (typeof ID_TYPES)[number];

export interface RawIds extends Utf8Texts {
  readonly type: IdType;
}

export type RawColumn = RawCells | RawIds;

/** The decimal mark that a kind of file leads one to expect: a point in Parquet and between commas, else either. */
export type DecimalConvention = 'point' | 'either';

/** Consecutive rows as they were read, with one column for each request. */
export interface RawBlock {
  readonly rows: number;
  readonly origins: Origin[];
  readonly conventions: readonly DecimalConvention[];
  readonly malformed: readonly (readonly [row: number, fault: Fault])[];
  readonly columns: readonly RawColumn[];
}

type Header = Omit<RawBlock, 'columns'> & { columns: (Pick<RawCells, 'texts'> | Pick<RawIds, 'type'>)[] };

export function packBlock(raw: RawBlock): Uint8Array[] {
  const columns = raw.columns.map((column) => ('type' in column ? { type: column.type } : { texts: column.texts }));
  const arrays = raw.columns.flatMap((column): PackedArray[] =>
    'type' in column ? [column.offsets, column.bytes] : [column.values, column.shapes],
  );
  return pack({ ...raw, columns } satisfies Header, arrays);
}

export function unpackBlock(bytes: Uint8Array): RawBlock {
  const { header, arrays } = unpack<Header>(bytes);
  const columns = header.columns.map((column, j): RawColumn => {
    const [first, second] = [arrays[2 * j], arrays[2 * j + 1] as Uint8Array];
    return 'type' in column
      ? { ...column, offsets: first as Uint32Array, bytes: second }
      : { ...column, values: first as Float64Array, shapes: second };
  });
  return { ...header, columns };
}

/** A cell as it was written, but for any trailing zeros of a number. */
export function rawText({ values, shapes, texts }: RawCells, row: number): string {
  const [value, shape] = [values[row], shapes[row]];
  if (shape === Shape.Text) return texts[value];
  if (Number.isNaN(value)) return '';
  const text = shape === Shape.UnsurePoint || shape === Shape.UnsureComma ? value.toFixed(3) : String(value);
  return shape === Shape.Comma || shape === Shape.UnsureComma ? text.replace('.', ',') : text;
}
