import { LEVEL_COUNT } from '../config/levels.ts';
import { InputError } from '../errors.ts';
import type { Cells } from '../model/encoding/cells.ts';
import { quoted } from '../table/names.ts';
import { addLists } from './calibration.ts';

/** Sums at each score, over rows with a usable claim count and exposure. */
export interface ClaimTally {
  readonly rows: number[];
  readonly claims: number[];
  readonly exposure: number[];
}

const ANSWERS = new Map([
  ...['no', 'n', 'false', 'f'].map((word) => [word, 0] as const),
  ...['yes', 'y', 'true', 't'].map((word) => [word, 1] as const),
]);

const countOf = (key: string): number => ANSWERS.get(key) ?? Number(key);

/** Refuses a column of words of which none is a count or an answer. */
export function checkClaimKeys(column: string, keys: readonly string[]): void {
  // Beside words that are no answer, as in a column of F and M, an F does not mean false.
  const others = keys.filter((key) => key !== 'f');
  if (others.length === 0 || !others.map(countOf).every(Number.isNaN)) return;
  throw new InputError(
    `--claims needs counts, or yes and no, but ${quoted(column)} holds values such as ${quoted(others[0])}.`,
  );
}

/** NaN where a cell is missing. */
export function claimCounts(column: string, cells: Cells): Float64Array {
  if (cells.kind === 'number') return cells.values;
  checkClaimKeys(column, cells.keys);
  const counts = cells.keys.map(countOf);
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
