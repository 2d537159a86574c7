import { isUtf8 } from 'node:buffer';
import type { DecodedArray } from 'hyparquet';
import { convert, DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { InputError } from '../../errors.ts';
import { extremesOf } from '../../numeric/column-sweeps.ts';
import type { Cell } from '../decoded-cells.ts';
import type { ColumnRequest } from '../types.ts';
import { viewOf } from '../utf8-texts.ts';
import { type Field, isAnnotated } from './parquet-fields.ts';
import { divided } from './parquet-integers.ts';
import { millisecondsOf } from './parquet-times.ts';

/** Numbers, where NaN is missing, or cells of any kind. */
export type Values = Float64Array | Cell[];

/** A field, and what is wanted of it. */
export interface WantedField extends Field {
  readonly use: ColumnRequest['use'];
  /** The column and its file, as a message names them. */
  readonly subject: string;
}

/** Ids pass from file to file as bytes, and other text needs a string only the first time that it comes. */
export const isRawText = ({ element, use }: WantedField): boolean =>
  use !== 'time' && isAnnotated(element, 'UTF8', 'STRING');

const DAY_SECONDS = 86_400;

/** An INTERVAL is months, days and milliseconds. */
function intervalSeconds(interval: Uint8Array, subject: string): number {
  const view = viewOf(interval);
  if (view.getInt32(0, true) === 0) return view.getInt32(4, true) * DAY_SECONDS + view.getUint32(8, true) / 1000;
  throw new InputError(`${subject} has durations in months, which have no fixed length. Write them as numbers.`);
}

/** Integers too long for a double stay BigInts. */
function fromInt64(integers: BigInt64Array): Values {
  const numbers = divided(integers, 1);
  const { min, max } = extremesOf(numbers);
  return Math.max(-min, max) > Number.MAX_SAFE_INTEGER ? Array.from(integers) : numbers;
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
export function logicalValues(data: DecodedArray, field: WantedField): Values {
  const { element, use, ticksPerSecond } = field;
  if (ticksPerSecond) return divided(data, ticksPerSecond);
  if (isAnnotated(element, 'INTERVAL'))
    return Float64Array.from(data as Uint8Array[], (each) => intervalSeconds(each, field.subject));
  const times = use === 'time' && millisecondsOf(data, element);
  if (times) return times;
  const exact = use === 'id' || use === 'label';
  if (isAnnotated(element, 'DECIMAL')) {
    const scale = element.logical_type?.type === 'DECIMAL' ? element.logical_type.scale : (element.scale ?? 0);
    if (!(scale >= 0 && scale <= 400)) throw new Error(`decimal scale ${scale}`);
    const unscaled = data as ArrayLike<Unscaled>;
    if (exact) return Array.from(unscaled, (value) => decimalText(value, scale));
    return new Float64Array(data.length).map((_, i) => decimalNumber(unscaled[i], scale));
  }
  if (isRawText(field)) return data as Uint8Array[];
  const values = convert(data, { element, parsers, utf8: false } as Parameters<typeof convert>[1]);
  if (values instanceof Float64Array) return values;
  if (values instanceof BigInt64Array) return fromInt64(values);
  if (values instanceof BigUint64Array) return Array.from(values);
  if (values instanceof Float32Array && exact) return Float64Array.from(values, shortestFloat);
  if (!Array.isArray(values)) return new Float64Array(values);
  if (!(values[0] instanceof Uint8Array)) return values;
  // Binary ids are all hexadecimal, lest two meet in one spelling. Other bytes are mostly text that lost its mark.
  const areKeys = field.isBinary && use === 'id';
  return values.map((bytes) => Buffer.from(bytes).toString(areKeys || !isUtf8(bytes) ? 'hex' : 'utf8'));
}
