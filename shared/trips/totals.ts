import { type TripRecords, WORD } from './sorted-trips.ts';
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

/** The totals of some consecutive drivers. */
export class Totals {
  private readonly summaries: readonly Summary[];
  private readonly first: number;
  private readonly drivers: number;
  /** For each driver and part: two numbers for each value. */
  private readonly cells: Float64Array;
  readonly tripsByPart = new Float64Array(PARTS);

  /** There is a summary for each of a trip's values, the distance first. */
  constructor(summaries: readonly Summary[], first: number, drivers: number) {
    this.summaries = summaries;
    this.first = first;
    this.drivers = drivers;
    this.cells = new Float64Array(drivers * PARTS * 2 * summaries.length);
  }

  /** Adds the records that have no mark. Those of other drivers must have one. */
  add({ count, words, floats, layout }: TripRecords, marks: Uint8Array, partOfDay: Uint8Array): void {
    const { cells, summaries, first, tripsByPart } = this;
    const width = summaries.length;
    // Comparing names in the loop would take as long as the adding.
    const [isLatest, isMean] = ['latest', 'mean'].map((name) =>
      Uint8Array.from(summaries, (summary) => Number(summary === name)),
    );
    for (let i = 0, at = 0; i < count; i++, at += layout.size) {
      if (marks[i] !== 0) continue;
      const driver = words[2 * at + WORD.driver] - first;
      const day = words[2 * at + WORD.day];
      const values = at + layout.firstValue;
      tripsByPart[partOfDay[day]]++;
      for (let k = 0, cell = 2 * width * (PARTS * driver + partOfDay[day]); k < width; k++, cell += 2) {
        if (isLatest[k]) {
          cells[cell] = Math.max(cells[cell], (day + 1) * CODES + floats[values + k]);
          continue;
        }
        const value = isMean[k] ? floats[values + k] * floats[values] : floats[values + k];
        const units = Math.floor(value);
        cells[cell] += units;
        cells[cell + 1] += Math.floor((value - units) * BILLION + 0.5);
      }
    }
  }

  /** One value for each driver. With no trips a sum is 0, and the others are NaN. */
  column(value: number, period: Period): Float64Array {
    const summary = this.summaries[value];
    const column = new Float64Array(this.drivers);
    for (let driver = 0; driver < column.length; driver++) {
      if (summary === 'latest') column[driver] = this.latest(driver, value, period);
      else if (summary === 'sum') column[driver] = this.sum(driver, value, period);
      // Rounded, so that a value which every trip has comes out as itself.
      else column[driver] = Number((this.sum(driver, value, period) / this.sum(driver, 0, period)).toPrecision(8));
    }
    return column;
  }

  private cellOf(driver: number, part: number, value: number): number {
    return 2 * (this.summaries.length * (PARTS * driver + part) + value);
  }

  private sum(driver: number, value: number, period: Period): number {
    let [units, billionths] = [0, 0];
    for (const part of PERIODS[period]) {
      units += this.cells[this.cellOf(driver, part, value)];
      billionths += this.cells[this.cellOf(driver, part, value) + 1];
    }
    // One division of exact integers gives 0.3 for 0.1 and 0.2.
    const whole = units * BILLION + billionths;
    return Number.isSafeInteger(whole) ? whole / BILLION : units + billionths / BILLION;
  }

  private latest(driver: number, value: number, period: Period): number {
    const greatest = Math.max(...PERIODS[period].map((part) => this.cells[this.cellOf(driver, part, value)]));
    return greatest === 0 ? Number.NaN : greatest % CODES;
  }
}
