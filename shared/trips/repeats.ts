import { mix } from '../numeric/hash.ts';
import { sum } from '../numeric/vectors.ts';
import { MARK, type RecordLayout, type TripRecords, WORD } from './sorted-trips.ts';

/**
 * Marks all but one of the unmarked records that share a driver and a trip id. The one that counts has the greatest distance,
 * then the greatest other values, then the latest day: a choice that does not depend on their order.
 */
export function markRepeats(batches: readonly TripRecords[], layout: RecordLayout, marks: readonly Uint8Array[]): void {
  const { size } = layout;
  const capacity = 2 ** Math.ceil(Math.log2(1.5 * sum(batches.map(({ count }) => count)) + 2));
  // For each slot: the batch, counted from 1, and the record that counts so far.
  const slots = new Int32Array(2 * capacity);
  for (const [b, batch] of batches.entries()) {
    const { words, count } = batch;
    for (let i = 0; i < count; i++) {
      const at = 2 * size * i;
      if (marks[b][i] !== 0 || (words[at + WORD.keyHigh] === 0 && words[at + WORD.keyLow] === 0)) continue;
      let slot = (words[at + WORD.keyLow] ^ mix(words[at + WORD.driver])) & (capacity - 1);
      while (
        slots[2 * slot] > 0 &&
        !isSameTrip(words, at, batches[slots[2 * slot] - 1].words, 2 * size * slots[2 * slot + 1])
      )
        slot = (slot + 1) & (capacity - 1);
      if (slots[2 * slot] > 0) {
        const [heldBatch, held] = [slots[2 * slot] - 1, slots[2 * slot + 1]];
        if (compare(batch, i, batches[heldBatch], held, layout) <= 0) {
          marks[b][i] = MARK.repeated;
          continue;
        }
        marks[heldBatch][held] = MARK.repeated;
      }
      slots[2 * slot] = b + 1;
      slots[2 * slot + 1] = i;
    }
  }
}

const isSameTrip = (a: Int32Array, atA: number, b: Int32Array, atB: number): boolean =>
  a[atA + WORD.keyLow] === b[atB + WORD.keyLow] &&
  a[atA + WORD.keyHigh] === b[atB + WORD.keyHigh] &&
  a[atA + WORD.driver] === b[atB + WORD.driver];

function compare(a: TripRecords, i: number, b: TripRecords, j: number, { size, firstValue }: RecordLayout): number {
  for (let k = firstValue; k < size; k++) {
    const gap = a.floats[size * i + k] - b.floats[size * j + k];
    if (gap) return gap;
  }
  return a.words[2 * size * i + WORD.day] - b.words[2 * size * j + WORD.day];
}
