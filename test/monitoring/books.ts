import fs from 'node:fs';
import path from 'node:path';
import { runJob } from '../../local/jobs.ts';
import { parseModel } from '../../shared/model/model.ts';
import { seededRandom } from '../../shared/numeric/random.ts';
import { SIMULATED_FORMULA, simulatedDrivers } from '../../shared/simulation/simulated-drivers.ts';
import { scratch, shuffled, writeCsv } from '../helpers.ts';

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

/** The same drivers, with a count for a response. About one in eight has none, unless `rate` is lower. */
export function counts(rows, seed, rate = 5) {
  const random = seededRandom(seed + 2e6);
  return changed(book(rows, seed), ({ lnKm, P_urban }) => {
    const mean = rate * Math.exp(lnKm - 9.27 + 0.02 * (P_urban - 26) + 0.7 * random.normal() - 0.25);
    const wait = () => -Math.log(random.uniform());
    let events = 0;
    for (let time = wait(); time < mean; time += wait()) events++;
    return { Speed_km: events };
  });
}

/** `change` gives a driver's new values, or nothing. */
export const changed = (drivers, change) => drivers.map((driver, i) => ({ ...driver, ...change(driver, i) }));

export const inMiles = ({ lnKm }) => ({ lnKm: lnKm - Math.log(MILE) });
export const everyTwelfth = (Speed_km) => (_, i) => i % 12 === 0 && { Speed_km };
export const inFractions = ({ P_urban }) => ({ P_urban: P_urban / 100 });

export function badlyJoined(drivers, column = 'Speed_km') {
  const strangers = shuffled(drivers);
  return changed(drivers, (_, i) => ({ [column]: strangers[i][column] }));
}

/** `job` may name an incumbent. */
export async function fit(drivers, options = {}, job = {}) {
  const [input, out] = [writeCsv(drivers), scratch()];
  const all = { formula: SIMULATED_FORMULA, id: 'id', ...options };
  const metrics = await runJob({ task: 'fit', inputs: [input], options: all, out, ...job });
  const file = path.join(out, 'model.json');
  return { input, file, metrics, model: parseModel(fs.readFileSync(file, 'utf8')) };
}
