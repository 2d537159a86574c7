import { discard } from '../numeric/discarding.ts';
import { type NarrowArray, type Narrowed, narrowed, widened } from '../numeric/narrowing.ts';
import { type PackedArray, pack, unpack } from './packed.ts';
import type { Fault, Origin, Utf8Texts } from './types.ts';

/** What a cell's spelling says about the decimal mark, or its type about its unit. */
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
  /** A fraction that a workbook shows as a percentage. */
  Percent: 6,
  /** A typed duration or time of day, in seconds. */
  Duration: 7,
} as const;

/** A cell's byte has its `Shape` in the low bits, and above them how many decimals it was written with. */
const SHAPE_BITS = 3;
export const MOST_DECIMALS = 2 ** (8 - SHAPE_BITS) - 1;
export const shapeByte = (shape: number, decimals: number): number => shape | (decimals << SHAPE_BITS);
export const shapeIn = (byte: number): number => byte & ((1 << SHAPE_BITS) - 1);

/** The type that a file gives a column. In a workbook it is `text`, as a cell that holds text there is meant to. */
export type DeclaredType = IdType | 'number' | 'category' | 'duration';

/** Cells before the column's type and number format are known. */
export interface RawCells {
  /** The number, its mark taken as decimal; NaN for a blank; for `Shape.Text`, an index into `texts`. */
  readonly values: Float64Array;
  /** Empty when every cell is `Shape.Plain`. */
  readonly shapes: Uint8Array;
  readonly texts: readonly string[];
  /** Of the files that have types. */
  readonly declared: readonly DeclaredType[];
  /** `values` as they were packed, in a block that has been unpacked. */
  readonly packed?: Narrowed;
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

type CellsHeader = Pick<RawCells, 'texts' | 'declared'> & Pick<Narrowed, 'scale'>;
type Header = Omit<RawBlock, 'columns'> & { columns: (CellsHeader | Pick<RawIds, 'type'>)[] };

export function packBlock(raw: RawBlock): Uint8Array[] {
  const arrays: PackedArray[] = [];
  const columns = raw.columns.map((column) => {
    if ('type' in column) {
      arrays.push(column.offsets, column.bytes);
      return { type: column.type };
    }
    const { array, scale } = narrowed(column.values);
    arrays.push(array, column.shapes);
    return { texts: column.texts, declared: column.declared, scale };
  });
  return pack({ ...raw, columns } satisfies Header, arrays);
}

export function unpackBlock(bytes: Uint8Array): RawBlock {
  const { header, arrays } = unpack<Header>(bytes);
  const columns = header.columns.map((column, j): RawColumn => {
    const [first, second] = [arrays[2 * j], arrays[2 * j + 1] as Uint8Array];
    if ('type' in column) return { ...column, offsets: first as Uint32Array, bytes: second };
    const { texts, declared, scale } = column;
    const packed = { array: first as NarrowArray, scale };
    return { texts, declared, values: widened(packed), shapes: second, packed };
  });
  return { ...header, columns };
}

/** For a block that is done with. */
export function discardBlock({ columns }: RawBlock): void {
  for (const column of columns) discard(...('type' in column ? [column.bytes, column.offsets] : [column.values]));
}

/** Moves the decimal point, since dividing by 100 can land beside the double that 0.4293 names. */
export function shifted(value: number, places: number): number {
  const [digits, exponent] = value.toExponential().split('e');
  return Number(`${digits}e${Number(exponent) + places}`);
}

/** Seconds as `10:30:00`. */
export function clockText(seconds: number): string {
  const size = Math.abs(seconds);
  const parts = [Math.floor(size / 3600), Math.floor(size / 60) % 60, Number((size % 60).toFixed(6))];
  return (seconds < 0 ? '-' : '') + parts.map((part) => (part < 10 ? `0${part}` : part)).join(':');
}

/** A cell as it was written. */
export function rawText({ values, shapes, texts }: RawCells, row: number): string {
  const [value, shape, decimals] = [values[row], shapeIn(shapes[row]), shapes[row] >> SHAPE_BITS];
  if (shape === Shape.Text) return texts[value];
  if (Number.isNaN(value)) return '';
  if (shape === Shape.Percent) return `${shifted(value, 2)}%`;
  if (shape === Shape.Duration) return clockText(value);
  const text = decimals > 0 ? value.toFixed(decimals) : String(value);
  return shape === Shape.Comma || shape === Shape.UnsureComma ? text.replace('.', ',') : text;
}
