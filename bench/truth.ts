import fs from 'node:fs';
import path from 'node:path';
import { whole } from '../shared/wording.ts';
import { tauscore, timedProcess } from './processes.ts';
import type { Setting } from './setting.ts';
import { printTable, type Row, seconds, times } from './tables.ts';
import { errorFromTruth, TRUE_BOOKS, TRUE_TERMS, type TrueBook, trueDrivers } from './true-books.ts';

const ROWS = 20_000;

/** Which of truth-peer.R's laws suits a book. */
function kindOf(name: TrueBook): string {
  if (/counts|never/.test(name)) return 'counts';
  return name.includes('zeros') ? 'zeros' : name.includes('capped') ? 'capped' : 'smooth';
}

/** The second column of a CSV file. */
const scoresIn = (file: string): number[] =>
  fs
    .readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => Number(line.split(',')[1]));

/** The error from the true percentile, and the time from file to file, beside gamlss's. */
export function benchTruth({ folder, seed, rscript }: Setting): void {
  const [input, out, theirs] = ['book.csv', 'result', 'peer.csv'].map((name) => path.join(folder, name));
  function* rows(): Generator<Row> {
    for (const name of Object.keys(TRUE_BOOKS) as TrueBook[]) {
      const drivers = trueDrivers(name, ROWS, seed);
      const lines = drivers.map(({ id, km, urban, region, y }) => [id, km, urban, region, y].join());
      fs.writeFileSync(input, `id,km,urban,region,y\n${lines.join('\n')}\n`);
      const formula = `${kindOf(name) === 'capped' ? 'y' : 'log(y)'} ~ ${TRUE_TERMS}`;
      const errorOf = (file: string): string => errorFromTruth(drivers, scoresIn(file)).toFixed(1);
      function ours(...flags: string[]): { error: string; seconds: number } {
        const run = tauscore(
          'run',
          input,
          '--formula',
          formula,
          '--id',
          'id',
          '--format',
          'csv',
          '--out',
          out,
          ...flags,
        );
        return { error: errorOf(path.join(out, 'scores/part-00000.csv')), seconds: run.seconds };
      }
      const [auto, plain] = [ours(), ours('--method', 'plain', '--evidence', 'off')];
      const peer = timedProcess(rscript(), [
        path.join(import.meta.dirname, 'truth-peer.R'),
        input,
        theirs,
        kindOf(name),
      ]);
      yield [
        name,
        auto.error,
        plain.error,
        errorOf(theirs),
        seconds(auto.seconds),
        seconds(peer.seconds),
        times(peer.seconds / auto.seconds),
      ];
    }
  }
  const header = ['Book', 'RMSE, auto', 'RMSE, plain', 'RMSE, gamlss', 'tauscore', 'gamlss', 'Speed-up'];
  printTable(`Error from the true percentile, ${whole(ROWS)} drivers`, header, rows());
}
