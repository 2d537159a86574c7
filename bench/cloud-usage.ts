import { sum } from '../shared/numeric/vectors.ts';
import type { CallRecord, EmulatedStack } from '../test/cloud/emulator/stack.ts';

/** What all the invocations of one function used in one run. */
export interface StepUsage {
  readonly name: string;
  readonly gigabytes: number;
  readonly invocations: number;
  readonly seconds: number;
  readonly reads: number;
  /** With lists and copies, which S3 prices alike. */
  readonly writes: number;
  readonly megabytesRead: number;
  readonly megabytesWritten: number;
}

export interface RunUsage {
  readonly rows: number;
  readonly wallSeconds: number;
  readonly transitions: number;
  readonly steps: readonly StepUsage[];
}

function stepUsage({ lambdas, calls: all }: EmulatedStack, name: string): StepUsage {
  const invocations = lambdas.invocations.filter((invocation) => invocation.name === name);
  const calls = all.filter(({ service, caller }) => service === 's3' && caller === name);
  const requests = (pattern: RegExp): number => calls.filter(({ operation }) => pattern.test(operation)).length;
  const megabytes = (bytes: (call: CallRecord) => number): number => sum(calls.map(bytes)) / 1e6;
  return {
    name,
    gigabytes: lambdas.find(name).properties.MemorySize / 1024,
    invocations: invocations.length,
    seconds: sum(invocations.map(({ milliseconds = Number.NaN }) => milliseconds)) / 1000,
    reads: requests(/^(Get|Head)/),
    writes: requests(/^(Put|Copy|List|Create|Upload|Complete)/),
    megabytesRead: megabytes(({ bytesOut }) => bytesOut),
    megabytesWritten: megabytes(({ bytesIn }) => bytesIn),
  };
}

/** Measures the one run that `start`, or a file dropped beforehand, sets going. */
export async function usageOf(stack: EmulatedStack, rows: number, start?: () => Promise<unknown>): Promise<RunUsage> {
  stack.calls.length = 0;
  stack.lambdas.invocations.length = 0;
  const began = performance.now();
  await start?.();
  await stack.idle();
  const wallSeconds = (performance.now() - began) / 1000;
  const [{ name: run, transitions }] = [...stack.executions.byName.values()].slice(-1);
  const steps = [...new Set(stack.lambdas.invocations.map(({ name }) => name))].map((name) => stepUsage(stack, name));
  const { body } = await stack.request(`GET /runs/${run}`);
  if (body.state !== 'succeeded' || body.rows.scored !== rows) throw new Error(`Not scored: ${JSON.stringify(body)}`);
  return { rows, wallSeconds, transitions, steps };
}
