import { labelsOf } from '../../model/encoding/cells.ts';
import { codedCategories, type Encoding } from '../../model/encoding/encoding.ts';
import { mix, unitHash } from '../../numeric/hash.ts';
import { KeyCounts } from '../../numeric/key-counts.ts';
import { Selection } from '../../numeric/order-statistics.ts';
import { joinArrays, sum } from '../../numeric/vectors.ts';
import type { TrainingBlock } from '../workspace/training.ts';
import { AUDIT_ROWS, BY_CHANCE, type Picker, ROWS_PER_REASON } from './picked-rows.ts';

// Each copy of a key has a lot, which is a hash of the two. The sample takes the copies with the lowest lots.

interface RareRule {
  readonly reason: number;
  readonly chance: number;
}

interface RareCategories {
  /** That of their variable. */
  readonly place: number;
  readonly byKey: ReadonlyMap<string, RareRule>;
}

export interface Draw {
  /** The highest lot that is taken. */
  readonly limit: number;
  /** Each drawn copy of a key that has several, and how many it has. */
  readonly repeated: readonly (readonly [high: number, low: number, copies: number])[];
  readonly rare: readonly RareCategories[];
  readonly hasIds: boolean;
}

const lotOf = (high: number, low: number, copy: number): number =>
  unitHash(high ^ mix((low + Math.imul(copy, 0x9e3779b1)) | 0));

/** The categories that chance might miss. */
export function rareRules({ variables }: Encoding, rows: number): RareCategories[] {
  let rareCount = 0;
  return variables.flatMap((variable, k) => {
    const categories = variable.kind === 'category' ? codedCategories(variable) : [];
    const few = categories.filter((category) => category.rows * AUDIT_ROWS < ROWS_PER_REASON * rows);
    const byKey = new Map(
      few.map(({ key, rows: own }) => [key, { reason: BY_CHANCE + ++rareCount, chance: ROWS_PER_REASON / own }]),
    );
    return few.length > 0 ? [{ place: k, byKey }] : [];
  });
}

/** A draw that needs no count of the keys. It takes too many, by eight standard deviations, and one copy of each. */
export const firstDraw = (rows: number, rare: Draw['rare'], hasIds: boolean): Draw => ({
  limit: (AUDIT_ROWS + 8 * Math.sqrt(AUDIT_ROWS)) / rows,
  repeated: [],
  rare,
  hasIds,
});

/** Lists the copies whose lots are within `limit`: four numbers for each, its key's two words, that key's count, and its lot. */
export function listLow({ entries, size }: KeyCounts, limit: number, low: number[]): void {
  for (let at = 0; at < 3 * size; at += 3) {
    for (let copy = 0; copy < entries[at + 2]; copy++) {
      const lot = lotOf(entries[at], entries[at + 1], copy);
      if (lot <= limit) low.push(entries[at], entries[at + 1], entries[at + 2], lot);
    }
  }
}

/** The lowest of the copies that `listLow` listed, as many as leave room for the rare categories. */
export function drawnAmong(first: Draw, lists: readonly Float64Array[]): Draw {
  const low = joinArrays(Float64Array, lists);
  const lots = new Float64Array(low.length / 4);
  for (let k = 0; k < lots.length; k++) lots[k] = low[4 * k + 3];
  const count = Math.max(AUDIT_ROWS - sum(first.rare.map(({ byKey }) => byKey.size)) * ROWS_PER_REASON, AUDIT_ROWS / 2);
  const limit = new Selection(lots).at(Math.min(count, lots.length) - 1);
  const repeated: [number, number, number][] = [];
  for (let at = 0; at < low.length; at += 4)
    if (low[at + 2] > 1 && low[at + 3] <= limit) repeated.push([low[at], low[at + 1], low[at + 2]]);
  return { ...first, limit, repeated };
}

/**
 * Picks the rows of the drawn keys, and some of each category that chance might miss. Shown only what it picked from
 * each part of a book, a new picker picks as it would from the whole.
 */
export function chancePicker(draw: Draw): Picker {
  const pickDrawn = drawnPicker(draw);
  return (block, reasons) => {
    pickDrawn(block, reasons);
    for (const { place, byKey } of draw.rare) {
      const { codes, keys } = labelsOf(block.rows.covariates[place]);
      pickRare(
        block.keys,
        codes,
        keys.map((key) => byKey.get(key)),
        reasons,
      );
    }
  };
}

/**
 * Picks as many rows of each key as were drawn. Without an id, rows that share a key are identical, so the first ones
 * are taken. Rows that share an id can differ, so a hash of their values chooses among them.
 */
function drawnPicker({ limit, repeated, hasIds }: Draw): Picker {
  const [wanted, copies, taken] = [0, 0, 0].map(() => new KeyCounts(repeated.length));
  for (const [high, low, count] of repeated) {
    if (wanted.get(high, low) === 0) copies.add(high, low, count);
    wanted.add(high, low);
  }
  return ({ keys, hashes }: TrainingBlock, reasons) => {
    for (let row = 0; row < reasons.length; row++) {
      const high = keys[2 * row];
      const low = keys[2 * row + 1];
      const several = repeated.length > 0 ? wanted.get(high, low) : 0;
      if (several === 0 && lotOf(high, low, 0) > limit) continue;
      const rank =
        several > 0 && hasIds ? unitHash(hashes[2 * row] ^ low) * copies.get(high, low) : taken.get(high, low);
      if (rank >= (several || 1)) continue;
      taken.add(high, low);
      reasons[row] = BY_CHANCE;
    }
  };
}

function pickRare(
  keys: Int32Array,
  codes: Int32Array,
  rules: readonly (RareRule | undefined)[],
  reasons: Int32Array,
): void {
  for (let row = 0; row < reasons.length; row++) {
    const rule = rules[codes[row]];
    if (rule && reasons[row] === 0 && unitHash(keys[2 * row + 1]) < rule.chance) reasons[row] = rule.reason;
  }
}
