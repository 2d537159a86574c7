import { KeyCounts } from '../numeric/key-counts.ts';
import { keysOfIds } from '../table/id-keys.ts';

/** How the rows of a result and of a policy table pair up. Drivers are numbered from 1, and 0 is a blank id. */
export interface Join {
  /** Each row's driver. */
  readonly resultDrivers: Int32Array;
  readonly policyDrivers: Int32Array;
  /** Each driver's number of rows. */
  readonly resultRows: Int32Array;
  readonly policyRows: Int32Array;
  /** Each driver's score, or 0 for none. A driver who is given two different scores has none. */
  readonly scores: Int32Array;
}

/** `scores` has one for each of the result's rows, and 0 for none. */
export function joinIds(resultKeys: Int32Array, scores: Int32Array, policyKeys: Int32Array): Join {
  // The "count" of a key is its driver's number plus 1.
  const known = new KeyCounts(Math.max(resultKeys.length, policyKeys.length) / 2);
  function driversOf(keys: Int32Array): Int32Array {
    const drivers = new Int32Array(keys.length / 2);
    for (let row = 0; row < drivers.length; row++) {
      const found = known.get(keys[2 * row], keys[2 * row + 1]);
      drivers[row] = found > 0 ? found - 1 : known.size;
      if (found === 0) known.add(keys[2 * row], keys[2 * row + 1], known.size + 1);
    }
    return drivers;
  }
  driversOf(keysOfIds(['']));
  const [resultDrivers, policyDrivers] = [driversOf(resultKeys), driversOf(policyKeys)];
  const [resultRows, policyRows, byDriver] = [0, 1, 2].map(() => new Int32Array(known.size));
  for (let row = 0; row < resultDrivers.length; row++) {
    const driver = resultDrivers[row];
    byDriver[driver] = resultRows[driver]++ === 0 || byDriver[driver] === scores[row] ? scores[row] : 0;
  }
  for (let row = 0; row < policyDrivers.length; row++) policyRows[policyDrivers[row]]++;
  byDriver[0] = 0;
  return { resultDrivers, policyDrivers, resultRows, policyRows, scores: byDriver };
}
