import fs from 'node:fs';
import path from 'node:path';
import { seededRandom } from '../shared/numeric/random.ts';
import { sum } from '../shared/numeric/vectors.ts';
import { type Flow, runFlow } from '../shared/pipeline/flow.ts';
import { stagesOf } from '../shared/pipeline/stages.ts';
import { runStep, type StepName } from '../shared/pipeline/step-runner.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import type { ObjectStore } from '../shared/storage/object-store.ts';
import type { OutputColumn } from '../shared/table/types.ts';
import { encodeBatches } from '../shared/table/write.ts';
import { whole } from '../shared/wording.ts';
import { type Portfolio, runArguments, simulated } from './portfolios.ts';
import { tauscoreWithMemory } from './processes.ts';
import type { Setting } from './setting.ts';
import { printTable, type Row, seconds, times } from './tables.ts';
import { TRUE_BOOKS, TRUE_TERMS } from './true-books.ts';

const SIZES = [1_000_000, 10_000_000, 50_000_000, 100_000_000];
const STEP_SIZES = [10_000_000, 50_000_000] as const;
const PROJECTED_ROWS = 1e9;
const BYTES_PER_SECOND = 50e6;
const STEPS_OVER_ROWS: readonly StepName[] = ['parse', 'filterRows', 'surveyRows', 'scan', 'score', 'countIds'];
const TERRITORIES = 600;
const BATCH_ROWS = 2 ** 17;

interface Call {
  readonly step: StepName;
  seconds: number;
  bytes: number;
}

interface Measured {
  readonly rows: number;
  readonly calls: readonly Call[];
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
async function callsOf(setting: Setting, { file, formula }: Portfolio): Promise<Call[]> {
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

function longestCall(calls: readonly Call[], step: StepName): Call {
  const none: Call = { step, seconds: 0, bytes: 0 };
  return calls.reduce(
    (longest, call) => (call.step === step && onLambda(call) > onLambda(longest) ? call : longest),
    none,
  );
}

/** Counts in many territories of very unequal sizes, with one wild value. It is written a batch at a time. */
async function hardBook({ folder, seed }: Setting, rows: number): Promise<Portfolio> {
  const random = seededRandom(seed);
  const effects = Array.from({ length: TERRITORIES }, () => 0.25 * random.normal());
  function* batches(): Generator<OutputColumn[]> {
    for (let first = 0; first < rows; first += BATCH_ROWS) {
      const id = Int32Array.from({ length: Math.min(BATCH_ROWS, rows - first) }, (_, row) => first + row);
      const km = Float64Array.from(id, () => Math.round(Math.exp(7.3 + 1.2 * random.normal())) + 1);
      const urban = km.map(() => random.below(1001) / 10);
      const region = id.map(() => (TERRITORIES + 1) ** random.uniform() - 1);
      const sizes = km.map((own, row) => 0.95 * Math.log(own) - 5.5 + 0.008 * urban[row] + effects[region[row]]);
      const y = sizes.map((size) => TRUE_BOOKS.counts.law(size, random).y);
      if (first === 0) urban[0] = 9_999_999;
      const columns = { id, km, urban, y, region: Array.from(region, (code) => `R${code}`) };
      yield Object.entries(columns).map(([name, values]) => ({ name, values }));
    }
  }
  const file = path.join(folder, 'hard.parquet');
  await folderStore().write(file, encodeBatches(batches(), 'parquet'));
  return { file, formula: `y ~ ${TRUE_TERMS}` };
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

/**
 * A step's longest call on a billion rows. One that reads a share of the rows is taken to grow in proportion. Any other
 * follows the line through both sizes, and is level if it fell between them.
 */
function projected(step: StepName, [small, large]: readonly Measured[]): number {
  const [before, time] = [small, large].map(({ calls }) => onLambda(longestCall(calls, step)));
  if (STEPS_OVER_ROWS.includes(step)) return (time * PROJECTED_ROWS) / large.rows;
  return time + (Math.max(time - before, 0) * (PROJECTED_ROWS - large.rows)) / (large.rows - small.rows);
}

function printSteps(book: string, measured: readonly Measured[]): void {
  const { rows, calls } = measured[1];
  printTable(
    `The longest call of each step: ${book}, ${whole(rows)} drivers, one thread`,
    ['Step', 'Calls', 'CPU time', 'MB moved', 'With those at 50 MB/s', `Projected for ${whole(PROJECTED_ROWS)}`],
    [...new Set(calls.map(({ step }) => step))].map((step) => {
      const call = longestCall(calls, step);
      return [
        step,
        calls.filter((each) => each.step === step).length,
        seconds(call.seconds),
        (call.bytes / 1e6).toFixed(1),
        seconds(onLambda(call)),
        seconds(projected(step, measured)),
      ];
    }),
  );
  const refit = calls.filter(({ step }) => stagesOf('fit').some((stage) => stage.step === step));
  console.log(`\nThe steps of a refit moved ${(sum(refit.map(({ bytes }) => bytes)) / 1e9).toFixed(1)} GB.`);
}

/** The steps of two large books, to set beside Lambda's time limit. */
export async function benchSteps(setting: Setting, sizes: readonly [number, number] = STEP_SIZES): Promise<void> {
  const books = {
    "the paper's formula": simulated,
    [`counts in ${TERRITORIES} territories, with a wild value`]: hardBook,
  };
  for (const [name, bookOf] of Object.entries(books)) {
    const measured: Measured[] = [];
    for (const rows of sizes) measured.push({ rows, calls: await callsOf(setting, await bookOf(setting, rows)) });
    printSteps(name, measured);
  }
}
