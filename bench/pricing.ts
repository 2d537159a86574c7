import fs from 'node:fs';
import path from 'node:path';
import { seededRandom } from '../shared/numeric/random.ts';
import { readScores } from '../shared/pipeline/queries/price-inputs.ts';
import { openResult } from '../shared/pipeline/queries/stored-result.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import type { OutputFormat } from '../shared/table/types.ts';
import { encodeTable } from '../shared/table/write.ts';
import { whole } from '../shared/wording.ts';
import { runArguments, simulated } from './portfolios.ts';
import { race, tauscore, tauscoreWithMemory, timedProcess } from './processes.ts';
import type { Setting } from './setting.ts';
import { printTable, type Row, seconds, times } from './tables.ts';

/** A policy for each scored driver, in another order, with claims that rise with the score. Gives one of the ids. */
async function writePolicies(result: string, file: string, format: OutputFormat, seed: number): Promise<string> {
  const store = folderStore();
  const { ids, values } = await readScores(store, await openResult(store, `${result}/`), 'score');
  const random = seededRandom(seed);
  const places = Float64Array.from(values, random.uniform);
  const order = [...values.keys()].sort((a, b) => places[a] - places[b]);
  const tariff = Float64Array.from(order, () => Math.round(500 + 2000 * random.uniform()) / 10_000);
  const claims = Int32Array.from(order, (row, k) => Number(random.uniform() < tariff[k] * (0.6 + 0.008 * values[row])));
  const columns = Object.entries({ id: order.map(ids.textAt), tariff, claims }).map(([name, values]) => ({
    name,
    values,
  }));
  fs.writeFileSync(file, encodeTable(columns, format));
  return ids.textAt(order[0]);
}

/** `price` and `explain RESULT`, each beside an R script that does the core of the same job. */
export async function benchPricing(setting: Setting): Promise<void> {
  const [result, out] = ['result', 'prices'].map((name) => path.join(setting.folder, name));
  const inR = (...args: string[]) =>
    timedProcess(setting.rscript(), [path.join(import.meta.dirname, 'pricing-peer.R'), ...args]);
  const rows: Row[] = [];
  for (const format of ['parquet', 'csv'] as const) {
    for (const drivers of [9614, 1_000_000]) {
      tauscore('run', ...runArguments(setting, simulated(setting, drivers)), '--format', format);
      const policies = path.join(setting.folder, `policies.${format}`);
      const id = await writePolicies(result, policies, format, setting.seed);
      const commands = [
        [
          ['price', result, policies, '--claims', 'claims', '--tariff', 'tariff', '--format', format, '--out', out],
          ['price', result, policies, `${out}.${format}`],
        ],
        [
          ['explain', result, '--driver', id],
          ['explain', result, id],
        ],
      ];
      for (const [command, peer] of commands) {
        const [ours, theirs] = race(3, [() => tauscore(...command), () => inR(...peer)]);
        const memory = `${Math.round(tauscoreWithMemory(...command).megabytes)} MB`;
        rows.push([command[0], whole(drivers), format, seconds(ours), memory, seconds(theirs), times(theirs / ours)]);
      }
    }
  }
  printTable('Prices and explanations', ['Command', 'Drivers', 'Files', 'tauscore', 'Memory', 'R', 'Speed-up'], rows);
}
