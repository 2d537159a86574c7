import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { median } from '../shared/numeric/order-statistics.ts';
import { sum } from '../shared/numeric/vectors.ts';
import { simulatedDrivers } from '../shared/simulation/simulated-drivers.ts';
import { encodeBatches } from '../shared/table/write.ts';
import { whole } from '../shared/wording.ts';
import { drivers } from '../test/cloud/books.ts';
import { OFFLINE } from '../test/cloud/emulator/offline.ts';
import { EmulatedStack } from '../test/cloud/emulator/stack.ts';
import { nextNight, Portfolio } from '../test/cloud/portfolio.ts';
import { costOf, projected } from './cloud-cost.ts';
import { type RunUsage, usageOf } from './cloud-usage.ts';
import { DIST } from './processes.ts';
import { printTable, type Row, seconds } from './tables.ts';

const PAPER_ROWS = 9614;
// Two whole shards and eight, so that the line through them has the right number of invocations.
const MEDIUM_ROWS = 500_000;
const LARGE_ROWS = 2_000_000;
const PROJECTED_ROWS = [1_000_000, 10_000_000, 100_000_000];

const WAYS = ['Refit', 'Nightly', 'Parquet drop', 'CSV drop'] as const;
const PRICED = ['Refit', 'Nightly'] as const;
type Runs = Record<(typeof WAYS)[number], RunUsage>;

/** In a fresh process each time, with no compile cache, as in a cold start. */
function importMilliseconds(): number {
  const bundle = JSON.stringify(pathToFileURL(`${DIST}/lambda/instant.mjs`));
  const script = `const start = performance.now(); await import(${bundle}); console.log(performance.now() - start);`;
  const options = { env: { ...OFFLINE, BUCKET: 'bucket' }, encoding: 'utf8' } as const;
  const once = (): number => Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], options));
  return median(Float64Array.from({ length: 9 }, once));
}

async function warmMilliseconds({ stack, name }: Portfolio, count: number, seed: number): Promise<number> {
  const body = JSON.stringify({ drivers: drivers(count, seed) });
  const times = new Float64Array(100);
  for (let attempt = 0; attempt < times.length; attempt++) {
    const { status } = await stack.request(`POST /portfolios/${name}/scores`, { body });
    if (status !== 200) throw new Error(`The scores endpoint answered ${status}.`);
    times[attempt] = stack.lambdas.invocations.at(-1)?.milliseconds ?? Number.NaN;
  }
  return median(times.subarray(20));
}

async function runEachWay(portfolio: Portfolio, rows: number, seed: number): Promise<Runs> {
  const { stack, name } = await portfolio.configure();
  const upload = (area: string, format: 'parquet' | 'csv'): Promise<void> =>
    stack.bucket.write(`${area}/${name}/drivers.${format}`, encodeBatches(simulatedDrivers(rows, seed), format));
  const drop = (format: 'parquet' | 'csv'): Promise<RunUsage> =>
    upload('incoming', format).then(() => usageOf(stack, rows));
  await upload('portfolio', 'parquet');
  return {
    Refit: await usageOf(stack, rows, () => portfolio.startRefit()),
    Nightly: await usageOf(stack, rows, () => stack.lambdas.invoke('nightly', { time: nextNight(), portfolio: name })),
    'Parquet drop': await drop('parquet'),
    'CSV drop': await drop('csv'),
  };
}

function printCosts(small: Runs, medium: Runs, large: Runs): void {
  const line = (way: (typeof PRICED)[number], usage: Parameters<typeof costOf>[0]): Row => {
    const { lambdaSeconds, elapsedSeconds, slowest, dollars } = costOf(usage);
    const parts = Object.values(dollars);
    return [
      ...[way, whole(usage.rows), seconds(lambdaSeconds), seconds(elapsedSeconds)],
      `${slowest.name}, ${seconds(slowest.seconds)}`,
      ...[...parts, sum(parts)].map((amount) => `$${amount.toFixed(4)}`),
    ];
  };
  printTable(
    'Projected cost of a run',
    ['Run', 'Drivers', 'Lambda time', 'Elapsed', 'Slowest invocation', 'Lambda', 'Step Functions', 'S3', 'Total'],
    PRICED.flatMap((way) =>
      [small[way], ...PROJECTED_ROWS.map((rows) => projected(medium[way], large[way], rows))].map((usage) =>
        line(way, usage),
      ),
    ),
  );
  for (const way of PRICED) {
    printTable(
      `Measured steps: ${way.toLowerCase()} run of ${whole(large[way].rows)} drivers`,
      ['Function', 'Invocations', 'Time', 'S3 reads', 'S3 writes and lists', 'MB read', 'MB written'],
      large[way].steps.map((step) => [
        ...[step.name, step.invocations, seconds(step.seconds), step.reads, step.writes],
        ...[step.megabytesRead, step.megabytesWritten].map((megabytes) => megabytes.toFixed(1)),
      ]),
    );
  }
}

/** The bundled handlers in the emulated stack, one invocation at a time. S3 is on loopback, so it has no real latency. */
export async function benchCloud(seed: number): Promise<void> {
  const stack = await EmulatedStack.start({ maxConcurrency: '1' });
  const measure = (name: string, rows: number): Promise<Runs> => runEachWay(new Portfolio(stack, name), rows, seed);
  try {
    await measure('warm-up', PAPER_ROWS);
    const warm = async (count: number): Promise<string> =>
      (await warmMilliseconds(new Portfolio(stack, 'warm-up'), count, seed + 1)).toFixed(2);
    printTable(
      'Instant scores: the bundled handler',
      ['Measure', 'Median ms'],
      [
        ['Import', importMilliseconds().toFixed(0)],
        ['Warm, 1 driver', await warm(1)],
        ['Warm, 1,000 drivers', await warm(1000)],
      ],
    );
    const small = await measure('small', PAPER_ROWS);
    const medium = await measure('medium', MEDIUM_ROWS);
    const large = await measure('large', LARGE_ROWS);
    printTable(
      'Ways in: the emulated stack, warm, one invocation at a time',
      ['Drivers', ...WAYS],
      [small, medium, large].map((runs) => [
        whole(runs.Refit.rows),
        ...WAYS.map((way) => seconds(runs[way].wallSeconds)),
      ]),
    );
    printCosts(small, medium, large);
  } finally {
    await stack.stop();
  }
}
