import fs from 'node:fs';
import path from 'node:path';
import { median } from '../shared/numeric/order-statistics.ts';
import { FLEET_CONFIG } from '../shared/simulation/simulated-fleet.ts';
import { whole } from '../shared/wording.ts';
import { race, tauscore, tauscoreWithMemory, timedProcess } from './processes.ts';
import type { Setting } from './setting.ts';
import { printTable, type Row, seconds, times } from './tables.ts';

const script = (name: string): string => path.join(import.meta.dirname, name);

/** A simulated fleet in a folder, with its trips as DuckDB writes them. It has about 100 trips a driver. */
function fleetOf(setting: Setting, drivers: number): string {
  const folder = path.join(setting.folder, `fleet-${drivers}`);
  tauscore('sample', '--trips', '--rows', `${drivers}`, '--seed', `${setting.seed}`, '--out', folder);
  timedProcess(setting.python(), [script('fleet-totals.py'), 'prepare', folder, path.join(folder, 'trips.parquet')]);
  fs.rmSync(path.join(folder, 'simulated-trips.parquet'));
  return folder;
}

/** Parquet to scorecard, beside DuckDB's group-by and join followed by gamlss for each behaviour. */
export function benchFleet(setting: Setting): void {
  function* rows(): Generator<Row> {
    const first = new Map<boolean, number>();
    for (const drivers of [10_000, 100_000]) {
      const folder = fleetOf(setting, drivers);
      const inFolder = (name: string): string => path.join(folder, name);
      for (const hasIds of [false, true]) {
        const trips = { ...FLEET_CONFIG.trips, id: hasIds ? FLEET_CONFIG.trips.id : undefined };
        fs.writeFileSync(inFolder('card.json'), JSON.stringify({ ...FLEET_CONFIG, trips }));
        const inputs = [inFolder('trips.parquet'), '--drivers', inFolder('simulated-policies.parquet')];
        const runs: { megabytes: number; totalling: number; trips: number }[] = [];
        const [ours, duckdb, gamlss] = race(5, [
          () => {
            const run = tauscoreWithMemory(
              'run',
              ...inputs,
              '--config',
              inFolder('card.json'),
              '--out',
              inFolder('out'),
            );
            const { timings, scorecard } = JSON.parse(fs.readFileSync(inFolder('out/metrics.json'), 'utf8'));
            runs.push({ megabytes: run.megabytes, totalling: timings.read, trips: scorecard.trips.read });
            return run;
          },
          () => {
            const task = hasIds ? 'totals-once' : 'totals';
            const { output } = timedProcess(setting.python(), [
              script('fleet-totals.py'),
              task,
              folder,
              inFolder('totals.parquet'),
            ]);
            return { seconds: Number(output) };
          },
          () =>
            timedProcess(setting.rscript(), [
              script('fleet-peer.R'),
              inFolder('totals.parquet'),
              inFolder('peer.parquet'),
            ]),
        ]);
        const totalling = median(Float64Array.from(runs, (run) => run.totalling));
        first.set(hasIds, first.get(hasIds) ?? ours);
        yield [
          whole(runs[0].trips),
          hasIds ? 'yes' : 'no',
          `${seconds(ours)} (${times(ours / (first.get(hasIds) ?? ours))})`,
          `${whole(Math.max(...runs.map(({ megabytes }) => megabytes)))} MB`,
          `${seconds(duckdb)} + ${seconds(gamlss)}`,
          times((duckdb + gamlss) / ours),
          seconds(totalling),
          times(duckdb / totalling),
        ];
      }
      fs.rmSync(folder, { recursive: true });
    }
  }
  const header = [
    'Trips',
    'Trip ids',
    'tauscore',
    'Peak memory',
    'DuckDB + gamlss',
    'Speed-up',
    'Totalling',
    'Against DuckDB',
  ];
  printTable('A scorecard of four behaviours, from trips', header, rows());
}
