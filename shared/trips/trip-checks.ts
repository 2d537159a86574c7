import { placesOutside } from '../numeric/column-sweeps.ts';
import type { RawBlock, RawCells, RawIds } from '../table/raw-block.ts';
import { type ColumnFormat, typeBlock } from '../table/schema/formats.ts';
import type { LabelFormat } from '../table/schema/label-format.ts';
import { keyMatcher } from '../table/schema/synonyms.ts';
import type { ColumnRequest, Fault, IdColumn, LabelColumn, NumberColumn } from '../table/types.ts';
import { NO_DRIVER, plainHashes, type Roster } from './roster.ts';
import type { TripColumns } from './sorted-trips.ts';
import type { Summary } from './totals.ts';
import type { Windows } from './windows.ts';

/** Past this, a sum of a few thousand trips would no longer be exact. */
const LARGEST_VALUE = 1e12;
const LEFT_OUT = -3;

/** What the columns of a table of trips are. Numbers are places among `requests`. */
export interface TripLayout {
  readonly requests: readonly ColumnRequest[];
  readonly formats: readonly ColumnFormat[];
  /** One for each of the first columns, which are the trips' values. */
  readonly summaries: readonly Summary[];
  readonly time?: number;
  /** Rows of one driver that agree on this column are one trip. */
  readonly tripId?: number;
  readonly driver: number;
  /** Absent where the rows have no times. */
  readonly windows?: Windows;
}

interface RejectedTrip extends Fault {
  readonly row: number;
  readonly column: string;
}

export interface CheckedTrips extends TripColumns {
  readonly ids: IdColumn;
  /** Ascending, each with its first fault. */
  readonly rejections: readonly RejectedTrip[];
  /** How many lie outside both windows. Nothing else is asked of those. */
  readonly outside: number;
}

/** Sorts a block's trips into those that count, those outside the windows, and those that are rejected. */
export function checkTrips(raw: RawBlock, layout: TripLayout, roster: Roster): CheckedTrips {
  const { requests, formats, summaries, time, tripId, windows } = layout;
  const { rows, columns, malformed } = typeBlock(raw, formats);
  const ids = columns[layout.driver] as IdColumn;
  const drivers = roster.driversOf(ids);
  const rejections: RejectedTrip[] = [];
  function reject(row: number, place: number | undefined, fault: Fault): void {
    if (drivers[row] !== LEFT_OUT)
      rejections.push({ row, column: place === undefined ? '' : requests[place].name, ...fault });
    drivers[row] = LEFT_OUT;
  }

  for (const [row, fault] of malformed) reject(row, undefined, fault);
  const days = new Uint16Array(rows);
  let outside = 0;
  if (time !== undefined) {
    const times = columns[time] as NumberColumn;
    for (const row of placesOutside(times.values, -Infinity, Infinity)) reject(row, time, times.faultAt(row));
    if (windows) outside = placeInWindows(times.values, windows, drivers, days);
  }
  for (const row of rowsWithoutDriver(drivers))
    reject(row, layout.driver, {
      value: ids.textAt(row),
      reason: drivers[row] === NO_DRIVER ? 'no driver' : 'no such driver',
    });

  const values = summaries.map((summary, place) => {
    if (summary === 'latest') return codesOf(columns[place] as LabelColumn, formats[place] as LabelFormat);
    const column = columns[place] as NumberColumn;
    for (const row of placesOutside(column.values, summary === 'sum' ? 0 : -LARGEST_VALUE, LARGEST_VALUE))
      reject(row, place, faultOf(column, row, place));
    return column.values;
  });
  const packed = values.map((own, place) => {
    const cells = raw.columns[place] as RawCells;
    return own === cells.values ? cells.packed : undefined;
  });
  const keys = tripId === undefined ? undefined : plainHashes(raw.columns[tripId] as RawIds);
  return { drivers, days, values, packed, keys, ids, outside, rejections: rejections.sort((a, b) => a.row - b.row) };
}

/** Fills in `days`, and returns how many trips it left out. */
function placeInWindows(
  times: Float64Array,
  { current, previous }: Windows,
  drivers: Int32Array,
  days: Uint16Array,
): number {
  const first = previous[0];
  const last = current[1];
  let outside = 0;
  for (let row = 0; row < times.length; row++) {
    if (times[row] >= first && times[row] <= last) days[row] = times[row] - first;
    else if (drivers[row] !== LEFT_OUT) {
      drivers[row] = LEFT_OUT;
      outside++;
    }
  }
  return outside;
}

function rowsWithoutDriver(drivers: Int32Array): number[] {
  const rows: number[] = [];
  for (let row = 0; row < drivers.length; row++) if (drivers[row] < 0 && drivers[row] !== LEFT_OUT) rows.push(row);
  return rows;
}

function faultOf(column: NumberColumn, row: number, place: number): Fault {
  const value = column.values[row];
  if (Number.isNaN(value)) return column.faultAt(row);
  return {
    value: String(value),
    reason: value < 0 ? 'a negative value' : `an absurd ${place === 0 ? 'distance' : 'value'}`,
  };
}

/** Each trip's category as its place in the whole input's list of them, or -Infinity where it has none. */
function codesOf({ codes, keys }: LabelColumn, { spellings, known }: LabelFormat): Float64Array {
  const matched = keyMatcher(known);
  const placeOf = new Map(spellings.map(([key], place) => [matched(key), place]));
  const places = keys.map((key) => placeOf.get(key) ?? -Infinity);
  const values = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++) values[row] = codes[row] < 0 ? -Infinity : places[codes[row]];
  return values;
}
