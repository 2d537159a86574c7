import { discard } from '../numeric/discarding.ts';
import { borrowing, bytesOf, into } from '../numeric/lending.ts';
import { type Narrowed, narrowed, widened } from '../numeric/narrowing.ts';
import { WASM } from '../numeric/records.generated.ts';
import { allRows } from '../numeric/row-lists.ts';
import { joinArrays, sum } from '../numeric/vectors.ts';

// A block's usable trips are stored as fixed records, grouped by ranges of drivers, so that the trips of some drivers
// are one read from each block.

/** Some trips, column by column. */
export interface TripColumns {
  /** Negative for a trip that is left out. */
  readonly drivers: Int32Array;
  /** Counted from the first day of the previous window. */
  readonly days: Uint16Array;
  /** The distance is the first. */
  readonly values: readonly Float64Array[];
  /** Those of `values` that are known in narrow form already. */
  readonly packed?: readonly (Narrowed | undefined)[];
  /** Two words a trip: the hash of its id, or zeros where it has none. */
  readonly keys?: Uint32Array;
}

export const discardTrips = ({ drivers, values, keys }: TripColumns): void => discard(drivers, keys, ...values);

export interface SortedTrips extends TripColumns {
  /** Each trip's place in its block as that was read. */
  readonly rows: Int32Array;
}

/** How one block's records are laid out. Plain JSON. */
export interface RecordLayout {
  /** The bytes of each field: the driver, the row, the day, each value, and any key. */
  readonly widths: readonly number[];
  /** One for each value. */
  readonly scales: readonly number[];
  /** Where each range starts, counted in records, and then their number. */
  readonly offsets: readonly number[];
}

const FIRST_VALUE = 3;
const BY_WIDTH = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: Float64Array };

/** How many ranges the drivers are cut into, at most. */
const RANGES = 256;

/** A driver's range is their number shifted right by this. */
export const rangeShift = (drivers: number): number => Math.max(Math.ceil(Math.log2(drivers / RANGES)), 0);

export function sortByDriver(
  { drivers, days, values, packed, keys }: TripColumns,
  shift: number,
): { bytes: Uint8Array; layout: RecordLayout } {
  const { orderByRange, toRecords } = borrowing(WASM);
  const rows = drivers.length;
  const [order, offsets] = [rows, RANGES + 1].map((length) => new Int32Array(length));
  orderByRange(drivers, rows, shift, RANGES, into(order), into(offsets));

  const narrow = values.map((own, k) => packed?.[k] ?? narrowed(own));
  const fields = [drivers, allRows(rows), days, ...narrow.map(({ array }) => array), ...(keys ? [keys] : [])];
  const widths = fields.map((field) => field.BYTES_PER_ELEMENT * (field === keys ? 2 : 1));
  const count = offsets[RANGES];
  const bytes = new Uint8Array(count * sum(widths));
  const columns = joinArrays(Uint8Array, fields.map(bytesOf));
  toRecords(columns, rows, Uint8Array.from(widths), widths.length, order, count, into(bytes));
  discard(columns);
  return { bytes, layout: { widths, scales: narrow.map(({ scale }) => scale), offsets: [...offsets] } };
}

/** Where the records of some ranges lie among a block's bytes. */
export const bytesOfRanges = ({ widths, offsets }: RecordLayout, from: number, to: number): [number, number] => [
  offsets[from] * sum(widths),
  offsets[to] * sum(widths),
];

export function tripsIn(records: Uint8Array, { widths, scales }: RecordLayout): SortedTrips {
  const count = records.length / sum(widths);
  function filled<Column extends ArrayBufferView>(field: number, column: Column): Column {
    borrowing(WASM).fieldOf(records, count, sum(widths), sum(widths.slice(0, field)), widths[field], into(column));
    return column;
  }
  const keyField = FIRST_VALUE + scales.length;
  return {
    drivers: filled(0, new Int32Array(count)),
    rows: filled(1, new Int32Array(count)),
    days: filled(2, new Uint16Array(count)),
    values: scales.map((scale, k) => {
      const type = BY_WIDTH[widths[FIRST_VALUE + k] as keyof typeof BY_WIDTH];
      return widened({ array: filled(FIRST_VALUE + k, new type(count)), scale });
    }),
    keys: keyField < widths.length ? filled(keyField, new Uint32Array(2 * count)) : undefined,
  };
}

/** Why a trip does not count. One that does has the mark 0. */
export const MARK = { otherDriver: 1, absurd: 2, repeated: 3 } as const;

/** Marks the trips of drivers outside `first` up to `end`, and those that are longer than `longest`. */
export function markTrips(
  { drivers, values }: TripColumns,
  { first, end, longest }: Record<'first' | 'end' | 'longest', number>,
): Uint8Array {
  const marks = new Uint8Array(drivers.length);
  const distances = values[0];
  for (let i = 0; i < marks.length; i++) {
    if (drivers[i] < first || drivers[i] >= end) marks[i] = MARK.otherDriver;
    else if (distances[i] > longest) marks[i] = MARK.absurd;
  }
  return marks;
}
