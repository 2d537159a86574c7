import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { simulatedDrivers } from '../shared/model/simulated-drivers.ts';
import { encodeBatches } from '../shared/table/write.ts';
import { drivers } from '../test/cloud/books.ts';
import { OFFLINE } from '../test/cloud/emulator/offline.ts';
import { type CallRecord, EmulatedStack } from '../test/cloud/emulator/stack.ts';
import { ROOT } from '../test/cloud/emulator/template.ts';
import { Portfolio } from '../test/cloud/portfolio.ts';

/** Dollars in us-east-1. docs/cost.md has the method. */
const PRICE = {
  gigabyteSecond: 0.0000133334,
  invocation: 0.2e-6,
  transition: 0.025e-3,
  write: 0.005e-3,
  read: 0.0004e-3,
};

type Row = readonly (string | number)[];

function printTable(title: string, header: Row, rows: readonly Row[]): void {
  const lines = [header, header.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`);
  console.log(`\n### ${title}\n\n${lines.join('\n')}`);
}

const total = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0);
const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

/** In a fresh process each time, with no compile cache, as in a cold start. */
function importMilliseconds(): number {
  const bundle = JSON.stringify(pathToFileURL(`${ROOT}/dist/lambda/instant.mjs`));
  const script = `const start = performance.now(); await import(${bundle}); console.log(performance.now() - start);`;
  const options = { env: { ...OFFLINE, BUCKET: 'bucket' }, encoding: 'utf8' } as const;
  const once = (): number => Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], options));
  return median(Array.from({ length: 9 }, once));
}

async function warmMilliseconds({ stack, name }: Portfolio, count: number, seed: number): Promise<number> {
  const body = JSON.stringify({ drivers: drivers(count, seed) });
  const times: number[] = [];
  for (let attempt = 0; attempt < 100; attempt++) {
    const { status } = await stack.request(`POST /portfolios/${name}/scores`, { body });
    if (status !== 200) throw new Error(`The scores endpoint answered ${status}.`);
    times.push(stack.lambdas.invocations.at(-1)?.milliseconds ?? Number.NaN);
  }
  return median(times.slice(20));
}

const isPricedAsWrite = ({ operation }: CallRecord): boolean => !/^(Get|Head|Delete|Abort)/.test(operation);

type Amount = 'gigabyteSeconds' | 'reads' | 'writes' | 'read' | 'written';

function stepsOf(stack: EmulatedStack): ({ name: string; seconds: number[] } & Record<Amount, number>)[] {
  const all = stack.lambdas.invocations;
  return [...new Set(all.map(({ name }) => name))].map((name) => {
    const invocations = all.filter((invocation) => invocation.name === name);
    const seconds = invocations.map(({ milliseconds = 0 }) => milliseconds / 1000);
    const calls = stack.calls.filter(({ service, caller }) => service === 's3' && caller === name);
    const writes = calls.filter(isPricedAsWrite).length;
    const gigabytes = stack.lambdas.find(name).properties.MemorySize / 1024;
    const megabytes = (field: 'bytesIn' | 'bytesOut'): number => total(calls.map((call) => call[field])) / 1e6;
    const requests = {
      reads: calls.length - writes,
      writes,
      read: megabytes('bytesOut'),
      written: megabytes('bytesIn'),
    };
    return { name, seconds, gigabyteSeconds: gigabytes * total(seconds), ...requests };
  });
}

/** Prints what each step of one run used, and gives the run's line in the table of costs. */
async function measure(stack: EmulatedStack, title: string, start: () => Promise<unknown>): Promise<Row> {
  stack.calls.length = 0;
  stack.lambdas.invocations.length = 0;
  await start();
  await stack.idle();
  const execution = [...stack.executions.byName.values()].at(-1);
  if (execution?.status !== 'SUCCEEDED') throw new Error(`${title}: the run failed.`);

  const steps = stepsOf(stack);
  printTable(
    title,
    ['Step', 'Invocations', 'Seconds', 'Longest', 'S3 reads', 'S3 writes and lists', 'MB read', 'MB written'],
    steps.map(({ name, seconds, reads, writes, read, written }) => [
      name,
      seconds.length,
      ...[total(seconds), Math.max(...seconds)].map((value) => value.toFixed(2)),
      reads,
      writes,
      ...[read, written].map((value) => value.toFixed(1)),
    ]),
  );
  const sumOf = (field: Amount): number => total(steps.map((step) => step[field]));
  const { transitions } = execution;
  const used = [
    sumOf('gigabyteSeconds'),
    stack.lambdas.invocations.length,
    transitions,
    sumOf('writes'),
    sumOf('reads'),
  ];
  const dollars = total(Object.values(PRICE).map((price, at) => price * used[at]));
  return [title, ...used.map(Math.round), dollars.toFixed(4)];
}

async function measureBook(
  stack: EmulatedStack,
  rows: number,
  seed: number,
): Promise<{ portfolio: Portfolio; costs: Row[] }> {
  const portfolio = await new Portfolio(stack, `book${rows}`).configure();
  const book = encodeBatches(simulatedDrivers(rows, seed), 'parquet');
  await stack.bucket.write(`portfolio/${portfolio.name}/book.parquet`, book);
  const size = `${rows.toLocaleString('en')} rows`;
  const night = { time: '2027-01-02T04:00:00Z', portfolio: portfolio.name };
  const costs = [
    await measure(stack, `Refit, ${size}`, () => portfolio.startRefit()),
    await measure(stack, `Nightly scoring, ${size}`, () => stack.lambdas.invoke('nightly', night)),
  ];
  return { portfolio, costs };
}

/** The bundled handlers in the emulated stack, one invocation at a time. S3 is on loopback, so it has no real latency. */
export async function benchCloud(seed: number): Promise<void> {
  const stack = await EmulatedStack.start({ maxConcurrency: '1' });
  try {
    const small = await measureBook(stack, 9614, seed);
    const large = await measureBook(stack, 1_000_000, seed);
    printTable(
      'Cost of a run (emulated)',
      ['Run', 'GB-seconds', 'Invocations', 'Transitions', 'S3 writes and lists', 'S3 reads', 'Dollars'],
      [...small.costs, ...large.costs],
    );
    printTable(
      'Instant scores, bundled handler',
      ['Measure', 'Median ms'],
      [
        ['Import', importMilliseconds().toFixed(0)],
        ['Warm, 1 driver', (await warmMilliseconds(small.portfolio, 1, seed + 1)).toFixed(2)],
        ['Warm, 1,000 drivers', (await warmMilliseconds(small.portfolio, 1000, seed + 1)).toFixed(1)],
      ],
    );
  } finally {
    await stack.stop();
  }
}
