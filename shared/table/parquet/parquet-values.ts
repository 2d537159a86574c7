import { isUtf8 } from 'node:buffer';
import type { DecodedArray, SchemaElement } from 'hyparquet';
import { convert, DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import type { Cell } from '../column-builders.ts';
import type { IdType } from '../raw-block.ts';
import type { ColumnRequest } from '../types.ts';
import { millisecondsOf } from './parquet-times.ts';

/** Numbers, where NaN is missing, or cells of any kind. */
export type Values = Float64Array | Cell[];

const isDecimal = (element: SchemaElement): boolean =>
  element.converted_type === 'DECIMAL' || element.logical_type?.type === 'DECIMAL';

/** Ids pass from file to file as bytes, with no need for strings. */
export const isRawText = (element: SchemaElement, use: ColumnRequest['use']): boolean =>
  use === 'id' && (element.converted_type === 'UTF8' || element.logical_type?.type === 'STRING');

/** 'text' for all but the integers that INT32 or INT64 can hold. */
export function idTypeOf({ type, converted_type: converted, logical_type: logical }: SchemaElement): IdType {
  if (type !== 'INT32' && type !== 'INT64') return 'text';
  if ((converted && !converted.includes('INT_')) || (logical && logical.type !== 'INTEGER')) return 'text';
  const unsigned = converted?.startsWith('UINT') || (logical?.type === 'INTEGER' && !logical.isSigned);
  if (type === 'INT32') return unsigned ? 'int64' : 'int32';
  return unsigned ? 'text' : 'int64';
}

/** By way of their halves, as a BigInt for each is slow. Integers too long for a double stay BigInts. */
function fromInt64(integers: BigInt64Array): Values {
  const halves = new Int32Array(integers.buffer, integers.byteOffset, 2 * integers.length);
  const numbers = new Float64Array(integers.length);
  for (let i = 0; i < numbers.length; i++) {
    numbers[i] = halves[2 * i + 1] * 2 ** 32 + (halves[2 * i] >>> 0);
    if (Math.abs(numbers[i]) > Number.MAX_SAFE_INTEGER) return Array.from(integers);
  }
  return numbers;
}

type Unscaled = number | bigint | Uint8Array;

function decimalText(unscaled: Unscaled, scale: number): string {
  const integer =
    unscaled instanceof Uint8Array
      ? BigInt.asIntN(8 * unscaled.length, BigInt(`0x0${Buffer.from(unscaled).toString('hex')}`))
      : BigInt(unscaled);
  const digits = String(integer < 0 ? -integer : integer).padStart(scale + 1, '0');
  return (integer < 0 ? '-' : '') + (scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
}

function decimalNumber(unscaled: Unscaled, scale: number): number {
  let integer = 0;
  if (unscaled instanceof Uint8Array) {
    integer = unscaled[0] > 127 ? -1 : 0;
    for (let i = 0; i < unscaled.length; i++) integer = integer * 256 + unscaled[i];
  } else integer = Number(unscaled);
  // The quotient is correctly rounded only while both of its terms are exact.
  return Math.abs(integer) < 2 ** 52 && scale <= 22 ? integer / 10 ** scale : Number(decimalText(unscaled, scale));
}

/** The shortest decimal that names a 32-bit float: 1.1, not 1.100000023841858. */
function shortestFloat(value: number): number {
  for (let digits = 6; digits < 9 && !Number.isInteger(value); digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

const parsers = { ...DEFAULT_PARSERS, jsonFromBytes: DEFAULT_PARSERS.stringFromBytes };

/** Turns a page's physical values into cells. Ids and labels keep every digit. */
export function logicalValues(data: DecodedArray, element: SchemaElement, use: ColumnRequest['use']): Values {
  const times = use === 'time' && millisecondsOf(data, element);
  if (times) return times;
  const exact = use === 'id' || use === 'label';
  if (isDecimal(element)) {
    const scale = element.logical_type?.type === 'DECIMAL' ? element.logical_type.scale : (element.scale ?? 0);
    if (!(scale >= 0 && scale <= 400)) throw new Error(`decimal scale ${scale}`);
    const unscaled = data as ArrayLike<Unscaled>;
    if (exact) return Array.from(unscaled, (value) => decimalText(value, scale));
    return new Float64Array(data.length).map((_, i) => decimalNumber(unscaled[i], scale));
  }
  if (isRawText(element, use)) return data as Uint8Array[];
  const values = convert(data, { element, parsers, utf8: false } as Parameters<typeof convert>[1]);
  if (values instanceof Float64Array) return values;
  if (values instanceof BigInt64Array) return fromInt64(values);
  if (values instanceof BigUint64Array) return Array.from(values);
  if (values instanceof Float32Array && exact) return Float64Array.from(values, shortestFloat);
  if (!Array.isArray(values)) return new Float64Array(values);
  // Bytes with no type of their own are text from an old writer, or else a binary key.
  if (!(values[0] instanceof Uint8Array)) return values;
  return values.map((bytes) => Buffer.from(bytes).toString(isUtf8(bytes) ? 'utf8' : 'hex'));
}
