import { rowsWhere } from '../numeric/row-lists.ts';
import { idColumn } from '../table/schema/id-column.ts';
import { utf8Texts } from '../table/utf8-texts.ts';
import { IdTable, Roster } from '../trips/roster.ts';
import { type Book, FOLDS } from './book.ts';

/** A table's ids. */
export interface KeyedIds {
  /** Two words for each row, as `keysOfIds` gives them. */
  readonly keys: Uint32Array;
  textAt(row: number): string;
}

/** How the rows of a result and of a policy table pair up. Drivers are numbered from 1, and 0 is a blank id. */
export interface Join {
  /** Each row's driver. */
  readonly resultDrivers: Int32Array;
  readonly policyDrivers: Int32Array;
  /** Each driver's number of rows. */
  readonly resultRows: Int32Array;
  readonly policyRows: Int32Array;
}

/** The rows whose driver passes a test. */
export const rowsByDriver = (drivers: Int32Array, applies: (driver: number, row: number) => boolean): number[] =>
  Array.from(rowsWhere(drivers.length, (row) => applies(drivers[row], row)));

export function joinIds(result: KeyedIds, policies: KeyedIds): Join {
  const known = IdTable.withRoomFor((result.keys.length + policies.keys.length) / 2 + 1);
  known.set(new Uint32Array(2), 0, 0);
  let count = 1;
  const [resultDrivers, policyDrivers] = [result, policies].map(({ keys }) => {
    const drivers = new Int32Array(keys.length / 2);
    for (let row = 0; row < drivers.length; row++) {
      drivers[row] = known.get(keys, row);
      if (drivers[row] >= 0) continue;
      drivers[row] = count++;
      known.set(keys, row, drivers[row]);
    }
    return drivers;
  });
  const [resultRows, policyRows] = [resultDrivers, policyDrivers].map((drivers) => {
    const rows = new Int32Array(count);
    for (let row = 0; row < drivers.length; row++) rows[drivers[row]]++;
    return rows;
  });
  const join = { resultDrivers, policyDrivers, resultRows, policyRows };
  joinLeftovers(join, result, policies);
  return join;
}

/** Pairs the ids left over on both sides that differ only in letter case or leading zeros, as trips are paired. */
function joinLeftovers(
  { resultDrivers, policyDrivers, resultRows, policyRows }: Join,
  result: KeyedIds,
  policies: KeyedIds,
): void {
  const spare = rowsByDriver(resultDrivers, (driver) => driver > 0 && policyRows[driver] === 0);
  const unscored = rowsByDriver(policyDrivers, (driver) => driver > 0 && resultRows[driver] === 0);
  if (spare.length === 0 || unscored.length === 0) return;
  const roster = Roster.withRoomFor(spare.length);
  roster.add(spare.map(result.textAt), 0);
  roster.driversOf(idColumn(utf8Texts(unscored.map(policies.textAt)), 'text')).forEach((place, k) => {
    if (place < 0) return;
    policyDrivers[unscored[k]] = resultDrivers[spare[place]];
    policyRows[resultDrivers[spare[place]]]++;
  });
}

/**
 * Each policy's score, or 0 for none, and its fold, by a hash of the id as the result has it. A driver who is given two
 * different scores has none.
 */
export function scoresOfPolicies(
  { resultDrivers, policyDrivers, resultRows }: Join,
  { keys }: KeyedIds,
  given: Int32Array,
): Pick<Book, 'scores' | 'folds'> {
  const [scoreOf, foldOf] = [new Int8Array(resultRows.length).fill(-1), new Uint8Array(resultRows.length)];
  for (let row = 0; row < given.length; row++) {
    const driver = resultDrivers[row];
    scoreOf[driver] = driver > 0 && (scoreOf[driver] < 0 || scoreOf[driver] === given[row]) ? given[row] : 0;
    foldOf[driver] = keys[2 * row] % FOLDS;
  }
  const [scores, folds] = [new Uint8Array(policyDrivers.length), new Uint8Array(policyDrivers.length)];
  for (let row = 0; row < scores.length; row++) {
    scores[row] = Math.max(scoreOf[policyDrivers[row]], 0);
    folds[row] = foldOf[policyDrivers[row]];
  }
  return { scores, folds };
}
