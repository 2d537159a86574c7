import { mix } from '../numeric/hash.ts';
import { sum } from '../numeric/vectors.ts';
import { MARK, type TripColumns } from './sorted-trips.ts';

export interface MarkedTrips {
  readonly trips: TripColumns;
  readonly marks: Uint8Array;
  /** Where each range of drivers starts, and then the number of trips. All batches have the same ranges. */
  readonly offsets: ArrayLike<number>;
}

/** Why a repeat is rejected: among trips, and among rows that should be one for each driver. */
export const REPEAT_REASONS = { trip: 'sent twice, and counted once', driver: 'the driver has another row' };

export const isRepeat = (reason: string): boolean => reason === REPEAT_REASONS.trip;

/** A word of the key, the batch counted from 1, and the trip that counts so far. */
const SLOT = 3;

/**
 * Marks all but one of the unmarked trips that share a driver and a trip id. The one that counts has the greatest
 * distance, then the greatest other values, then the latest day: a choice that does not depend on their order.
 */
export function markRepeats(batches: readonly MarkedTrips[]): void {
  let table = new Int32Array();
  // A range of drivers at a time, as its table then stays in the processor's cache.
  for (let range = 1; range < (batches[0]?.offsets.length ?? 0); range++) {
    const count = sum(batches.map(({ offsets }) => offsets[range] - offsets[range - 1]));
    const size = SLOT * 2 ** Math.ceil(Math.log2(3 * count + 1));
    if (size > table.length) table = new Int32Array(size);
    const slots = table.subarray(0, size).fill(0);
    for (let b = 0; b < batches.length; b++) enter(slots, batches, b, range);
  }
}

function enter(slots: Int32Array, batches: readonly MarkedTrips[], b: number, range: number): void {
  const { trips, marks, offsets } = batches[b];
  const { drivers, keys } = trips;
  const mask = slots.length / SLOT - 1;
  for (let i = offsets[range - 1], end = offsets[range]; keys && i < end; i++) {
    const high = keys[2 * i] | 0;
    const low = keys[2 * i + 1] | 0;
    if (marks[i] !== 0 || (high === 0 && low === 0)) continue;
    let slot = SLOT * ((low ^ mix(drivers[i])) & mask);
    while (
      slots[slot + 1] > 0 &&
      !(slots[slot] === high && isSameTrip(trips, i, batches[slots[slot + 1] - 1].trips, slots[slot + 2]))
    )
      slot = slot + SLOT === slots.length ? 0 : slot + SLOT;
    if (slots[slot + 1] > 0) {
      const held = batches[slots[slot + 1] - 1];
      if (compare(trips, i, held.trips, slots[slot + 2]) <= 0) {
        marks[i] = MARK.repeated;
        continue;
      }
      held.marks[slots[slot + 2]] = MARK.repeated;
    }
    slots[slot] = high;
    slots[slot + 1] = b + 1;
    slots[slot + 2] = i;
  }
}

const isSameTrip = (a: TripColumns, i: number, b: TripColumns, j: number): boolean =>
  a.keys?.[2 * i + 1] === b.keys?.[2 * j + 1] && a.drivers[i] === b.drivers[j];

function compare(a: TripColumns, i: number, b: TripColumns, j: number): number {
  for (let k = 0; k < a.values.length; k++) {
    const gap = a.values[k][i] - b.values[k][j];
    if (gap) return gap;
  }
  return a.days[i] - b.days[j];
}
