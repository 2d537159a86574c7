import { allRows } from '../../numeric/row-lists.ts';

/** A predictor or a response: each row's bin, below `size`. */
export interface Binned {
  readonly size: number;
  readonly isOrdered: boolean;
  readonly bins: Uint8Array;
}

/** A split, or a leaf's number. */
export type TreeNode =
  | number
  | { readonly predictor: number; readonly goesLeft: Uint8Array; readonly left: TreeNode; readonly right: TreeNode };

export interface Tree {
  readonly root: TreeNode;
  /** The rows in each leaf. */
  readonly leaves: readonly Int32Array[];
}

export interface TreeLimits {
  readonly leastLeaf: number;
  /** A split's evidence must be this many times what chance could give. */
  readonly caution: number;
}

interface Split {
  /** How far the evidence exceeds what is asked of it. */
  readonly surplus: number;
  readonly leftBins: readonly number[];
}

/** Keeps the time in proportion to the rows, even if each split takes off only a sliver. */
const MOST_DEPTH = 40;

/** Chooses splits by the likelihood-ratio (G) test of the response's classes, from counts by bin and class. */
class Splitter {
  readonly #classes: number;
  readonly #limits: TreeLimits;
  /** The log of how unlikely a split must be by chance, which allows for the number of predictors tried. */
  readonly #surprise: number;
  /** n log n, for every count. */
  readonly #entropy: Float64Array;
  readonly #left: Int32Array;
  readonly #totals: Int32Array;
  #present: number[] = [];
  #rows = 0;
  #unsplit = 0;

  constructor(rows: number, classes: number, predictors: number, limits: TreeLimits) {
    [this.#classes, this.#limits, this.#surprise] = [classes, limits, Math.log(predictors) + 2];
    this.#entropy = new Float64Array(rows + 1).map((_, n) => n && n * Math.log(n));
    [this.#left, this.#totals] = [new Int32Array(classes), new Int32Array(classes)];
  }

  /** Turns to a node, given the counts of any one predictor. False if its rows all have one class. */
  enter(counts: Int32Array): boolean {
    const totals = this.#totals.fill(0);
    for (let at = 0; at < counts.length; at++) totals[at % this.#classes] += counts[at];
    this.#present = [...totals.keys()].filter((k) => totals[k] > 0);
    this.#rows = totals.reduce((a, b) => a + b);
    this.#unsplit = totals.reduce((total, count) => total + this.#entropy[count], -this.#entropy[this.#rows]);
    return this.#present.length > 1;
  }

  best(counts: Int32Array, isOrdered: boolean): Split {
    const order = isOrdered ? [...Array(counts.length / this.#classes).keys()] : this.#labelOrder(counts);
    const { leastLeaf, caution } = this.#limits;
    let [most, cut, rows] = [0, 0, 0];
    this.#left.fill(0);
    for (let i = 0; i < order.length && this.#rows - rows > leastLeaf; i++) {
      const added = this.#moveLeft(counts, order[i]);
      rows += added;
      if (added === 0 || rows < leastLeaf || this.#rows - rows < leastLeaf) continue;
      const evidence = this.#evidence(rows);
      if (evidence > most) [most, cut] = [evidence, i + 1];
    }
    // Laurent and Massart's (2000) bound on a chi-square. Sorting the labels spends a degree of freedom on each.
    const freedom = this.#present.length - 1 + (isOrdered ? 0 : Math.max(0, order.length - 2));
    const byChance = freedom + 2 * Math.sqrt(freedom * this.#surprise) + 2 * this.#surprise;
    return { surplus: most - caution * byChance, leftBins: order.slice(0, cut) };
  }

  /** Returns how many rows the bin holds. */
  #moveLeft(counts: Int32Array, bin: number): number {
    const [present, left, at] = [this.#present, this.#left, bin * this.#classes];
    let rows = 0;
    for (let i = 0; i < present.length; i++) {
      left[present[i]] += counts[at + present[i]];
      rows += counts[at + present[i]];
    }
    return rows;
  }

  #evidence(leftRows: number): number {
    const [present, left, totals, entropy] = [this.#present, this.#left, this.#totals, this.#entropy];
    let split = -entropy[leftRows] - entropy[this.#rows - leftRows];
    for (let i = 0; i < present.length; i++) {
      split += entropy[left[present[i]]] + entropy[totals[present[i]] - left[present[i]]];
    }
    return 2 * (split - this.#unsplit);
  }

  /** The labels in the node, by how much their classes resemble those of the label that stands out most. */
  #labelOrder(counts: Int32Array): number[] {
    const labels = [...Array(counts.length / this.#classes).keys()].flatMap((bin) => {
      this.#left.fill(0);
      const rows = this.#moveLeft(counts, bin);
      return rows > 0 ? { bin, rows, evidence: this.#evidence(rows) } : [];
    });
    const shareOf = ({ bin, rows }: (typeof labels)[number], k: number): number =>
      counts[bin * this.#classes + k] / rows;
    const oddest = labels.reduce((a, b) => (b.evidence > a.evidence ? b : a));
    const likeness = (label: (typeof labels)[number]): number =>
      this.#present.reduce((total, k) => total + (shareOf(label, k) * shareOf(oddest, k)) / this.#totals[k], 0);
    return labels
      .map((label) => ({ bin: label.bin, likeness: likeness(label) }))
      .sort((a, b) => a.likeness - b.likeness)
      .map(({ bin }) => bin);
  }
}

/** For each predictor, how many of `rows` have each bin and class. */
function countRows(predictors: readonly Binned[], response: Binned, rows: Int32Array): Int32Array[] {
  const [size, classes] = [response.size, new Uint8Array(rows.length)];
  for (let i = 0; i < rows.length; i++) classes[i] = response.bins[rows[i]];
  return predictors.map((predictor) => {
    const [counts, bins] = [new Int32Array(predictor.size * size), predictor.bins];
    for (let i = 0; i < rows.length; i++) counts[bins[rows[i]] * size + classes[i]]++;
    return counts;
  });
}

function partition(rows: Int32Array, bins: Uint8Array, goesLeft: Uint8Array): Int32Array[] {
  const right = new Int32Array(rows.length);
  let [lefts, rights] = [0, 0];
  for (let i = 0; i < rows.length; i++) {
    if (goesLeft[bins[rows[i]]]) rows[lefts++] = rows[i];
    else right[rights++] = rows[i];
  }
  rows.set(right.subarray(0, rights), lefts);
  return [rows.subarray(0, lefts), rows.subarray(lefts)];
}

/** A classification tree that splits only where chance cannot explain the difference, so it learns no one's quirks. */
export function growTree(predictors: readonly Binned[], response: Binned, limits: TreeLimits): Tree {
  const all = allRows(response.bins.length);
  if (predictors.length === 0) return { root: 0, leaves: [all] };
  const splitter = new Splitter(all.length, response.size, predictors.length, limits);
  const leaves: Int32Array[] = [];

  function grow(rows: Int32Array, counts: Int32Array[], depth: number): TreeNode {
    const maySplit = rows.length >= 2 * limits.leastLeaf && depth < MOST_DEPTH && splitter.enter(counts[0]);
    const splits = maySplit ? predictors.map(({ isOrdered }, p) => splitter.best(counts[p], isOrdered)) : [];
    const most = Math.max(...splits.map(({ surplus }) => surplus));
    if (most <= 0) return leaves.push(rows) - 1;
    const predictor = splits.findIndex(({ surplus }) => surplus === most);
    const goesLeft = new Uint8Array(predictors[predictor].size);
    for (const bin of splits[predictor].leftBins) goesLeft[bin] = 1;
    const sides = partition(rows, predictors[predictor].bins, goesLeft);
    // Only the smaller side is counted. The other has what is left.
    const smaller = sides[0].length < sides[1].length ? 0 : 1;
    const taken = countRows(predictors, response, sides[smaller]);
    counts.forEach((rest, p) => {
      for (let at = 0; at < rest.length; at++) rest[at] -= taken[p][at];
    });
    const [left, right] = sides.map((side, s) => grow(side, s === smaller ? taken : counts, depth + 1));
    return { predictor, goesLeft, left, right };
  }
  return { root: grow(all, countRows(predictors, response, all), 0), leaves };
}

/** The leaf of each row, from its bin for each predictor. */
export function leavesOf(root: TreeNode, bins: readonly Uint8Array[], rows: number): Int32Array {
  const leaves = new Int32Array(rows);
  for (let row = 0; row < rows; row++) {
    let node = root;
    while (typeof node !== 'number') node = node.goesLeft[bins[node.predictor][row]] ? node.left : node.right;
    leaves[row] = node;
  }
  return leaves;
}
