import fs from 'node:fs';
import path from 'node:path';
import { sum } from '../shared/numeric/vectors.ts';
import { type Flow, runFlow } from '../shared/pipeline/flow.ts';
import { stagesOf } from '../shared/pipeline/stages.ts';
import { runStep, type StepName } from '../shared/pipeline/step-runner.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import type { ObjectStore } from '../shared/storage/object-store.ts';
import { whole } from '../shared/wording.ts';
import { runArguments, simulated } from './portfolios.ts';
import { tauscoreWithMemory } from './processes.ts';
import type { Setting } from './setting.ts';
import { printTable, type Row, seconds, times } from './tables.ts';

const SIZES = [1_000_000, 10_000_000, 50_000_000, 100_000_000];
const STEP_ROWS = 50_000_000;
const PROJECTED_ROWS = 1e9;
const BYTES_PER_SECOND = 50e6;

interface Call {
  readonly step: StepName;
  seconds: number;
  bytes: number;
}

function metered(store: ObjectStore, call: Call): ObjectStore {
  return {
    ...store,
    async read(key, options) {
      const bytes = await store.read(key, options);
      call.bytes += bytes.length;

      return bytes;
    },
    async write(key, body) {
      await store.write(key, body);
      const size = (await store.head(key))?.size ?? 0;
      call.bytes += size;
    },
  };
}

/** The steps as the cloud divides them, with one fit for each anchor, but one after another on this thread. */
async function callsOf(setting: Setting, rows: number): Promise<Call[]> {
  const { file, formula } = simulated(setting, rows);
  const work = `${path.join(setting.folder, 'steps')}/`;
  const calls: Call[] = [];
  let turn: Promise<unknown> = Promise.resolve();
  const run: Flow['run'] = async ({ step }, input) => {
    const before = turn;
    turn = (async () => {
      await before;
      const call = { step, seconds: 0, bytes: 0 };
      const start = process.cpuUsage();
      const output = await runStep(metered(folderStore(), call), step, input);
      const { user, system } = process.cpuUsage(start);
      calls.push({ ...call, seconds: (user + system) / 1e6 });
      return output;
    })();
    return turn;
  };
  await runFlow({ run, workers: 99 }, { work, task: 'run', inputs: [{ key: file }], options: { formula, id: 'id' } });
  fs.rmSync(work, { recursive: true });
  return calls;
}

const onLambda = ({ seconds: own, bytes }: Call): number => own + bytes / BYTES_PER_SECOND;

function byStep(calls: readonly Call[]): Call[][] {
  return [...new Set(calls.map(({ step }) => step))].map((name) => calls.filter(({ step }) => step === name));
}

/** Time and memory as the portfolio grows. Needs about 30 GB of disk. */
export function benchGrowth(setting: Setting): void {
  function* runs(): Generator<Row> {
    let first: number | undefined;
    for (const rows of SIZES) {
      const run = tauscoreWithMemory('run', ...runArguments(setting, simulated(setting, rows)));
      first ??= run.seconds;
      yield [whole(rows), seconds(run.seconds), times(run.seconds / first), `${run.megabytes.toFixed(0)} MB`];
    }
  }
  printTable('Growth, from one Parquet file', ['Drivers', 'Wall time', 'Ratio', 'Peak memory'], runs());
}

/** A large portfolio's steps, to set beside Lambda's time limit. The projection has every call grow with the book. */
export async function benchSteps(setting: Setting): Promise<void> {
  const rows = STEP_ROWS;
  const calls = await callsOf(setting, rows);
  printTable(
    `The longest call of each step, ${whole(rows)} drivers, one thread`,
    ['Step', 'Calls', 'CPU time', 'MB moved', 'With those at 50 MB/s', `Projected for ${whole(PROJECTED_ROWS)}`],
    byStep(calls).map((own) => {
      const call = own.reduce((a, b) => (onLambda(b) > onLambda(a) ? b : a));
      return [
        call.step,
        own.length,
        seconds(call.seconds),
        (call.bytes / 1e6).toFixed(1),
        seconds(onLambda(call)),
        seconds((onLambda(call) * PROJECTED_ROWS) / rows),
      ];
    }),
  );
  const refit = calls.filter(({ step }) => stagesOf('fit').some((stage) => stage.step === step));
  console.log(`\nThe steps of a refit moved ${(sum(refit.map(({ bytes }) => bytes)) / 1e9).toFixed(1)} GB.`);
}
