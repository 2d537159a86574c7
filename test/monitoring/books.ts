import fs from 'node:fs';
import path from 'node:path';
import { runJob } from '../../local/jobs.ts';
import { parseModel } from '../../shared/model/model.ts';
import { seededRandom } from '../../shared/numeric/random.ts';
import { SIMULATED_FORMULA, simulatedDrivers } from '../../shared/simulation/simulated-drivers.ts';
import { scratch, writeCsv } from '../helpers.ts';

export const MILE = 1.609344;

/** What `tauscore sample` writes, as objects. */
export function book(rows, seed) {
  return [...simulatedDrivers(rows, seed)].flatMap((columns) =>
    columns[0].values.map((_, i) => {
      const driver = {};
      for (const { name, values } of columns) driver[name] = values[i];
      return driver;
    }),
  );
}

/** The same drivers, of whom about 85% never speed. */
export function mostlyZero(rows, seed) {
  const random = seededRandom(seed + 1e6);
  return changed(book(rows, seed), ({ Speed_km }) => ({
    Speed_km: random.uniform() < 0.05 + 0.3 * (Speed_km / (Speed_km + 1500)) ? Speed_km : 0,
  }));
}

export const changed = (drivers, change) => drivers.map((driver, i) => ({ ...driver, ...change(driver, i) }));

export const inMiles = ({ Speed_km, lnKm }) => ({ Speed_km: Speed_km / MILE, lnKm: lnKm - Math.log(MILE) });
export const inFractions = ({ P_urban }) => ({ P_urban: P_urban / 100 });

/** `job` may name an incumbent. */
export async function fit(drivers, options = {}, job = {}) {
  const [input, out] = [writeCsv(drivers), scratch()];
  const all = { formula: SIMULATED_FORMULA, id: 'id', ...options };
  const metrics = await runJob({ task: 'fit', inputs: [input], options: all, out, ...job });
  const file = path.join(out, 'model.json');
  return { input, file, metrics, model: parseModel(fs.readFileSync(file, 'utf8')) };
}
