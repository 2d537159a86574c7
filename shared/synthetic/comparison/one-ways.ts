import { countUpTo, quantileOfSorted } from '../../numeric/order-statistics.ts';
import { present } from '../../numeric/vectors.ts';
import { takeRows } from '../sampling.ts';
import { tally } from '../summaries.ts';
import { columnOf, type Field, LEAST_GROUP, type Table } from '../table.ts';
import { byFrequency } from './design.ts';
import { mapPair, type Pair, published } from './distributions.ts';

/** A regression's response in `rows` as totals and weights, and its prediction for every row of `features`. */
export interface Outcome {
  readonly features: Table;
  readonly rows: Int32Array;
  readonly totals: Float64Array;
  readonly weights: Float64Array;
  readonly predicted: Float64Array;
}

export interface Group extends Pair<{ readonly observed: number; readonly predicted: number }> {
  /** The label, or the mean of the source's numbers in the group. */
  readonly value: string | number;
}

/** Observed and predicted rates by one feature. */
export interface OneWay {
  readonly column: string;
  readonly groups: readonly Group[];
}

const GROUPS = 8;
const LEAST_ROWS = 4 * LEAST_GROUP;

/** Maps a value to its group, or to -1: the commonest labels, each of a few numbers, or ranges of equally many rows. */
function grouping({ type }: Field, values: Float64Array): (value: number) => number {
  if (type === 'label') {
    const commonest = byFrequency(values)
      .map(({ value }) => value)
      .slice(0, GROUPS);
    return (value) => commonest.indexOf(value);
  }
  const sorted = present(values).sort();
  const edges = Float64Array.from({ length: GROUPS - 1 }, (_, i) => quantileOfSorted(sorted, (i + 1) / GROUPS));
  const { distinct } = tally(tally(sorted).distinct.length <= GROUPS ? sorted : edges);
  return (value) => {
    const upTo = countUpTo(distinct, value);
    return Number.isNaN(value) ? -1 : upTo - Number(distinct[upTo - 1] === value);
  };
}

function totalsByGroup(
  { rows, totals, weights, predicted }: Outcome,
  values: Float64Array,
  groupOf: (value: number) => number,
) {
  const groups = Array.from({ length: GROUPS }, () => ({ rows: 0, value: 0, weight: 0, observed: 0, predicted: 0 }));
  for (let i = 0; i < rows.length; i++) {
    const g = groupOf(values[i]);
    if (g < 0) continue;
    const group = groups[g];
    group.rows++;
    group.value += (values[i] - group.value) / group.rows;
    group.weight += weights[i];
    group.observed += totals[i];
    group.predicted += weights[i] * predicted[rows[i]];
  }
  return groups;
}

export function oneWays(outcomes: Pair<Outcome>): OneWay[] {
  return outcomes.real.features.fields.flatMap((field, j) => {
    const sides = mapPair(outcomes, (outcome) => ({
      outcome,
      values: takeRows(columnOf(outcome.features, j), 1, outcome.rows),
    }));
    const groupOf = grouping(field, sides.real.values);
    const totals = mapPair(sides, ({ outcome, values }) => totalsByGroup(outcome, values, groupOf));
    const groups = totals.real.flatMap(({ rows, value }, g) => {
      if (rows < LEAST_ROWS) return [];
      const rates = mapPair(totals, (side) => ({
        observed: side[g].observed / side[g].weight,
        predicted: side[g].predicted / side[g].weight,
      }));
      return { value: field.type === 'label' ? field.labels[value] : published(value, field.type), ...rates };
    });
    return groups.length > 1 ? { column: field.name, groups } : [];
  });
}
