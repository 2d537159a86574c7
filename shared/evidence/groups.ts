import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { type Cells, compareKeys, firstSpelling, type LabelCells } from '../model/encoding/cells.ts';
import type { Standings } from '../model/scoring/standings.ts';
import type { Grouping } from '../model/stored-evidence.ts';
import { addLists, missOf, samplingError } from './calibration.ts';
import { TOLERATED_MISS } from './tolerances.ts';

const PERCENTILES = [10, 50, 90];
const HIGH_SCORE = 90;
/** A numeric column with more values than this is reported in bands. */
export const MAX_VALUES = 12;
const BANDS = 5;
/** The chance that some group of a column is said to differ when none does. */
const FALSE_ALARM = 0.01;
/** The standard deviation of scores that are true percentiles, at its largest. */
const SCORE_SPREAD = 100 / Math.sqrt(12);
const MISSING = '(missing)';

// The places in a group's sums. Coverage and strict coverage follow, for each percentile.
const [ROWS, WEIGHT, SQUARED_WEIGHT, SCORE, SQUARED_SCORE, HIGH, COVERAGE] = [0, 1, 2, 3, 4, 5, 6];
const SUMS = COVERAGE + 2 * PERCENTILES.length;

export interface GroupTally {
  readonly column: string;
  readonly isNumeric: boolean;
  readonly groups: readonly { readonly key: string; readonly label: string; readonly sums: readonly number[] }[];
}

export const isUneven = ({ groups }: Grouping): boolean => groups.some(({ calibrated }) => !calibrated);

export function tallyGroups(column: string, cells: Cells, standings: Standings, weights?: Float64Array): GroupTally {
  const { codes, keys, labels } = cells.kind === 'label' ? cells : asLabels(cells.values);
  const sums = new Float64Array((keys.length + 1) * SUMS);
  addRows(sums, codes, standings, weights);
  const groups = ['', ...keys].map((key, k) => ({
    key,
    label: labels[k - 1] ?? MISSING,
    sums: [...sums.subarray(k * SUMS, (k + 1) * SUMS)],
  }));
  return { column, isNumeric: cells.kind === 'number', groups: groups.filter((group) => group.sums[ROWS] > 0) };
}

function addRows(
  sums: Float64Array,
  codes: Int32Array,
  { score, below, upTo }: Standings,
  weights?: Float64Array,
): void {
  for (let i = 0; i < codes.length; i++) {
    const at = (codes[i] + 1) * SUMS;
    const weight = weights ? weights[i] : 1;
    sums[at + ROWS]++;
    sums[at + WEIGHT] += weight;
    sums[at + SQUARED_WEIGHT] += weight * weight;
    sums[at + SCORE] += weight * score[i];
    sums[at + SQUARED_SCORE] += weight * score[i] * score[i];
    sums[at + HIGH] += weight * +(score[i] > HIGH_SCORE);
    for (let k = 0; k < PERCENTILES.length; k++) {
      sums[at + COVERAGE + 2 * k] += weight * +(below[i] < PERCENTILES[k]);
      sums[at + COVERAGE + 2 * k + 1] += weight * +(upTo[i] < PERCENTILES[k]);
    }
  }
}

/** Rounds numbers to a few thousand values at most, which can be counted in parts and banded at the end. */
export function asLabels(values: Float64Array): Omit<LabelCells, 'kind'> {
  const codeOf = new Map<number, number>();
  const codes = new Int32Array(values.length).fill(-1);
  values.forEach((value, i) => {
    if (Number.isNaN(value)) return;
    const isShort = Number.isInteger(value) && Math.abs(value) < 10_000;
    const unit = isShort ? 1 : 10 ** Math.max(Math.floor(Math.log10(Math.abs(value))) - 2, -12);
    const rounded = Math.round(value / unit) * unit + 0;
    codes[i] = codeOf.get(rounded) ?? codeOf.size;
    codeOf.set(rounded, codes[i]);
  });
  const keys = [...codeOf.keys()].map((value) => String(Number(value.toPrecision(4))));
  return { codes, keys, labels: keys };
}

export function mergeGroupTallies(a: GroupTally, b: GroupTally): GroupTally {
  const byKey = new Map<string, GroupTally['groups'][number]>();
  for (const { key, label, sums } of [...a.groups, ...b.groups]) {
    const known = byKey.get(key);
    byKey.set(key, { key, label: firstSpelling(known?.label, label), sums: known ? addLists(known.sums, sums) : sums });
  }
  return { ...a, groups: [...byKey.values()] };
}

export function groupingOf({ column, isNumeric, groups }: GroupTally): Grouping {
  const named = groups.filter(({ key }) => key !== '').sort((a, b) => compareKeys(a.key, b.key));
  const shown = [
    ...(isNumeric && named.length > MAX_VALUES ? banded(named) : named),
    ...groups.filter(({ key }) => key === ''),
  ];
  const standardErrors = normalQuantile(1 - FALSE_ALARM / (2 * PERCENTILES.length * shown.length), 0, 1);
  return {
    column,
    groups: shown.map(({ label, sums }) => {
      const share = (place: number): number => sums[place] / sums[WEIGHT] || 0;
      const levels = PERCENTILES.map((percentile, k) => ({
        tau: percentile / 100,
        coverage: share(COVERAGE + 2 * k),
        strictCoverage: share(COVERAGE + 2 * k + 1),
      }));
      // Kish's count: how many equally weighted rows would be as precise.
      const rows = sums[WEIGHT] ** 2 / sums[SQUARED_WEIGHT] || 0;
      // A true mid-rank has a mean of 50 however many drivers tie, where ties let coverage pass almost anything.
      const miss = Math.max(
        0,
        Math.abs(share(SCORE) - 50) - (standardErrors * SCORE_SPREAD) / Math.sqrt(rows || 1e-9),
        ...levels.map((level) => 100 * (missOf(level) - samplingError(level.tau, rows || 1e-9, standardErrors))),
      );
      const meanScoreError = Math.sqrt(Math.max(share(SQUARED_SCORE) - share(SCORE) ** 2, 0) / (rows || 1));
      return {
        label,
        rows: sums[ROWS],
        meanScore: share(SCORE),
        meanScoreError,
        highShare: share(HIGH),
        levels,
        miss,
        calibrated: miss <= TOLERATED_MISS,
      };
    }),
  };
}

function banded(ascending: GroupTally['groups']): { label: string; sums: readonly number[] }[] {
  const total = ascending.reduce((rows, { sums }) => rows + sums[ROWS], 0);
  const bands: GroupTally['groups'][number][][] = Array.from({ length: BANDS }, () => []);
  let before = 0;
  for (const group of ascending) {
    bands[Math.floor((BANDS * (before + group.sums[ROWS] / 2)) / total)].push(group);
    before += group.sums[ROWS];
  }
  return bands
    .filter((band) => band.length > 0)
    .map((band) => ({
      label: band.length === 1 ? band[0].label : `${band[0].label} to ${band[band.length - 1].label}`,
      sums: band.map(({ sums }) => sums).reduce(addLists),
    }));
}
