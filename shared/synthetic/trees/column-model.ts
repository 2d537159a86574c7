import type { Random } from '../../numeric/random.ts';
import { rowsWhere } from '../../numeric/row-lists.ts';
import { countInto } from '../../numeric/vectors.ts';
import { ascendingRows } from '../ordering.ts';
import { permutation, takeRows } from '../sampling.ts';
import { binsOf, type CodedColumn } from './coded-column.ts';
import type { Smoothing } from './smoothing.ts';
import { type Binned, growTree, leavesOf, type TreeNode } from './tree.ts';
import { type Trend, trendValues } from './trends.ts';

/** The columns drawn so far, for the source's rows or for new ones. */
export interface Earlier {
  readonly places: Int32Array[];
  readonly predictors: Binned[];
}

/** A value that this share of a leaf has, such as no events or a full year, is passed on as it is. */
const COMMON_SHARE = 0.05;
/** A trend is a predictor too, in bins of an eighth of a standard deviation. */
const [TREND_BINS, TREND_BINS_PER_UNIT] = [48, 8];

/** A row whose value is in surplus tries this many other parents in its leaf, and as many in ever further leaves. */
const CORRECTIONS = 8;
/** Another leaf's value may not suit a row, so those are tried only while a share is out by more than this. */
const MOST_DRIFT = 0.005;

/** Source rows that are alike in the earlier columns. */
class Leaf {
  /** The places that are passed on as they are. */
  readonly common = new Set<number>();
  /** The line of the other rows' scores on their trend, and the deviation about it. */
  intercept = 0;
  slope = 0;
  deviation = 0;
  #rows: Int32Array;
  #undealt = 0;

  constructor(rows: Int32Array) {
    this.#rows = rows;
  }

  /** Every row takes its turn as a parent before any takes another, which keeps shares far closer than chance would. */
  deal(random: Random): number {
    if (this.#undealt === 0) {
      this.#undealt = this.#rows.length;
      this.#rows = takeRows(this.#rows, 1, permutation(this.#undealt, random));
    }
    return this.#rows[--this.#undealt];
  }

  pick(random: Random): number {
    return this.#rows[random.below(this.#rows.length)];
  }

  describe(
    { distinct, places, counts, holders, scores: [scores] }: CodedColumn,
    trend: Float32Array,
    least: number,
  ): void {
    const run = Math.max(2 * least, Math.ceil(COMMON_SHARE * this.#rows.length));
    const candidates = rowsWhere(this.#rows.length, (i) => counts[places[this.#rows[i]]] >= run);
    const sorted = candidates.map((i) => places[this.#rows[i]]).sort();
    this.common.add(distinct.length);
    for (let i = 0; i + run <= sorted.length; i++) {
      if (sorted[i] === sorted[i + run - 1] && holders[sorted[i]] >= least) this.common.add(sorted[i]);
    }
    let [count, x, y, xx, xy, yy] = [0, 0, 0, 0, 0, 0];
    for (const row of this.#rows) {
      if (this.common.has(places[row])) continue;
      count++;
      x += trend[row];
      y += scores[places[row]];
      xx += trend[row] ** 2;
      xy += trend[row] * scores[places[row]];
      yy += scores[places[row]] ** 2;
    }
    [xx, xy, yy] = [xx - (x * x) / count, xy - (x * y) / count, yy - (y * y) / count];
    this.slope = count > least && xx > 1e-6 ? Math.min(Math.max(xy / xx, 0), 2) : 0;
    this.intercept = (y - this.slope * x) / count;
    this.deviation = Math.sqrt(Math.max(0, yy - 2 * this.slope * xy + this.slope ** 2 * xx) / count);
  }
}

function withTrend({ predictors }: Earlier, trend: Float32Array): Binned[] {
  const bins = new Uint8Array(trend.length);
  for (let row = 0; row < trend.length; row++) {
    bins[row] = Math.min(Math.max(TREND_BINS / 2 + trend[row] * TREND_BINS_PER_UNIT, 0), TREND_BINS - 1);
  }
  return [...predictors, { size: TREND_BINS, isOrdered: true, bins }];
}

/** Gives `rows` their own places back in the order of their `keys`, so that the column's distribution is unchanged. */
function reorder(places: Int32Array, rows: Int32Array, keys: Float64Array): void {
  const own = takeRows(places, 1, rows);
  const [givers, takers] = [ascendingRows(own), ascendingRows(keys)];
  for (let rank = 0; rank < rows.length; rank++) places[rows[takers[rank]]] = own[givers[rank]];
}

/** One column's distribution, given the earlier ones. */
export class ColumnModel {
  readonly #column: CodedColumn;
  readonly #trend: Trend;
  readonly #sourceTrend: Float32Array;
  readonly #sourceBins: Uint8Array;
  readonly #binShares: Float64Array;
  readonly #root: TreeNode;
  readonly #leaves: readonly Leaf[];
  /** 0 for a code, which is never moved. */
  readonly #noise: number;

  constructor(column: CodedColumn, isCode: boolean, trend: Trend, earlier: Earlier, smoothing: Smoothing) {
    const { places, classes } = column;
    [this.#column, this.#trend, this.#noise] = [column, trend, isCode ? 0 : smoothing.noise];
    this.#sourceTrend = trendValues(trend, earlier.places, places.length);
    this.#sourceBins = binsOf(column.bins, places);
    this.#binShares = countInto(new Float64Array(column.bins.size), this.#sourceBins).map(
      (rows) => rows / places.length,
    );
    const predictors = trend.length > 0 ? withTrend(earlier, this.#sourceTrend) : earlier.predictors;
    const { root, leaves } = growTree(predictors, { ...classes, bins: binsOf(classes, places) }, smoothing);
    [this.#root, this.#leaves] = [root, leaves.map((rows) => new Leaf(rows))];
    if (!isCode) for (const leaf of this.#leaves) leaf.describe(column, this.#sourceTrend, smoothing.leastGroup);
  }

  get leafCount(): number {
    return this.#leaves.length;
  }

  /**
   * Each new row takes a parent from its leaf. Unless the parent's value is common there, its score is carried along
   * the trend to the new row and partly replaced by noise, and the rows then exchange values to match those scores.
   */
  draw(earlier: Earlier, rows: number, random: Random): { places: Int32Array; leaves: Int32Array } {
    const [column, noise] = [this.#column, this.#noise];
    const trend = trendValues(this.#trend, earlier.places, rows);
    const bins = withTrend(earlier, trend).map((predictor) => predictor.bins);
    const leaves = leavesOf(this.#root, bins, rows);
    const [places, moved, keys] = [new Int32Array(rows), new Int32Array(rows), new Float64Array(rows)];
    const parents = this.#parentsFor(leaves, random);
    const kept = Math.sqrt(1 - noise ** 2);
    let count = 0;
    for (let row = 0; row < rows; row++) {
      const leaf = this.#leaves[leaves[row]];
      const parent = parents[row];
      places[row] = column.places[parent];
      if (noise === 0 || leaf.common.has(places[row])) continue;
      const residual = column.scores[0][places[row]] - leaf.intercept - leaf.slope * this.#sourceTrend[parent];
      keys[count] =
        leaf.intercept + leaf.slope * trend[row] + kept * residual + noise * leaf.deviation * random.normal();
      moved[count++] = row;
    }
    reorder(places, moved.subarray(0, count), keys.subarray(0, count));
    return { places, leaves };
  }

  /**
   * Where the earlier columns send too many rows to some leaves, this column's shares would shift. So rows with a
   * value that is in surplus try other parents, for one that is short.
   */
  #parentsFor(leaves: Int32Array, random: Random): Int32Array {
    const parents = leaves.map((leaf) => this.#leaves[leaf].deal(random));
    const bins = this.#sourceBins;
    const surplus = this.#binShares.map((share) => -share * parents.length);
    for (let row = 0; row < parents.length; row++) surplus[bins[parents[row]]]++;
    for (let round = -CORRECTIONS; round < CORRECTIONS; round++) {
      const reach = round < 0 ? 0 : 2 ** round;
      const allowed = round < 0 ? 1 : Math.max(MOST_DRIFT * parents.length, Math.sqrt(parents.length));
      if (surplus.every((rows) => Math.abs(rows) < allowed)) break;
      for (let row = 0; row < parents.length; row++) {
        if (surplus[bins[parents[row]]] < 1) continue;
        // Leaves with near numbers are near in the tree.
        const [from, to] = [Math.max(0, leaves[row] - reach), Math.min(this.#leaves.length, leaves[row] + reach + 1)];
        const other = this.#leaves[from + random.below(to - from)].pick(random);
        const [over, short] = [surplus[bins[parents[row]]], -surplus[bins[other]]];
        if (short < 1 || Math.max(over, short) < allowed) continue;
        surplus[bins[parents[row]]]--;
        surplus[bins[other]]++;
        parents[row] = other;
      }
    }
    return parents;
  }
}
