import { WASM } from './columns.generated.ts';
import { borrowing, into } from './lending.ts';

/** So many values stay in the processor's cache between their copy and their sweep. */
const RUN = 16_384;
/** Fewer, such as a single driver's, are not worth the copy. */
const SHORT_RUN = 64;

function inRuns(values: Float64Array, visit: (run: Float64Array, first: number) => void): void {
  for (let first = 0; first < values.length; first += RUN)
    visit(values.length > RUN ? values.subarray(first, first + RUN) : values, first);
}

/** The places of the values that are not from `low` to `high`, NaN among them. */
export function placesOutside(values: Float64Array, low: number, high: number): number[] {
  const places: number[] = [];
  inRuns(values, (run, first) => {
    const start = run.length < SHORT_RUN ? 0 : borrowing(WASM).firstOutside(run, run.length, low, high);
    listOutside(values, first + start, first + run.length, low, high, places);
  });
  return places;
}

function listOutside(values: Float64Array, first: number, end: number, low: number, high: number, out: number[]): void {
  for (let k = first; k < end; k++) if (!(values[k] >= low && values[k] <= high)) out.push(k);
}

export interface Extremes {
  readonly min: number;
  readonly max: number;
  readonly leastPositive: number;
}

/** NaN is a blank, and has no part in the extremes. The largest double stands for infinity, which JSON cannot hold. */
export function surveyOf(values: Float64Array): { extremes: Extremes; zeros: number; blanks: number } {
  const extremes = { min: Number.MAX_VALUE, max: -Number.MAX_VALUE, leastPositive: Number.MAX_VALUE };
  const whole = { extremes, zeros: 0, blanks: 0 };
  const found = new Float64Array(5);
  inRuns(values, (run) => {
    borrowing(WASM).survey(run, run.length, into(found));
    extremes.min = Math.min(extremes.min, found[0]);
    extremes.max = Math.max(extremes.max, found[1]);
    extremes.leastPositive = Math.min(extremes.leastPositive, found[2]);
    whole.zeros += found[3];
    whole.blanks += found[4];
  });
  return whole;
}

export const extremesOf = (values: Float64Array): Extremes => surveyOf(values).extremes;

/** Stirs each value into its row's hash of two words. */
export function absorbInto(hashes: Int32Array, values: Float64Array): void {
  inRuns(values, (run, first) => {
    const own = hashes.subarray(2 * first, 2 * (first + run.length));
    borrowing(WASM).absorb(run, run.length, own, into(own));
  });
}

/** Fills `out` with the list's entry at each place. An entry is 8 bytes, and the places must be in the list. */
export function lookUp(list: ArrayBufferView, places: Int32Array, out: ArrayBufferView): void {
  borrowing(WASM).take(list, places, places.length, into(out));
}

/** For each value, how many of the ascending edges it has reached. */
export function binsOf(values: Float64Array, edges: readonly number[]): Int32Array {
  const bins = new Int32Array(values.length);
  inRuns(values, (run, first) => {
    const own = bins.subarray(first, first + run.length);
    borrowing(WASM).bin(run, run.length, Float64Array.from(edges), edges.length, into(own));
  });
  return bins;
}

/** A sorted copy of values that are not NaN. Several times as fast as a typed array's own `sort`. */
export function ascending(values: Float64Array): Float64Array {
  const sorted = new Float64Array(values.length);
  borrowing(WASM).sort(values, values.length, new Int32Array(256), into(sorted));
  return sorted;
}

/** For each cut, how many values are over it. */
export function countsOver(values: Float64Array, cuts: readonly number[]): Float64Array {
  const counts = new Float64Array(cuts.length);
  borrowing(WASM).countOver(values, values.length, Float64Array.from(cuts), cuts.length, into(counts));
  return counts;
}
