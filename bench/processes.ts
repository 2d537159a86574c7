import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { median } from '../shared/numeric/order-statistics.ts';
import { PEER_ENV } from './peers.ts';

export const DIST = path.resolve(import.meta.dirname, '../dist');

export interface Measured {
  /** Wall time, start-up included. */
  readonly seconds: number;
  readonly output: string;
}

export function timedProcess(program: string, args: readonly string[]): Measured {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { env: PEER_ENV, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${stderr}`);
  return { seconds: (performance.now() - start) / 1000, output: stdout };
}

export const tauscore = (...args: string[]): Measured =>
  timedProcess(process.execPath, [path.join(DIST, 'cli.js'), ...args]);

const REPORT_MEMORY =
  'data:text/javascript,import { isMainThread } from "node:worker_threads";' +
  'if (isMainThread) process.on("exit", () => console.log(process.resourceUsage().maxRSS));';

/** With the peak resident memory of the process, all threads together. */
export function tauscoreWithMemory(...args: string[]): Measured & { readonly megabytes: number } {
  // A child starts with its parent's peak, so a small shell stands between this process and it.
  const command = [process.execPath, '--import', REPORT_MEMORY, path.join(DIST, 'cli.js'), ...args];
  const measured = timedProcess('sh', ['-c', '"$@"; exit $?', 'sh', ...command]);
  return { ...measured, megabytes: (1024 * Number(measured.output.trim().split('\n').at(-1))) / 1e6 };
}

/** The median seconds of each contender. They take turns, so that a slow spell of the machine falls on all. */
export function race(rounds: number, contenders: readonly (() => { readonly seconds: number })[]): number[] {
  const laps = Array.from({ length: rounds }, () => contenders.map((run) => run().seconds));
  return contenders.map((_, k) => median(Float64Array.from(laps, (lap) => lap[k])));
}
