import { mix } from '../numeric/hash.ts';
import { sum } from '../numeric/vectors.ts';
import { MARK, type TripRecords, WORD } from './sorted-trips.ts';

interface MarkedRecords {
  readonly records: TripRecords;
  readonly marks: Uint8Array;
}

/**
 * Marks all but one of the unmarked records that share a driver and a trip id. The one that counts has the greatest
 * distance, then the greatest other values, then the latest day: a choice that does not depend on their order.
 */
export function markRepeats(batches: readonly MarkedRecords[]): void {
  const mask = 2 ** Math.ceil(Math.log2(1.5 * sum(batches.map(({ marks }) => marks.length)) + 2)) - 1;
  // For each slot: a word of the key, the batch counted from 1, and the record that counts so far.
  const slots = new Int32Array(3 * (mask + 1));
  for (const [b, { records, marks }] of batches.entries()) {
    const { words, layout } = records;
    for (let i = 0, at = 0; i < marks.length; i++, at += 2 * layout.size) {
      const high = words[at + WORD.keyHigh];
      const low = words[at + WORD.keyLow];
      if (marks[i] !== 0 || (high === 0 && low === 0)) continue;
      let slot = 3 * ((low ^ mix(words[at + WORD.driver])) & mask);
      while (
        slots[slot + 1] > 0 &&
        !(slots[slot] === high && isSameTrip(records, i, batches[slots[slot + 1] - 1].records, slots[slot + 2]))
      )
        slot = (slot + 3) % slots.length;
      if (slots[slot + 1] > 0) {
        const held = batches[slots[slot + 1] - 1];
        if (compare(records, i, held.records, slots[slot + 2]) <= 0) {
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
}

const isSameTrip = (a: TripRecords, i: number, b: TripRecords, j: number): boolean =>
  a.word(i, WORD.keyLow) === b.word(j, WORD.keyLow) && a.word(i, WORD.driver) === b.word(j, WORD.driver);

function compare(a: TripRecords, i: number, b: TripRecords, j: number): number {
  const { size, firstValue } = a.layout;
  for (let k = firstValue; k < size; k++) {
    const gap = a.floats[size * i + k] - b.floats[size * j + k];
    if (gap) return gap;
  }
  return a.word(i, WORD.day) - b.word(j, WORD.day);
}
