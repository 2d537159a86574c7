import { countUpTo } from '../../numeric/order-statistics.ts';
import { sum } from '../../numeric/vectors.ts';
import { type Cells, labelsOf } from '../cells.ts';
import { requestsOf } from '../encoding.ts';
import { type LevelCalibration, missOf } from '../evidence/calibration.ts';
import type { Model } from '../model.ts';
import type { NumberReference } from './reference.ts';
import { converted, UNIT_CHANGES, type UnitChange } from './unit-changes.ts';

/**
 * For each of the model's columns, counts that add up over parts. A category: its rows, by label. A number: its zeros,
 * its other values, and how many of those lie under each of training's edges after each change of units.
 */
export type DriftTally = number[][];

export interface DriftedColumn {
  readonly column: string;
  /** `units` where a common change of units explains the drift. */
  readonly kind: 'units' | 'mix';
  /** The largest gap between the two distributions, in percentage points. */
  readonly distance: number;
  readonly message: string;
}

export interface Drift {
  /** Units changed, or the scores are far from training's. */
  readonly alarm: boolean;
  readonly columns: readonly DriftedColumn[];
  readonly scores: { readonly distance: number; readonly drifted: boolean };
}

/** Under this factor, a different mix of drivers can pass for a change of units. */
const SMALL_FACTOR = 4;

const thresholdsOf = ({ edges }: NumberReference, column: string): number[] =>
  UNIT_CHANGES.flatMap((change) => edges.map((edge) => converted(edge, change, column)));

export function tallyDrift({ encoding, reference }: Model, cells: readonly Cells[]): DriftTally {
  return requestsOf(encoding).map(({ name }, k) => {
    const [column, known, variable] = [cells[k], reference.columns[k], encoding.variables[k - 1]];
    if (column.kind === 'number' && known) return countUnder(thresholdsOf(known, name), column.values);
    const { codes, keys } = labelsOf(column);
    const counts = new Map(keys.map((key) => [key, 0]));
    for (const code of codes) counts.set(keys[code], (counts.get(keys[code]) ?? 0) + 1);
    return variable.kind === 'category' ? variable.categories.map(({ key }) => counts.get(key) ?? 0) : [];
  });
}

function countUnder(thresholds: readonly number[], values: Float64Array): number[] {
  const ascending = Float64Array.from(thresholds).sort();
  const counts = new Float64Array(ascending.length + 1);
  for (const value of values) if (value !== 0) counts[countUpTo(ascending, value)]++;
  for (let k = 1; k < counts.length; k++) counts[k] += counts[k - 1];
  const others = counts[ascending.length];
  return [
    values.length - others,
    others,
    ...thresholds.map((threshold) => counts[countUpTo(ascending, threshold) - 1]),
  ];
}

/** The Kolmogorov-Smirnov distance that two samples of one distribution pass once in 10,000 times. */
const chanceGap = (rows: number, otherRows: number): number => 2.225 * Math.sqrt(1 / rows + 1 / otherRows);

const largestGap = (a: readonly number[], b: readonly number[]): number =>
  Math.max(0, ...a.map((share, k) => Math.abs(share - b[k])));

interface Finding {
  readonly distance: number;
  readonly change?: UnitChange;
}

function numberFinding(
  known: NumberReference,
  knownRows: number,
  [zeros, others, ...under]: readonly number[],
  least: number,
): Finding | undefined {
  const size = known.edges.length;
  const chance = chanceGap(others, knownRows * (1 - known.zeroShare));
  const gaps = UNIT_CHANGES.map((_, k) =>
    largestGap(
      under.slice(k * size, (k + 1) * size).map((count) => count / (others || 1)),
      known.shares,
    ),
  );
  const best = Math.min(...gaps);
  const isConverted = gaps[0] > Math.max(chance, least / 2) && best < Math.min(chance + 0.02, gaps[0] / 2);
  if (isConverted) return { distance: gaps[0], change: UNIT_CHANGES[gaps.indexOf(best)] };
  if (gaps[0] > Math.max(chance, least)) return { distance: gaps[0] };
  const zeroGap = Math.abs(zeros / (zeros + others) - known.zeroShare);
  return zeroGap > Math.max(chanceGap(zeros + others, knownRows), least) ? { distance: zeroGap } : undefined;
}

function categoryFinding(known: readonly number[], counts: readonly number[], least: number): Finding | undefined {
  const shares = (list: readonly number[], total = sum(list)): number[] => list.map((count) => count / total);
  const distance = largestGap(shares(counts), shares(known));
  return distance > Math.max(chanceGap(sum(counts), sum(known)), least) ? { distance } : undefined;
}

/** `leastPoints` is the smallest gap that counts, however significant. */
export function driftOf(
  model: Model,
  tally: DriftTally,
  calibration: readonly LevelCalibration[],
  rows: number,
  leastPoints: number,
): Drift {
  if (calibration.length === 0) return { alarm: false, columns: [], scores: { distance: 0, drifted: false } };
  const { encoding, reference } = model;
  const least = leastPoints / 100;
  const findings = requestsOf(encoding).flatMap(({ name }, k) => {
    const [known, variable] = [reference.columns[k], encoding.variables[k - 1]];
    const finding = known
      ? numberFinding(known, reference.rows, tally[k], least)
      : categoryFinding(
          variable.kind === 'category' ? variable.categories.map((category) => category.rows) : [],
          tally[k],
          least,
        );
    return finding ? [{ ...finding, column: name, isCovariate: k > 0 }] : [];
  });
  const hasNewMix = findings.some(({ change, isCovariate }) => isCovariate && !change);

  // With ties, a new mix changes the scores' distribution though they stay calibrated, so then only a miss counts.
  const distance = hasNewMix
    ? Math.max(...calibration.map(missOf))
    : Math.max(
        largestGap(
          calibration.map((level) => level.coverage),
          reference.coverage,
        ),
        largestGap(
          calibration.map((level) => level.strictCoverage),
          reference.strictCoverage,
        ),
      );
  // The model's own error averages out over drivers like training's, but not over one corner of them.
  const modelRows = reference.rows / (hasNewMix ? 2 : 1);
  const drifted =
    distance > Math.max(least, chanceGap(rows, modelRows)) + model.coefficients[0].length / model.training.rows / 2;

  const columns = [...new Map(findings.map((finding) => [finding.column, finding])).values()].map(
    ({ column, distance, change }): DriftedColumn => {
      const isUnits = change && (drifted || !hasNewMix || Math.abs(Math.log(change.factor)) > Math.log(SMALL_FACTOR));
      const message = isUnits
        ? `"${column}" seems to have changed units: its values look ${change.meaning}.`
        : `"${column}" is distributed differently from training, by ${Math.round(100 * distance)} points.`;
      return { column, kind: isUnits ? 'units' : 'mix', distance: 100 * distance, message };
    },
  );
  return {
    alarm: drifted || columns.some(({ kind }) => kind === 'units'),
    columns,
    scores: { distance: 100 * distance, drifted },
  };
}
