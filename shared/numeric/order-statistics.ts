import { unitHash } from './hash.ts';

/** Under this, sorting a run is quicker than splitting it. */
const SHORT_RUN = 128;

/** Moves the values under `pivot` to the front of a run, with no branch to mispredict. Returns where they end. */
function moveUnder(values: Float64Array, start: number, end: number, pivot: number, orEqual: number): number {
  let split = start;
  for (let i = start; i < end; i++) {
    const value = values[i];
    values[i] = values[split];
    values[split] = value;
    split += +(value < pivot) | (+(value === pivot) & orEqual);
  }
  return split;
}

/** Reorders its values, only as far as the ranks asked for need. */
export class Selection {
  private readonly values: Float64Array;
  /** Where each run starts, and the end. No value in a run is larger than one in the next. */
  private readonly cuts: number[];
  private readonly sortedRuns = new Set<number>();

  constructor(values: Float64Array) {
    this.values = values;
    this.cuts = [0, values.length];
  }

  /** Ranks count from 0. */
  at(rank: number): number {
    const { values, cuts, sortedRuns } = this;
    for (;;) {
      const next = countUpTo(cuts, rank);
      const start = cuts[next - 1];
      const end = cuts[next];
      if (sortedRuns.has(start)) return values[rank];
      if (!(end - start > SHORT_RUN)) {
        values.subarray(start, end).sort();
        sortedRuns.add(start);
        continue;
      }
      const pivot = this.pivotFor(start, end);
      let split = moveUnder(values, start, end, pivot, 0);
      // Nothing is under the pivot, so its equals make a run that needs no sorting.
      if (split === start) {
        split = moveUnder(values, start, end, pivot, 1);
        sortedRuns.add(start);
      }
      if (split > start && split < end) cuts.splice(next, 0, split);
    }
  }

  /** The median of five, drawn so that no common order of the values defeats it. */
  private pivotFor(start: number, end: number): number {
    const draw = (_: number, k: number): number => this.values[start + Math.floor(unitHash(end + k) * (end - start))];
    return new Float64Array(5).map(draw).sort()[2];
  }
}

/** Reorders `values`. */
export function median(values: Float64Array): number {
  const selection = new Selection(values);
  return (selection.at((values.length - 1) >> 1) + selection.at(values.length >> 1)) / 2;
}

function interpolated(valueAt: (rank: number) => number, position: number): number {
  const below = valueAt(Math.floor(position));
  return below + (position % 1) * (valueAt(Math.ceil(position)) - below);
}

/** Interpolates between the order statistics, as R's `quantile` does by default. */
export function quantileOfSorted(sorted: ArrayLike<number>, level: number): number {
  return interpolated((rank) => sorted[rank], level * (sorted.length - 1));
}

/** Values in ascending order, each standing as often as its weight says. */
export class Ranked {
  readonly total: number;
  private readonly count: number;
  private readonly valueAt: (rank: number) => number;
  private readonly reached?: Float64Array;

  /** Reorders `values`, which spares a copy. */
  static inPlace(values: Float64Array, weights?: Float64Array): Ranked {
    return new Ranked(values, weights, true);
  }

  constructor(values: Float64Array, weights?: Float64Array, mayReorder = false) {
    const last = values.length - 1;
    this.count = values.length;
    if (!weights) {
      const selection = new Selection(mayReorder ? values : values.slice());
      this.valueAt = (rank) => selection.at(Math.min(rank, last));
      this.total = values.length;
      return;
    }
    const sorted = values.slice().sort();
    this.valueAt = (rank) => sorted[Math.min(rank, last)];
    this.reached = weightsUpTo(sorted, values, weights);
    this.total = this.reached[last] ?? 0;
  }

  /** The mean over one unit of weight from `position` on, which for whole weights interpolates between neighbours. */
  at(position: number, unit = 1): number {
    const { valueAt, reached } = this;
    if (!reached) return interpolated(valueAt, position);
    const first = countUpTo(reached, position);
    let value = valueAt(first);
    for (let k = first; k + 1 < this.count && reached[k] < position + unit; k++)
      value += ((valueAt(k + 1) - valueAt(k)) * (position + unit - reached[k])) / unit;
    return value;
  }

  /** A value that minimises the pinball loss at a level: the middle one, where there are several. */
  minimiser(level: number): number {
    const valueAt = (position: number): number =>
      this.valueAt(this.reached ? countUpTo(this.reached, position) : Math.floor(position));
    return (valueAt(level * this.total * (1 - 1e-12)) + valueAt(level * this.total * (1 + 1e-12))) / 2;
  }

  /** R's default quantile of the repeated values. Weights that average under 1 are taken as shares, not copies. */
  quantile(level: number): number {
    const unit = Math.min(1, this.total / this.count);
    return this.at(level * (this.total - unit), unit);
  }
}

/** For each of the sorted values, the weight up to it. Of equal values, the last carries the weight of them all. */
function weightsUpTo(sorted: Float64Array, values: Float64Array, weights: Float64Array): Float64Array {
  const reached = new Float64Array(sorted.length);
  for (let i = 0; i < values.length; i++) reached[countUpTo(sorted, values[i]) - 1] += weights[i];
  for (let k = 1; k < reached.length; k++) reached[k] += reached[k - 1];
  return reached;
}

/** How many of the ascending values are at most `limit`. */
export function countUpTo(ascending: ArrayLike<number>, limit: number): number {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
