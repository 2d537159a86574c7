import fs from 'node:fs';
import path from 'node:path';
import { sum } from '../shared/numeric/vectors.ts';
import { runFlow } from '../shared/pipeline/flow.ts';
import { type StepName, type StepRunner, stepRunner } from '../shared/pipeline/steps.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import type { ObjectStore } from '../shared/storage/object-store.ts';
import { runArguments, simulated } from './portfolios.ts';
import { tauscoreWithMemory } from './processes.ts';
import type { Setting } from './setting.ts';
import { grouped, printTable, type Row, seconds, times } from './tables.ts';

const SIZES = [1_000_000, 10_000_000, 50_000_000];
const BYTES_PER_SECOND = 50e6;
/** The stack's defaults, and dollars in us-east-1. docs/cost.md has their source. */
const LAMBDA = { concurrency: 10, gigabytes: 2, gigabyteSecond: 0.0000133334, transition: 0.025e-3 };
const S3 = { write: 0.005e-3, read: 0.0004e-3 };

interface Call {
  readonly step: StepName;
  seconds: number;
  bytes: number;
  reads: number;
  writes: number;
}

function metered(store: ObjectStore, call: Call): ObjectStore {
  return {
    ...store,
    async read(key, options) {
      const bytes = await store.read(key, options);
      call.bytes += bytes.length;
      call.reads++;
      return bytes;
    },
    async write(key, body) {
      await store.write(key, body);
      const size = (await store.head(key))?.size ?? 0;
      call.bytes += size;
      call.writes++;
    },
  };
}

/** The steps as the cloud divides them, with one fit for each anchor, but one after another on this thread. */
async function callsOf(setting: Setting, rows: number): Promise<Call[]> {
  const { file, formula } = simulated(setting, rows);
  const work = `${path.join(setting.folder, 'steps')}/`;
  const calls: Call[] = [];
  let turn: Promise<unknown> = Promise.resolve();
  const run: StepRunner = async (step, input) => {
    const before = turn;
    turn = (async () => {
      await before;
      const call = { step, seconds: 0, bytes: 0, reads: 0, writes: 0 };
      const start = performance.now();
      const output = await stepRunner(metered(folderStore(), call))(step, input);
      calls.push({ ...call, seconds: (performance.now() - start) / 1000 });
      return output;
    })();
    return turn as Promise<never>;
  };
  await runFlow({ run, lanes: 99 }, { work, task: 'run', inputs: [{ key: file }], options: { formula, id: 'id' } });
  fs.rmSync(work, { recursive: true });
  return calls;
}

const onLambda = ({ seconds: own, bytes }: Call): number => own + bytes / BYTES_PER_SECOND;

function byStep(calls: readonly Call[]): Call[][] {
  return [...new Set(calls.map(({ step }) => step))].map((name) => calls.filter(({ step }) => step === name));
}

/** With `growth`, for a portfolio that many times as large, in as many calls of that many times the length. */
function projected(rows: number, calls: readonly Call[], growth = 1): Row {
  const longest = (own: readonly Call[]): number => growth * Math.max(...own.map(onLambda));
  const wall = sum(byStep(calls).map((own) => Math.ceil(own.length / LAMBDA.concurrency) * longest(own)));
  const dollars = calls.map(
    (call) =>
      growth *
        (onLambda(call) * LAMBDA.gigabytes * LAMBDA.gigabyteSecond + call.reads * S3.read + call.writes * S3.write) +
      LAMBDA.transition,
  );
  return [
    grouped(rows * growth),
    calls.length,
    seconds(longest(calls)),
    seconds(wall),
    `$${sum(dollars).toPrecision(2)}`,
  ];
}

/** Time and memory as the portfolio grows, and what its steps would take on Lambda. Needs about 15 GB of disk. */
export async function benchScale(setting: Setting): Promise<void> {
  function* runs(): Generator<Row> {
    let first: number | undefined;
    for (const rows of SIZES) {
      const run = tauscoreWithMemory('run', ...runArguments(setting, simulated(setting, rows)));
      first ??= run.seconds;
      yield [grouped(rows), seconds(run.seconds), times(run.seconds / first), `${run.megabytes.toFixed(0)} MB`];
    }
  }
  printTable('Growth, from one Parquet file', ['Drivers', 'Wall time', 'Ratio', 'Peak memory'], runs());

  const measured: Call[][] = [];
  for (const rows of SIZES) measured.push(await callsOf(setting, rows));
  const [largest, rows] = [measured[measured.length - 1], SIZES[SIZES.length - 1]];
  printTable(
    `The longest call of each step, ${grouped(rows)} drivers, one thread`,
    ['Step', 'Calls', 'Time', 'MB moved', 'With those at 50 MB/s'],
    byStep(largest).map((own) => {
      const call = own.reduce((a, b) => (onLambda(b) > onLambda(a) ? b : a));
      return [call.step, own.length, seconds(call.seconds), (call.bytes / 1e6).toFixed(1), seconds(onLambda(call))];
    }),
  );
  printTable(
    'Projected for Lambda',
    ['Drivers', 'Invocations', 'Longest', 'Wall time', 'Cost'],
    [...SIZES.map((size, k) => projected(size, measured[k])), projected(rows, largest, 2)],
  );
}
