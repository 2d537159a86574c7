// A block's usable trips are stored as fixed records, grouped by ranges of drivers, so that the trips of some drivers
// are one read from each block.

/** A record starts with these 32-bit words, and goes on with a 64-bit float for each of the trip's values. */
export const WORD = { driver: 0, day: 1, row: 2, keyHigh: 4, keyLow: 5 } as const;

/** Why a record does not count. One that does has the mark 0. */
export const MARK = { otherDriver: 1, absurd: 2, repeated: 3 } as const;

/** Where a record's values lie, counted in floats. The distance is the first. */
export interface RecordLayout {
  readonly firstValue: number;
  readonly size: number;
}

export function recordLayout(values: number, hasKey: boolean): RecordLayout {
  const firstValue = hasKey ? 3 : 2;
  return { firstValue, size: firstValue + values };
}

/** Some records, seen both ways. */
export class TripRecords {
  readonly layout: RecordLayout;
  readonly count: number;
  readonly floats: Float64Array;
  readonly words: Int32Array;

  constructor(bytes: Uint8Array, layout: RecordLayout) {
    const { buffer, byteOffset, length } = bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
    this.layout = layout;
    this.count = length / (8 * layout.size);
    this.floats = new Float64Array(buffer, byteOffset, length / 8);
    this.words = new Int32Array(buffer, byteOffset, length / 4);
  }

  word(record: number, word: number): number {
    return this.words[2 * this.layout.size * record + word];
  }

  distance(record: number): number {
    return this.floats[this.layout.size * record + this.layout.firstValue];
  }
}

/** Marks the records of drivers outside `first` up to `end`, and those that are longer than `longest`. */
export function markRecords(
  records: TripRecords,
  { first, end, longest }: Record<'first' | 'end' | 'longest', number>,
): Uint8Array {
  const marks = new Uint8Array(records.count);
  for (let i = 0; i < marks.length; i++) {
    const driver = records.word(i, WORD.driver);
    if (driver < first || driver >= end) marks[i] = MARK.otherDriver;
    else if (records.distance(i) > longest) marks[i] = MARK.absurd;
  }
  return marks;
}

/** A block of trips, column by column. */
export interface TripColumns {
  /** Negative for a trip that is left out. */
  readonly drivers: Int32Array;
  /** Counted from the first day of the previous window. */
  readonly days: Int32Array;
  readonly values: readonly Float64Array[];
  /** Two words a trip: the hash of its id, or zeros where it has none. */
  readonly keys?: Uint32Array;
}

export interface SortedTrips {
  readonly bytes: Uint8Array;
  /** Where each range starts, counted in records, and then their number. */
  readonly offsets: Int32Array;
}

/** How many ranges the drivers are cut into, at most. */
export const RANGES = 256;

/** A driver's range is their number shifted right by this. */
export const rangeShift = (drivers: number): number => Math.max(Math.ceil(Math.log2(drivers / RANGES)), 0);

export function sortByDriver({ drivers, days, values, keys }: TripColumns, shift: number): SortedTrips {
  const layout = recordLayout(values.length, keys !== undefined);
  const { size, firstValue } = layout;
  const offsets = new Int32Array(RANGES + 1);
  for (let row = 0; row < drivers.length; row++) if (drivers[row] >= 0) offsets[(drivers[row] >> shift) + 1]++;
  for (let range = 0; range < RANGES; range++) offsets[range + 1] += offsets[range];

  const bytes = new Uint8Array(8 * size * offsets[RANGES]);
  const { floats, words } = new TripRecords(bytes, layout);
  const next = offsets.slice();
  for (let row = 0; row < drivers.length; row++) {
    if (drivers[row] < 0) continue;
    const at = size * next[drivers[row] >> shift]++;
    words[2 * at + WORD.driver] = drivers[row];
    words[2 * at + WORD.day] = days[row];
    words[2 * at + WORD.row] = row;
    if (keys) {
      words[2 * at + WORD.keyHigh] = keys[2 * row];
      words[2 * at + WORD.keyLow] = keys[2 * row + 1];
    }
    for (let k = 0; k < values.length; k++) floats[at + firstValue + k] = values[k][row];
  }
  return { bytes, offsets };
}
