import { labelsOf } from '../../model/encoding/cells.ts';
import {
  type CategoryVariable,
  type EncodedVariable,
  type Encoding,
  requestsOf,
} from '../../model/encoding/encoding.ts';
import { cellsOf, inOrder, type Observations } from '../../model/encoding/observations.ts';
import type { Model } from '../../model/model.ts';
import type { NumberReference } from '../../model/stored-evidence.ts';
import { countUpTo } from '../../numeric/order-statistics.ts';
import { sum } from '../../numeric/vectors.ts';
import { largestGap, type Shares, separation } from './two-sample.ts';
import { conversionsOf, UNIT_CHANGES, type UnitChange } from './unit-changes.ts';

/**
 * For each of the model's columns, counts that add up over parts. A category: its rows, by label. A number: its zeros,
 * its other values, and how many of those lie under each of training's edges after each change of units.
 */
export type DriftTally = number[][];

export interface Difference {
  /** The largest gap between the two distributions, as a share. */
  readonly distance: number;
  /** In standard errors. */
  readonly separation: number;
}

/** How a batch's column differs from training's. */
export interface ColumnDrift {
  readonly column: string;
  /** Of a category's shares, or of a number's values other than 0. */
  readonly values: Difference;
  readonly zeros?: Difference & { readonly share: number; readonly knownShare: number };
  /** The change of units that explains most of the difference, and whether it explains all. */
  readonly change?: UnitChange & { readonly isClose: boolean };
  /** The values could be a slice of training's, such as its youngest drivers. */
  readonly isSlice?: boolean;
  /** The share of training's rows that the model has learnt such a batch from. */
  readonly support: number;
}

/** A change of units may leave this much unexplained, as a book also moves by itself: closely, and at most. */
const [CLOSE_FIT, LOOSE_FIT] = [0.03, 0.1];
const FITTING_SEPARATION = 3;
/** A batch from a thinner slice of the book than this is less likely than a change of units. */
const THINNEST_SLICE = 0.06;
/** A plane is about a quarter as well known at the edge of its data as in the middle. */
const EDGE_SUPPORT = 1 / 4;

export function tallyDrift({ encoding, reference }: Model, observations: Observations): DriftTally {
  const cells = inOrder(cellsOf(observations));
  return requestsOf(encoding).map(({ name, keys: knownKeys = [] }, k) => {
    const [column, known] = [cells[k], reference.columns[k]];
    if (column.kind === 'number' && known) {
      const thresholds = conversionsOf(name).flatMap((convert) => known.edges.map(convert));
      return countUnder(thresholds, column.values);
    }
    const { codes, keys } = labelsOf(column);
    const counts = new Int32Array(keys.length);
    for (let i = 0; i < codes.length; i++) counts[codes[i]]++;
    const byKey = new Map(keys.map((key, code) => [key, counts[code]]));
    return knownKeys.map((key) => byKey.get(key) ?? 0);
  });
}

function countUnder(thresholds: readonly number[], values: Float64Array): number[] {
  const ascending = Float64Array.from(thresholds).sort();
  const counts = new Float64Array(ascending.length + 1);
  for (let i = 0; i < values.length; i++) if (values[i] !== 0) counts[countUpTo(ascending, values[i])]++;
  for (let k = 1; k < counts.length; k++) counts[k] += counts[k - 1];
  const others = counts[ascending.length];
  return [
    values.length - others,
    others,
    ...thresholds.map((threshold) => counts[countUpTo(ascending, threshold) - 1]),
  ];
}

export function columnDrifts({ encoding, reference, training }: Model, tally: DriftTally): ColumnDrift[] {
  const variables = inOrder<Encoding['response'] | EncodedVariable>({
    response: encoding.response,
    covariates: encoding.variables,
  });
  return variables.map(({ column: name }, k) => {
    const known = reference.columns[k];
    const drift = known
      ? numberDrift(known, reference.rows, tally[k])
      : categoryDrift(variables[k] as CategoryVariable, training.rows, tally[k]);
    return { column: name, ...drift };
  });
}

const differenceOf = (batch: Shares, known: Shares): Difference => ({
  distance: batch.rows > 0 ? largestGap(batch, known) : 0,
  separation: separation(batch, known),
});

function numberDrift(
  { edges, shares, zeroShare }: NumberReference,
  knownRows: number,
  [zeros, others, ...under]: readonly number[],
): Omit<ColumnDrift, 'column'> {
  const known = { shares, rows: knownRows * (1 - zeroShare) };
  const undone = UNIT_CHANGES.map((_, k) => ({
    shares: under.slice(k * edges.length, (k + 1) * edges.length).map((count) => count / (others || 1)),
    rows: others,
  }));
  const gaps = undone.map((batch) => largestGap(batch, known));
  const best = gaps.indexOf(Math.min(...gaps));
  const fits = (slack: number): boolean => separation(undone[best], known, slack) < FITTING_SEPARATION;
  const isExplained = best > 0 && gaps[best] < (2 / 3) * gaps[0] && fits(Math.min(LOOSE_FIT, gaps[0] / 3));
  const share = zeros / (zeros + others || 1);
  const zeroDrift = differenceOf({ shares: [share], rows: zeros + others }, { shares: [zeroShare], rows: knownRows });
  return {
    values: differenceOf(undone[0], known),
    zeros: { ...zeroDrift, share, knownShare: zeroShare },
    change: isExplained ? { ...UNIT_CHANGES[best], isClose: fits(CLOSE_FIT) } : undefined,
    isSlice: sliceSeparation(undone[0], known) < Math.max(FITTING_SEPARATION, separation(undone[best], known)),
    support: Math.max(1 - Math.max(gaps[0], zeroDrift.distance), EDGE_SUPPORT),
  };
}

/** How far a batch is from the training rows that lie in the same range as it does. */
function sliceSeparation(batch: Shares, known: Shares): number {
  const [own, theirs] = [batch, known].map(({ shares }) => [0, ...shares, 1]);
  let [first, last] = [own.lastIndexOf(0), own.indexOf(1)];
  const width = theirs[last] - theirs[first];
  if (width < THINNEST_SLICE) return Infinity;
  // A slice may be cut anywhere between two edges, so an end that is less than full is left out.
  const isCut = (k: number): boolean => (own[k + 1] - own[k]) * width < theirs[k + 1] - theirs[k];
  if (isCut(first)) first++;
  if (last > first && isCut(last - 1)) last--;
  function inner(shares: readonly number[], rows: number): Shares {
    const held = shares[last] - shares[first];
    return { shares: shares.slice(first + 1, last).map((share) => (share - shares[first]) / held), rows: rows * held };
  }
  return separation(inner(own, batch.rows), inner(theirs, known.rows));
}

function categoryDrift(
  { categories }: CategoryVariable,
  knownRows: number,
  counts: readonly number[],
): Omit<ColumnDrift, 'column'> {
  const [rows, weight] = [sum(counts), sum(categories.map((category) => category.rows))];
  const pairs = categories.map((category, k) => ({ own: counts[k] / (rows || 1), known: category.rows / weight || 1 }));
  const widest = pairs.reduce((a, b) => (Math.abs(b.own - b.known) > Math.abs(a.own - a.known) ? b : a));
  return {
    values: differenceOf({ shares: [widest.own], rows }, { shares: [widest.known], rows: knownRows }),
    // Kish's effective share of training's rows, were they reweighted to the batch's mix.
    support: 1 / Math.max(sum(pairs.map(({ own, known }) => own ** 2 / known)), 1),
  };
}
