import { z } from 'zod';
import { type Cells, compareKeys, firstSpelling, type LabelCells } from '../cells.ts';
import type { Standings } from '../ranking.ts';
import { addLists, missOf, samplingError } from './calibration.ts';

const PERCENTILES = [10, 50, 90];
const HIGH_SCORE = 90;
/** A numeric column with more values than this is reported in bands. */
const MAX_VALUES = 12;
const BANDS = 5;
const MISSING = '(missing)';

// The places in a group's sums. Coverage and strict coverage follow, for each percentile.
const [ROWS, WEIGHT, SCORE, HIGH, COVERAGE] = [0, 1, 2, 3, 4];
const SUMS = COVERAGE + 2 * PERCENTILES.length;

export interface GroupTally {
  readonly column: string;
  readonly isNumeric: boolean;
  readonly groups: readonly { readonly key: string; readonly label: string; readonly sums: readonly number[] }[];
}

export const Grouping = z.object({
  column: z.string(),
  groups: z.array(
    z.object({
      label: z.string(),
      rows: z.number(),
      meanScore: z.number(),
      /** The share scoring over 90. */
      highShare: z.number(),
      levels: z.array(z.object({ tau: z.number(), coverage: z.number(), strictCoverage: z.number() })),
      /** Whether every level is within sampling error. */
      calibrated: z.boolean(),
    }),
  ),
});
export type Grouping = z.infer<typeof Grouping>;

export function tallyGroups(column: string, cells: Cells, standings: Standings, weights?: Float64Array): GroupTally {
  const { codes, keys, labels } = cells.kind === 'label' ? cells : asLabels(cells.values);
  const sums = new Float64Array((keys.length + 1) * SUMS);
  for (let i = 0; i < codes.length; i++) {
    const at = (codes[i] + 1) * SUMS;
    const weight = weights ? weights[i] : 1;
    sums[at + ROWS]++;
    sums[at + WEIGHT] += weight;
    sums[at + SCORE] += weight * standings.score[i];
    sums[at + HIGH] += weight * +(standings.score[i] > HIGH_SCORE);
    for (let k = 0; k < PERCENTILES.length; k++) {
      sums[at + COVERAGE + 2 * k] += weight * +(standings.below[i] < PERCENTILES[k]);
      sums[at + COVERAGE + 2 * k + 1] += weight * +(standings.upTo[i] < PERCENTILES[k]);
    }
  }
  const groups = ['', ...keys].map((key, k) => ({
    key,
    label: labels[k - 1] ?? MISSING,
    sums: [...sums.subarray(k * SUMS, (k + 1) * SUMS)],
  }));
  return { column, isNumeric: cells.kind === 'number', groups: groups.filter((group) => group.sums[ROWS] > 0) };
}

/** Rounds numbers to a few thousand values at most, which can be counted in parts and banded at the end. */
function asLabels(values: Float64Array): Omit<LabelCells, 'kind'> {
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
  return {
    column,
    groups: shown.map(({ label, sums }) => {
      const share = (place: number): number => sums[place] / sums[WEIGHT] || 0;
      const levels = PERCENTILES.map((percentile, k) => ({
        tau: percentile / 100,
        coverage: share(COVERAGE + 2 * k),
        strictCoverage: share(COVERAGE + 2 * k + 1),
      }));
      const calibrated =
        sums[WEIGHT] === 0 || levels.every((level) => missOf(level) <= samplingError(level.tau, sums[ROWS]) + 0.01);
      return { label, rows: sums[ROWS], meanScore: share(SCORE), highShare: share(HIGH), levels, calibrated };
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
