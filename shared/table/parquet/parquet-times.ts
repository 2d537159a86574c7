import type { DecodedArray, RowGroup, SchemaElement } from 'hyparquet';
import { DayReader } from '../times/day-reader.ts';
import { DAY_MS, type DaySpan, dayOfIso } from '../times/days.ts';
import { divided } from './parquet-integers.ts';

const UNIT_MS = { MILLIS: 1, MICROS: 1e-3, NANOS: 1e-6 };

/** The milliseconds in one unit of a column of dates or timestamps. Nothing for any other column. */
function unitOf({ logical_type: logical, converted_type: converted }: SchemaElement): number | undefined {
  if (logical?.type === 'TIMESTAMP') return UNIT_MS[logical.unit];
  if (logical?.type === 'DATE' || converted === 'DATE') return DAY_MS;
  return converted?.startsWith('TIMESTAMP') ? UNIT_MS[converted.endsWith('MILLIS') ? 'MILLIS' : 'MICROS'] : undefined;
}

/** Dates, and timestamps without a zone, show a local clock. Other timestamps are instants. */
export const isWallClock = (element: SchemaElement): boolean =>
  element.logical_type?.type === 'TIMESTAMP' ? !element.logical_type.isAdjustedToUTC : unitOf(element) === DAY_MS;

/** A page of dates or timestamps as whole milliseconds since 1970. Nothing for any other page. */
export function millisecondsOf(data: DecodedArray, element: SchemaElement): Float64Array | undefined {
  // An INT96 holds a Julian day above the nanoseconds of that day.
  if (element.type === 'INT96') {
    const ofInt96 = (value: bigint): number =>
      (Number(value >> 64n) - 2_440_588) * DAY_MS + Number(BigInt.asUintN(64, value) / 1_000_000n);
    return Float64Array.from(data as bigint[], ofInt96);
  }
  const unit = unitOf(element);
  if (unit === undefined) return undefined;
  const times = divided(data, 1);
  // The nudge undoes rounding that would put midnight itself on the day before.
  for (let i = 0; i < times.length; i++) times[i] = Math.floor(times[i] * unit + 5e-4);
  return times;
}

/** The days that a row group's statistics say its times lie in, give or take a time zone. */
export function daysOfGroup(group: RowGroup, element: SchemaElement): DaySpan | undefined {
  const { statistics } =
    group.columns.find((each) => each.meta_data?.path_in_schema[0] === element.name)?.meta_data ?? {};
  if (element.type === 'INT96') return undefined;
  const [first, last] = [statistics?.min_value, statistics?.max_value].map((value) => {
    if (value instanceof Date) return Math.floor(value.getTime() / DAY_MS);
    // Only ISO text sorts as its times do.
    if (typeof value === 'string') return /^\d{4}-\d\d-\d\d/.test(value) ? dayOfIso(value.slice(0, 10)) : Number.NaN;
    return new DayReader({}).ofNumber(Number(value) * (unitOf(element) ?? 1));
  });
  // Numbers sort as their times do only in one unit, and no two units are within a factor of 5.
  const isOneUnit = !(Number(statistics?.max_value) > 5 * Number(statistics?.min_value));
  return first <= last && isOneUnit ? [first, last] : undefined;
}
