import { LEVEL_COUNT } from '../config/levels.ts';
import { InputError } from '../errors.ts';
import type { Cells } from '../model/encoding/cells.ts';
import { addLists } from './calibration.ts';

/** Sums at each score, over rows with a usable claim count and exposure. */
export interface ClaimTally {
  readonly rows: number[];
  readonly claims: number[];
  readonly exposure: number[];
}

const ANSWERS = new Map([
  ...['no', 'n', 'false'].map((word) => [word, 0] as const),
  ...['yes', 'y', 'true'].map((word) => [word, 1] as const),
]);

/** NaN where a cell is missing. */
export function claimCounts(column: string, cells: Cells): Float64Array {
  if (cells.kind === 'number') return cells.values;
  const counts = cells.keys.map((key) => ANSWERS.get(key) ?? Number(key));
  if (counts.length > 0 && counts.every(Number.isNaN)) {
    throw new InputError(
      `--claims needs counts, or yes and no, but "${column}" holds values such as "${cells.labels[0]}".`,
    );
  }
  return Float64Array.from(cells.codes, (code) => counts[code] ?? Number.NaN);
}

export function tallyClaims(
  scores: Int32Array,
  counts: Float64Array,
  exposures?: Float64Array,
  weights?: Float64Array,
): ClaimTally {
  const [rows, claims, exposure] = [0, 1, 2].map(() => Array<number>(LEVEL_COUNT).fill(0));
  for (let i = 0; i < scores.length; i++) {
    const time = exposures ? exposures[i] : 1;
    const weight = weights ? weights[i] : 1;
    if (!(counts[i] >= 0 && time > 0)) continue;
    rows[scores[i] - 1]++;
    claims[scores[i] - 1] += weight * counts[i];
    exposure[scores[i] - 1] += weight * time;
  }
  return { rows, claims, exposure };
}

export function mergeClaimTallies(a: ClaimTally, b: ClaimTally): ClaimTally {
  return {
    rows: addLists(a.rows, b.rows),
    claims: addLists(a.claims, b.claims),
    exposure: addLists(a.exposure, b.exposure),
  };
}
