import path from 'node:path';
import { whole } from '../shared/wording.ts';
import { countBook, fromPyarrow, ofKind, type Portfolio, runArguments, simulated } from './portfolios.ts';
import { type Measured, race, tauscore, timedProcess } from './processes.ts';
import type { Setting } from './setting.ts';
import { printTable, type Row, seconds, times } from './tables.ts';

const [SMALL, LARGE] = [9614, 1_000_000];

function besideR(setting: Setting, portfolio: Portfolio, rounds: number, method = 'pfn'): Row {
  const format = path.extname(portfolio.file).slice(1);
  const script = path.join(import.meta.dirname, 'paper-method.R');
  const scores = path.join(setting.folder, `peer.${format}`);
  const [ours, theirs] = race(rounds, [
    () => tauscore('run', ...runArguments(setting, portfolio), '--format', format),
    () => timedProcess(setting.rscript(), [script, portfolio.file, scores, portfolio.formula, method]),
  ]);
  return [seconds(ours), `${method}, ${seconds(theirs)}`, times(theirs / ours)];
}

/** `tauscore run` with its defaults, file to file, beside an R script that does the paper's method and no more. */
export function benchJob(setting: Setting): void {
  function* papers(): Generator<Row> {
    for (const format of ['parquet', 'csv'] as const) {
      for (const rows of [SMALL, LARGE])
        yield [whole(rows), format, ...besideR(setting, simulated(setting, rows, format), rows === SMALL ? 7 : 3)];
    }
    for (const codec of ['snappy', 'zstd'] as const) {
      const portfolio = fromPyarrow(setting, simulated(setting, LARGE), codec);
      yield [whole(LARGE), `parquet, ${codec} from pyarrow`, ...besideR(setting, portfolio, 3)];
    }
  }
  printTable('The whole job', ['Drivers', 'Files', 'tauscore', 'R', 'Speed-up'], papers());
}

export function benchEvidence(setting: Setting): void {
  const run = runArguments(setting, simulated(setting, LARGE));
  const [on, off] = race(15, [() => tauscore('run', ...run), () => tauscore('run', ...run, '--evidence', 'off')]);
  printTable(
    'The cost of the evidence',
    ['Drivers', 'With', 'Without', 'Added'],
    [[whole(LARGE), seconds(on), seconds(off), `${(100 * (on / off - 1)).toFixed(1)}%`]],
  );
}

export function benchJobKinds(setting: Setting): void {
  // On ties pfn may not finish, so R has the plain interior-point method there.
  const cases = [
    ['heavy-tailed', 6, 'pfn'],
    ['sorted', 6, 'pfn'],
    ['tied counts', 6, 'fn'],
    ['mostly zeros', 6, 'fn'],
    ['categories', 50, 'fn'],
  ] as const;
  function* rows(): Generator<Row> {
    for (const [kind, columns, method] of cases)
      yield [kind, columns, ...besideR(setting, ofKind(setting, kind, 300_000, columns), 1, method)];
  }
  printTable('The whole job, 300,000 rows of other data', ['Data', 'Columns', 'tauscore', 'R', 'Speed-up'], rows());
}

/** Each command's wall time, and its ratio to `run` on the same file. */
export function benchCommands(setting: Setting): void {
  const [model, out] = ['result', 'other'].map((name) => path.join(setting.folder, name));
  const timesAt = (rows: number): [string, string][] => {
    const portfolio = simulated(setting, rows);
    const { file, formula } = portfolio;
    const fitting = [file, '--formula', formula, '--id', 'id', '--out', out];
    const commands: Record<string, string[]> = {
      run: ['run', ...runArguments(setting, portfolio)],
      'run --threads 1': ['run', ...fitting, '--threads', '1'],
      'run --anchors all': ['run', ...fitting, '--anchors', 'all'],
      fit: ['fit', ...fitting],
      score: ['score', file, '--model', model, '--out', out],
      explain: ['explain', file, '--model', model, '--driver', 'SIM00009000'],
      compare: ['compare', file, '--model', model, '--model', model],
      study: ['study', ...fitting],
      sample: ['sample', '--rows', `${rows}`, '--out', `${out}.parquet`],
    };
    const measured = race(
      3,
      Object.values(commands).map((args) => (): Measured => tauscore(...args)),
    );
    return Object.keys(commands).map((name, k) => [
      name,
      `${seconds(measured[k])} (${times(measured[k] / measured[0])})`,
    ]);
  };
  const [small, large] = [SMALL, LARGE].map(timesAt);
  printTable(
    'Each command',
    ['Command', `${whole(SMALL)} drivers`, `${whole(LARGE)} drivers`],
    small.map((row, k) => [...row, large[k][1]]),
  );
}

/** What a first stage costs, and what a second thread gains. */
export function benchCountsAndThreads(setting: Setting): void {
  const run =
    (portfolio: Portfolio, ...flags: string[]) =>
    (): Measured =>
      tauscore('run', ...runArguments(setting, portfolio), ...flags);
  function* rows(): Generator<Row> {
    const [smooth, counts] = race(3, [run(simulated(setting, LARGE)), run(countBook(setting, LARGE))]);
    yield [
      `${whole(LARGE)} counts, against a smooth response`,
      seconds(counts),
      seconds(smooth),
      times(counts / smooth),
    ];
    const book = simulated(setting, 10 * LARGE);
    const [one, two] = race(3, [run(book, '--threads', '1'), run(book, '--threads', '2')]);
    yield [`${whole(10 * LARGE)} drivers on one thread, against two`, seconds(one), seconds(two), times(one / two)];
  }
  printTable('Counts and threads', ['Run', 'Time', 'Against', 'Ratio'], rows());
}
