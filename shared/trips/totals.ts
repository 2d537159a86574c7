import { Arena, type Floats, type Slab } from '../numeric/arena.ts';
import { spansOf } from '../numeric/matrix.ts';
import { WASM } from '../numeric/totals.generated.ts';
import { timesEach } from '../numeric/vectors.ts';
import type { TripColumns } from './sorted-trips.ts';
import { PART, PARTS } from './windows.ts';

/** How a driver's trips give one value: added up, averaged by distance, or the last day's. */
export type Summary = 'sum' | 'mean' | 'latest';

/** The stretches of time that a driver is scored on, with the parts that make up each. */
const PERIODS = {
  current: [PART.firstHalf, PART.secondHalf],
  previous: [PART.previous],
  firstHalf: [PART.firstHalf],
  secondHalf: [PART.secondHalf],
} as const;
export type Period = keyof typeof PERIODS;

/** Whole units and billionths are added apart. Both sums are of integers, and so exact in any order. */
const BILLION = 1e9;
/** A day and a category's code make one number, of which the greatest is kept. */
const CODES = 2 ** 20;
/** The kernel is handed so many trips at a time. */
const RUN = 2 ** 13;

/** The totals of some consecutive drivers. */
export class Totals {
  private readonly summaries: readonly Summary[];
  private readonly first: number;
  private readonly drivers: number;
  /** For each value: two numbers for each driver and part, and last two that take the trips which do not count. */
  private readonly cells: readonly Floats[];
  private readonly arena: Arena;
  private readonly run: { readonly places: Slab<Int32Array>; readonly values: Floats };
  readonly tripsByPart = new Float64Array(PARTS);

  /** There is a summary for each of a trip's values, the distance first. */
  constructor(summaries: readonly Summary[], first: number, drivers: number) {
    this.summaries = summaries;
    this.first = first;
    this.drivers = drivers;
    const length = 2 * (drivers * PARTS + 1);
    this.arena = new Arena(8 * length * summaries.length);
    this.cells = summaries.map(() => this.arena.floats(length));
    this.run = { places: this.arena.allocate(Int32Array, RUN), values: this.arena.floats(RUN) };
  }

  /** Adds the trips that have no mark. Those of other drivers must have one. */
  add(trips: TripColumns, marks: Uint8Array, partOfDay: Uint8Array): void {
    const places = this.placesOf(trips, marks, partOfDay);
    const { values, days } = trips;
    for (const [k, summary] of this.summaries.entries()) {
      if (summary === 'latest') keepLatest(this.cells[k].values, places, values[k], days);
      else this.addExactly(this.cells[k], places, summary === 'mean' ? timesEach(values[k], values[0]) : values[k]);
    }
  }

  /** One value for each driver. With no trips a sum is 0, and the others are NaN. */
  column(value: number, period: Period): Float64Array {
    const summary = this.summaries[value];
    if (summary === 'latest') return latestOf(this.cells[value].values, this.drivers, PERIODS[period]);
    const sums = sumsOf(this.cells[value].values, this.drivers, PERIODS[period]);
    if (summary === 'sum') return sums;
    const distances = this.column(0, period);
    // Rounded, so that a value which every trip has comes out as itself.
    return sums.map((total, driver) => Number((total / distances[driver]).toPrecision(8)));
  }

  private addExactly(cells: Floats, places: Int32Array, values: Float64Array): void {
    const { arena, run } = this;
    for (const { first, count } of spansOf(places.length, RUN)) {
      run.places.values.set(places.subarray(first, first + count));
      run.values.values.set(values.subarray(first, first + count));
      arena.kernel(WASM).addExactly(cells.pointer, run.places.pointer, run.values.pointer, count, BILLION);
    }
  }

  private placesOf({ drivers, days }: TripColumns, marks: Uint8Array, partOfDay: Uint8Array): Int32Array {
    const { first, tripsByPart } = this;
    const places = new Int32Array(drivers.length).fill(2 * PARTS * this.drivers);
    for (let i = 0; i < places.length; i++) {
      if (marks[i] !== 0) continue;
      const part = partOfDay[days[i]];
      tripsByPart[part]++;
      places[i] = 2 * (PARTS * (drivers[i] - first) + part);
    }
    return places;
  }
}

function keepLatest(cells: Float64Array, places: Int32Array, codes: Float64Array, days: Uint16Array): void {
  for (let i = 0; i < places.length; i++)
    cells[places[i]] = Math.max(cells[places[i]], (days[i] + 1) * CODES + codes[i]);
}

function sumsOf(cells: Float64Array, drivers: number, parts: readonly number[]): Float64Array {
  const sums = new Float64Array(drivers);
  for (let driver = 0; driver < drivers; driver++) {
    let units = 0;
    let billionths = 0;
    for (let k = 0; k < parts.length; k++) {
      units += cells[2 * (PARTS * driver + parts[k])];
      billionths += cells[2 * (PARTS * driver + parts[k]) + 1];
    }
    // One division of exact integers gives 0.3 for 0.1 and 0.2.
    const whole = units * BILLION + billionths;
    sums[driver] = Number.isSafeInteger(whole) ? whole / BILLION : units + billionths / BILLION;
  }
  return sums;
}

function latestOf(cells: Float64Array, drivers: number, parts: readonly number[]): Float64Array {
  return new Float64Array(drivers).map((_, driver) => {
    const greatest = Math.max(...parts.map((part) => cells[2 * (PARTS * driver + part)]));
    return greatest === 0 ? Number.NaN : greatest % CODES;
  });
}
