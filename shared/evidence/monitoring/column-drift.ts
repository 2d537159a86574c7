import { type CategoryVariable, codedCategories } from '../../model/encoding/encoding.ts';
import { byRole, cellsOf, inOrder, type Observations } from '../../model/encoding/observations.ts';
import type { Model } from '../../model/model.ts';
import type { NumberReference } from '../../model/stored-evidence.ts';
import { countUpTo } from '../../numeric/order-statistics.ts';
import { formatPercent } from '../report/numbers.ts';
import { beyondChance, type Gap, gapBetween, widestOf } from './gap.ts';
import { unitChangesOf } from './unit-changes.ts';

/** A column that is distributed differently from training. That alone is no fault: the drivers may be different. */
export interface DriftedColumn {
  readonly column: string;
  /** `units` where a common change of units would explain it, and `lost` where it has one value, as no mix would. */
  readonly kind: 'units' | 'lost' | 'mix';
  /** In points on the arcsine scale. */
  readonly distance: number;
  readonly message: string;
}

/** For each of the model's columns `inOrder`, some rows' numbers or category keys. */
export type ColumnSample = readonly Values[];
type Values = readonly (number | string)[];

type Difference = Gap & Pick<DriftedColumn, 'kind' | 'message'>;

/** A change of units is named if it leaves a third of the gap at most, and no more points than this beyond chance. */
const UNEXPLAINED = 2;
const LOST = { kind: 'lost', message: 'has lost its values: it is the same in every row' } as const;

const isConstant = (values: Values): boolean => values.every((value) => value === values[0]);

export const sampleColumns = ({ response, covariates }: Observations): ColumnSample =>
  inOrder(cellsOf({ response, covariates })).map((cells) =>
    cells.kind === 'number' ? [...cells.values] : Array.from(cells.codes, (code) => cells.keys[code]),
  );

/** The response if it has moved, then the covariates that have. */
export function driftedColumns(model: Model, sample: ColumnSample, limit: number): DriftedColumn[] {
  const { encoding, reference } = model;
  const [values, known] = [byRole(sample), byRole(reference.columns)];
  function drifted(column: string, differences: readonly Difference[], isLost = false): DriftedColumn[] {
    if (!differences.some((difference) => beyondChance(difference) > limit)) return [];
    const { kind, distance, message } = { ...widestOf(differences), ...(isLost && LOST) };
    return [{ column, kind, distance, message: `"${column}" ${message}.` }];
  }
  const covariates = encoding.variables.flatMap(({ column }, k) => {
    const [own, numbers] = [values.covariates[k], known.covariates[k]];
    if (!numbers) return drifted(column, categoryDifferences(own, model, k));
    return drifted(column, numberDifferences(own, numbers, reference.rows), numbers.isContinuous && isConstant(own));
  });
  // Other drivers take the response along with them: it can then look like any change of units, or be 0 throughout.
  const isSameMix = covariates.every(({ kind }) => kind !== 'mix');
  const differences = numberDifferences(values.response, known.response as NumberReference, reference.rows, isSameMix);
  const response = drifted(encoding.response.column, differences, isSameMix && isConstant(values.response));
  // A column that the formula uses twice is reported once.
  return [...new Map([...response, ...covariates].map((entry) => [entry.column, entry])).values()];
}

/** In how many rows a column has one value. */
function shareDifference(value: string, share: number, rows: number, known: number, knownRows: number): Difference {
  const message = `is ${value} in ${formatPercent(share)} of the rows, against ${formatPercent(known)} at training`;
  return { ...gapBetween({ rows, shares: [share] }, { rows: knownRows, shares: [known] }), kind: 'mix', message };
}

/** Zeros have no units, so they are compared apart from the other values. */
function numberDifferences(values: Values, known: NumberReference, knownRows: number, guesses = true): Difference[] {
  const sorted = Float64Array.from(values, Number).sort();
  const others = sorted.filter((value) => value !== 0);
  const zeros = shareDifference('0', 1 - others.length / sorted.length, sorted.length, known.zeroShare, knownRows);
  const gapAt = (edges: readonly number[]): Gap =>
    gapBetween(
      { rows: others.length, shares: edges.map((edge) => countUpTo(others, edge) / (others.length || 1)) },
      { rows: knownRows * (1 - known.zeroShare), shares: known.shares },
    );
  const gap = gapAt(known.edges);
  const [best] = (guesses ? unitChangesOf(known.edges) : [])
    .map(({ convert, meaning }) => ({ ...gapAt(known.edges.map(convert)), meaning }))
    .sort((a, b) => a.distance - b.distance);
  if (best && beyondChance(best) < UNEXPLAINED && best.distance < gap.distance / 3) {
    return [zeros, { ...gap, kind: 'units', message: `may have changed units: its values look ${best.meaning}` }];
  }
  const message = `is distributed differently from training, by ${Math.round(gap.distance)} points`;
  return [zeros, { ...gap, kind: 'mix', message }];
}

function categoryDifferences(keys: Values, model: Model, variable: number): Difference[] {
  const { options, encoding, reference, training } = model;
  const counts = new Map<Values[number], number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  // The encoding counts weights, which a batch does not have.
  const [categories, knownRows] = options.weights
    ? [reference.scores?.groups.filter((group) => group.variable === variable) ?? [], reference.rows]
    : [codedCategories(encoding.variables[variable] as CategoryVariable), training.rows];
  return categories.map(({ key = '', label, rows }) =>
    shareDifference(label, (counts.get(key) ?? 0) / keys.length, keys.length, rows / knownRows, knownRows),
  );
}
