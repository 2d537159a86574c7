import { countUpTo } from '../numeric/order-statistics.ts';
import { rowsWhere } from '../numeric/row-lists.ts';
import { sum } from '../numeric/vectors.ts';
import type { ColumnValues } from './column-values.ts';
import { type Grid, gridOf } from './grid.ts';

/** A value that is no commoner than its neighbours must have this many times the least group to be passed on. */
const CROWD = 6;
/** How many values on either side count as neighbours. */
const REACH = 3;

/** Rare values in ascending order, each at a position that counts the rows before it. */
interface Knots {
  readonly positions: number[];
  readonly values: number[];
}

/**
 * Whether a value is passed on as it is: at least `least` people have it, and it stands out from the points of the
 * grid around it. Copying the chance ups and downs of small counts would show whose values were counted.
 */
function standsOut({ distinct, holders }: ColumnValues, place: number, step: number, least: number): boolean {
  if (holders[place] < least || holders[place] >= CROWD * least) return holders[place] >= least;
  const [from, to] = [Math.max(0, place - REACH), Math.min(distinct.length - 1, place + REACH)];
  const around = sum(holders.subarray(from, to + 1).map((count) => Math.min(count, holders[place]))) - holders[place];
  return holders[place] >= least + 3 * ((around * step) / (distinct[to] - distinct[from]) || 0);
}

/** The means of groups of people: about the root of their number, and towards the ends as few as `least`. */
function knotsOf({ distinct, counts, holders }: ColumnValues, rare: Int32Array, least: number): Knots {
  const people = rare.reduce((total, place) => total + holders[place], 0);
  const knots: Knots = { positions: [], values: [] };
  let [passed, position] = [0, 0];
  let group = { people: 0, rows: 0, total: 0 };
  for (const place of rare) {
    group.people += holders[place];
    group.rows += counts[place];
    group.total += counts[place] * distinct[place];
    const left = people - passed - group.people;
    const wanted = Math.max(least, Math.min(1.5 * Math.sqrt(people), passed / 2, left / 2));
    if (group.people < wanted || (left > 0 && left < least)) continue;
    knots.positions.push(position + group.rows / 2);
    knots.values.push(group.total / group.rows);
    passed += group.people;
    position += group.rows;
    group = { people: 0, rows: 0, total: 0 };
  }
  return knots;
}

/** What may stand in for each of a column's values: a common one itself, and for a rare one a coarse quantile curve. */
export class ValueCurve {
  /** The column's range. */
  readonly low: number;
  readonly high: number;
  readonly #grid: Grid;
  readonly #column: ColumnValues;
  readonly #knots: Knots;
  /** For the place of a rare value, how many rows have a lower rare one. For that of a common value, -1. */
  readonly #before: Int32Array;
  readonly #common: Float64Array;

  constructor(column: ColumnValues, least: number) {
    const { distinct, counts } = column;
    [this.#column, this.#grid] = [column, gridOf(distinct)];
    [this.low, this.high] = [distinct[0], distinct[distinct.length - 1]];
    const rare = rowsWhere(distinct.length, (place) => !standsOut(column, place, this.#grid.step, least));
    this.#knots = knotsOf(column, rare, least);
    this.#before = new Int32Array(distinct.length).fill(-1);
    for (let i = 0, rows = 0; i < rare.length; rows += counts[rare[i++]]) this.#before[rare[i]] = rows;
    this.#common = distinct.filter((_, place) => this.#before[place] < 0);
  }

  /** `chance` is uniform on (0, 1). */
  valueFor(place: number, chance: number): number {
    const { distinct, counts } = this.#column;
    if (place === distinct.length) return Number.NaN;
    const own = distinct[place];
    if (this.#before[place] < 0) return own;
    if (this.#knots.values.length === 0) return this.#nearestCommon(own) ?? Number.NaN;
    let value = this.settle(this.#curveAt(this.#before[place] + chance * counts[place]));
    // The common values have their share already.
    for (let steps = 0; value === this.#nearestCommon(value) && steps < this.#common.length; steps++) {
      value = this.settle(value + Math.sign(own - value) * this.#grid.step);
    }
    return value;
  }

  /** Puts a value on the grid, written as the source writes that point where enough people have it. */
  settle(value: number): number {
    const rounded = this.#grid.round(value);
    const common = this.#nearestCommon(rounded) ?? Infinity;
    return Math.abs(common - rounded) < this.#grid.step / 2 ? common : rounded;
  }

  /** Past the outer knots it goes on straight, but at most half way to the most extreme value. */
  #curveAt(position: number): number {
    const { positions, values } = this.#knots;
    const last = values.length - 1;
    if (last === 0) return values[0];
    const k = Math.min(Math.max(countUpTo(positions, position), 1), last);
    const share = (position - positions[k - 1]) / (positions[k] - positions[k - 1]);
    const value = values[k - 1] + share * (values[k] - values[k - 1]);
    if (share >= 0 && share <= 1) return value;
    const [knot, extreme] = share < 0 ? [values[0], this.low] : [values[last], this.high];
    return knot + (value - knot) / (1 + (2 * (value - knot)) / (extreme - knot));
  }

  #nearestCommon(value: number): number | undefined {
    const common = this.#common;
    if (common.length === 0) return undefined;
    const above = Math.min(countUpTo(common, value), common.length - 1);
    return above > 0 && value - common[above - 1] < common[above] - value ? common[above - 1] : common[above];
  }
}
