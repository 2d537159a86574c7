import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import Papa from 'papaparse';
import { median } from '../shared/numeric/order-statistics.ts';
import type { Scorer } from '../shared/scorecard/scorer.ts';
import { SIMULATED_FORMULA } from '../shared/simulation/simulated-drivers.ts';
import { DIST, tauscore, timedProcess } from './processes.ts';
import type { Setting } from './setting.ts';
import { printTable, times } from './tables.ts';

const ROUNDS = 21;

type Driver = Record<string, unknown>;

/** CPU microseconds a driver, with one call for each, in the median round. */
function timeScorer(scorer: Scorer, drivers: readonly Driver[], explain: boolean): number {
  const round = (): number => {
    const start = process.cpuUsage();
    for (const driver of drivers) {
      if ('rejected' in scorer.score([driver], { explain })[0]) throw new Error('A driver was rejected.');
    }
    const { user, system } = process.cpuUsage(start);
    return (user + system) / drivers.length;
  };
  return median(Float64Array.from({ length: ROUNDS }, round));
}

/** One driver a call, on the built `tauscore/scorer`. R only predicts the 99 quantiles, and neither sorts nor ranks. */
export async function benchScorer({ seed, folder, rscript }: Setting): Promise<void> {
  const [file, out] = ['scorer.csv', 'scorer'].map((name) => path.join(folder, name));
  tauscore('sample', '--seed', String(seed), '--out', file);
  tauscore('fit', file, '--formula', SIMULATED_FORMULA, '--id', 'id', '--out', out);
  const library: typeof import('../shared/scorecard/scorer.ts') = await import(`${pathToFileURL(DIST)}/scorer.js`);
  const scorer = library.createScorer(fs.readFileSync(path.join(out, 'model.json'), 'utf8'));
  const parsing = { header: true, dynamicTyping: true, skipEmptyLines: true };
  const drivers = Papa.parse<Driver>(fs.readFileSync(file, 'utf8'), parsing).data;

  const script = path.join(import.meta.dirname, 'scorer-peer.R');
  const peer = Number(timedProcess(rscript(), [script, file, SIMULATED_FORMULA]).output);
  printTable(
    'One driver, in CPU time',
    ['Result', 'tauscore', "R's predict", 'Speed-up'],
    [false, true].map((explain) => {
      const ours = timeScorer(scorer, drivers, explain);
      const name = explain ? 'With the explanation too' : 'Score, interval and flags';
      return [name, `${ours.toFixed(2)} µs`, `${peer.toFixed(0)} µs`, times(peer / ours)];
    }),
  );
}
