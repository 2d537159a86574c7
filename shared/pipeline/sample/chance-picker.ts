import { labelsOf } from '../../model/encoding/cells.ts';
import { codedCategories, type Encoding } from '../../model/encoding/encoding.ts';
import { mix, unitHash } from '../../numeric/hash.ts';
import { KeyCounts } from '../../numeric/key-counts.ts';
import { Selection } from '../../numeric/order-statistics.ts';
import { sum } from '../../numeric/vectors.ts';
import { countKeys } from '../workspace/key-files.ts';
import type { FilteredShard, Plan } from '../workspace/records.ts';
import type { TrainingBlock } from '../workspace/training.ts';
import type { ModelSpace } from '../workspace/workspace.ts';
import { AUDIT_ROWS, BY_CHANCE, type Picker, ROWS_PER_REASON } from './sample-pool.ts';

interface Draw {
  /** How many copies of each key to take, and how many such a key has in all. */
  readonly wanted: KeyCounts;
  readonly copies: KeyCounts;
}

interface RareRule {
  readonly reason: number;
  readonly chance: number;
}

/** The categories that chance might miss, by the place of their variable. */
function rareRules({ variables }: Encoding, rows: number): { place: number; byKey: Map<string, RareRule> }[] {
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

/**
 * The copies of keys that hash lowest, as many as leave room for the rare categories. Three numbers for each: its key's
 * two words, and how many copies that key has.
 */
export async function drawKeys(
  space: ModelSpace,
  encoding: Encoding,
  filtered: readonly FilteredShard[],
): Promise<Int32Array> {
  const rows = sum(filtered.map((shard) => shard.rows));
  const rareCount = sum(rareRules(encoding, rows).map(({ byKey }) => byKey.size));
  const count = Math.max(AUDIT_ROWS - rareCount * ROWS_PER_REASON, AUDIT_ROWS / 2);
  const low: number[] = [];
  const offsets = filtered.map(({ keyOffsets }) => keyOffsets);
  await countKeys(space, 'keys', offsets, (counts) => listLow(counts, (count + 8 * Math.sqrt(count)) / rows, low));
  const draws = new Float64Array(low.length / 4).map((_, k) => low[4 * k + 3]);
  const last = new Selection(draws).at(Math.min(count, draws.length) - 1);
  return new Int32Array(low.filter((_, at) => at % 4 < 3 && low[at | 3] <= last));
}

/**
 * Picks the rows of the drawn keys, and some of each category that chance might miss. Shown only what it picked from
 * each part of a book, a new picker picks as it would from the whole.
 */
export function chancePicker(drawn: Int32Array, plan: Plan, encoding: Encoding, rows: number): Picker {
  const rare = rareRules(encoding, rows);
  const draw = drawOf(drawn);
  const taken = plan.columns.id === undefined ? new KeyCounts(AUDIT_ROWS) : undefined;

  return (block, reasons) => {
    pickDrawn(block, draw, taken, reasons);
    for (const { place, byKey } of rare) {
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
 * are taken, and counted in `taken`. Rows that share an id can differ, so a hash of their values chooses among them.
 */
function pickDrawn(
  { keys, hashes }: TrainingBlock,
  { wanted, copies }: Draw,
  taken: KeyCounts | undefined,
  reasons: Int32Array,
): void {
  for (let row = 0; row < reasons.length; row++) {
    const high = keys[2 * row];
    const low = keys[2 * row + 1];
    const count = wanted.get(high, low);
    if (count === 0) continue;
    if ((taken ? taken.get(high, low) : unitHash(hashes[2 * row] ^ low) * copies.get(high, low)) >= count) continue;
    taken?.add(high, low);
    reasons[row] = BY_CHANCE;
  }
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

/** The copies that draw under `limit`: four numbers for each, its key's two words, that key's count, and its draw. */
function listLow({ entries, size }: KeyCounts, limit: number, low: number[]): void {
  for (let at = 0; at < 3 * size; at += 3) {
    for (let copy = 0; copy < entries[at + 2]; copy++) {
      const draw = unitHash(entries[at] ^ mix((entries[at + 1] + Math.imul(copy, 0x9e3779b1)) | 0));
      if (draw < limit) low.push(entries[at], entries[at + 1], entries[at + 2], draw);
    }
  }
}

function drawOf(keys: Int32Array): Draw {
  const draw = { wanted: new KeyCounts(AUDIT_ROWS), copies: new KeyCounts(AUDIT_ROWS) };
  for (let at = 0; at < keys.length; at += 3) {
    if (draw.wanted.get(keys[at], keys[at + 1]) === 0) draw.copies.add(keys[at], keys[at + 1], keys[at + 2]);
    draw.wanted.add(keys[at], keys[at + 1]);
  }
  return draw;
}
