import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { LEVELS } from '../shared/config/levels.ts';
import { sum } from '../shared/numeric/vectors.ts';
import type { Design } from '../shared/quantile/whitening.ts';
import { counted, whole } from '../shared/wording.ts';
import { designOf } from './designs.ts';
import { PEER_ENV } from './peers.ts';
import { race, timedProcess } from './processes.ts';
import type { Setting } from './setting.ts';
import { printTable, type Row, seconds, times } from './tables.ts';

type Case = readonly [kind: string, rows: number, columns: number];

const HEADLINE: Case[] = [
  ['mixed', 100_000, 6],
  ['mixed', 1_000_000, 6],
  ['mixed', 100_000, 50],
  ['mixed', 1_000_000, 20],
];
/** An intercept, five covariates and 300 territories. */
const WIDE: Case[] = [
  ['territories', 20_000, 305],
  ['territories', 100_000, 305],
];
const OTHER_KINDS: Case[] = [
  ['smooth', 9614, 6],
  ['smooth', 1_000_000, 6],
  ['heavy-tailed', 300_000, 10],
  ['skewed', 300_000, 10],
  ['sorted', 300_000, 10],
  ['categories', 100_000, 50],
];
const TIED: Case[] = ['tied counts', 'mostly zeros', 'discrete'].flatMap((kind): Case[] => [
  [kind, 10_000, 6],
  [kind, 100_000, 6],
]);
const ANCHORS = [0.01, 0.08, 0.17, 0.25, 0.33, 0.42, 0.5, 0.58, 0.67, 0.75, 0.83, 0.92, 0.99];
/** An interior-point method stops this near to the optimum, and counts as having reached it. */
const REACHED = 1e-6;
const PATIENCE_SECONDS = 90;

function lossesOf({ x, y, columns }: Design, levels: readonly number[], planes: Float64Array): number[] {
  return levels.map((level, k) => {
    let loss = 0;
    for (let i = 0; i < y.length; i++) {
      let residual = y[i];
      for (let j = 0; j < columns; j++) residual -= x[i * columns + j] * planes[k * columns + j];
      loss += 0.5 * Math.abs(residual) + (level - 0.5) * residual;
    }
    return loss;
  });
}

interface Result {
  readonly method: string;
  readonly seconds: number;
  /** The least and the most, over the levels, by which its loss is above ours, as a share of ours. */
  readonly excess: readonly [number, number];
}

/** Ours beside the fastest of the methods. With `mustReach`, one that misses the optimum does not count. */
function contest(setting: Setting, problem: Case, levels: readonly number[], methods: string[], mustReach = false) {
  const { folder, seed } = setting;
  const design = designOf(...problem, seed);
  for (const [name, values] of Object.entries({ x: design.x, y: design.y, levels: Float64Array.from(levels) }))
    fs.writeFileSync(path.join(folder, name), values);
  const latestLosses = (): number[] =>
    lossesOf(design, levels, new Float64Array(new Uint8Array(fs.readFileSync(path.join(folder, 'planes'))).buffer));

  const script = path.join(import.meta.dirname, 'solver-call.mjs');
  const [ours] = race(3, [() => ({ seconds: Number(timedProcess(process.execPath, [script, folder]).output) })]);
  const ourLosses = latestLosses();
  let best: Result | undefined;
  for (const method of methods) {
    // A method that is already slower than the best is stopped.
    const timeout = Math.round(1000 * Math.min(PATIENCE_SECONDS, 5 + 1.2 * (best?.seconds ?? Infinity)));
    const args = [path.join(import.meta.dirname, 'solver-peer.R'), folder, method];
    const run = spawnSync(setting.rscript(), args, { env: PEER_ENV, encoding: 'utf8', timeout, killSignal: 'SIGKILL' });
    if (run.status !== 0) continue;
    const gaps = latestLosses().map((loss, k) => loss / ourLosses[k] - 1);
    const result: Result = {
      method,
      seconds: Number.parseFloat(run.stdout),
      excess: [Math.min(...gaps), Math.max(...gaps)],
    };
    if (result.excess[0] < -1e-9) throw new Error(`${method} found a lower loss than ours on ${problem}.`);
    if ((!mustReach || result.excess[1] <= REACHED) && !(best && best.seconds < result.seconds)) best = result;
  }
  const [kind, rows, columns] = problem;
  const peer = best
    ? [
        `${best.method}, ${seconds(best.seconds)}`,
        times(best.seconds / ours),
        best.excess.map((gap) => gap.toExponential(0)).join(' to '),
      ]
    : [`none in ${PATIENCE_SECONDS} s`, '', ''];
  const row: Row = [kind, `${whole(rows)} x ${columns}`, seconds(ours), ...peer];
  return { row, ratio: (best?.seconds ?? Number.NaN) / ours };
}

const HEADER = ['Data', 'Size', 'tauscore', 'Peer', 'Speed-up', "Peer's loss over ours"];

/** `fitQuantiles` beside R, in CPU time, on the same simulated rows. */
export function benchSolver(setting: Setting): void {
  const results = HEADLINE.map((problem) => contest(setting, problem, LEVELS, ['pfnb']));
  const mean = Math.exp(sum(results.map(({ ratio }) => Math.log(ratio))) / results.length);
  printTable('99 levels', HEADER, [...results.map(({ row }) => row), ['Geometric mean', '', '', '', times(mean), '']]);
  printTable('13 levels', HEADER, [
    contest(setting, HEADLINE[1], ANCHORS, ['pfn']).row,
    contest(setting, HEADLINE[1], ANCHORS, ['conquer']).row,
  ]);
}

export function benchWide(setting: Setting): void {
  for (const levels of [ANCHORS, [0.5]]) {
    const rows = WIDE.map((problem) => contest(setting, problem, levels, ['sfn']).row);
    printTable(`${counted(levels.length, 'level')}, 300 territories`, HEADER, rows);
  }
}

export function benchKinds(setting: Setting): void {
  function* rows(problems: readonly Case[], methods: string[], mustReach: boolean): Generator<Row> {
    for (const problem of problems) yield contest(setting, problem, LEVELS, methods, mustReach).row;
  }
  printTable('99 levels, other data', HEADER, rows(OTHER_KINDS, ['pfnb'], false));
  printTable('99 levels, tied data', HEADER, rows(TIED, ['pfnb', 'fn', 'pfn', 'br'], true));
}
