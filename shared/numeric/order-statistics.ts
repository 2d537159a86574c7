/** The value of the given rank, from 0. Reorders `values` so that nothing larger precedes it and nothing smaller follows. */
export function selectRank(values: Float64Array, rank: number): number {
  let [low, high] = [0, values.length - 1];
  while (low < high) {
    const [a, b, c] = [values[low], values[rank], values[(low + high) >> 1]];
    const pivot = Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
    let i = low;
    let j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const held = values[i];
      values[i++] = values[j];
      values[j--] = held;
    }
    if (j < rank) low = i;
    if (rank < i) high = j;
  }
  return values[rank];
}

/** Reorders `values`. */
export function median(values: Float64Array): number {
  const upper = selectRank(values, values.length >> 1);
  if (values.length % 2 === 1) return upper;
  let lower = -Infinity;
  for (let i = 0; i < values.length >> 1; i++) if (values[i] > lower) lower = values[i];
  return (lower + upper) / 2;
}

/** Interpolates between the order statistics, as R's `quantile` does by default. */
export function quantileOfSorted(sorted: ArrayLike<number>, level: number): number {
  const position = level * (sorted.length - 1);
  const below = Math.floor(position);
  return sorted[below] + (position - below) * (sorted[Math.ceil(position)] - sorted[below]);
}

/** Values in ascending order, each standing as often as its weight says. */
export class Ranked {
  readonly total: number;
  private readonly sorted: Float64Array;
  private readonly reached?: Float64Array;

  constructor(values: Float64Array, weights?: Float64Array) {
    if (!weights) {
      this.sorted = values.slice().sort();
      this.total = values.length;
      return;
    }
    const order = Int32Array.from(values, (_, i) => i).sort((a, b) => values[a] - values[b]);
    let total = 0;
    this.sorted = Float64Array.from(order, (i) => values[i]);
    this.reached = Float64Array.from(order, (i) => {
      total += weights[i];
      return total;
    });
    this.total = total;
  }

  /** The mean over one unit of weight from `position` on, which for whole weights interpolates between neighbours. */
  at(position: number, unit = 1): number {
    const { sorted, reached } = this;
    if (!reached) return quantileOfSorted(sorted, position / Math.max(sorted.length - 1, 1));
    const first = Math.min(countUpTo(reached, position), sorted.length - 1);
    let value = sorted[first];
    for (let k = first; k + 1 < sorted.length && reached[k] < position + unit; k++) {
      value += ((sorted[k + 1] - sorted[k]) * (position + unit - reached[k])) / unit;
    }
    return value;
  }

  /** A value that minimises the pinball loss at a level: the middle one, where there are several. */
  minimiser(level: number): number {
    const valueAt = (position: number): number =>
      this.sorted[
        Math.min(this.reached ? countUpTo(this.reached, position) : Math.floor(position), this.sorted.length - 1)
      ];
    return (valueAt(level * this.total * (1 - 1e-12)) + valueAt(level * this.total * (1 + 1e-12))) / 2;
  }

  /** R's default quantile of the repeated values. Weights that average under 1 are taken as shares, not copies. */
  quantile(level: number): number {
    const unit = Math.min(1, this.total / this.sorted.length);
    return this.at(level * (this.total - unit), unit);
  }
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
