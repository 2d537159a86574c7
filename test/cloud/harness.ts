import { afterAll, afterEach, expect } from 'vitest';
import { ID_START } from './books.ts';
import { OPERATOR } from './emulator/policies.ts';
import { EmulatedStack } from './emulator/stack.ts';
import { departureOf } from './openapi.ts';
import { type Files, Portfolio } from './portfolio.ts';

export const MAX_PAYLOAD = 256 * 1024;
export const MAX_HISTORY = 15_000;

function expectManifestsLast({ calls }: EmulatedStack): void {
  const published = new Set<string>();
  for (const { role, key, isWrite, status } of calls) {
    const [, result, file] = /^(results\/[^/]+\/[^/]+\/)(.+)/.exec(key) ?? [];
    if (!result || role === OPERATOR || !isWrite || status >= 300) continue;
    expect(published.has(result), `${key} was written after its manifest`).toBe(false);
    if (file === 'manifest.json') published.add(result);
  }
}

/** A stack for one test file, with the checks that must hold after every test, whatever it did. */
export async function checkedStack(context: object = {}, app?: string): Promise<EmulatedStack> {
  const stack = await EmulatedStack.start({ maxConcurrency: '2', ...context }, app);
  afterAll(() => stack.stop());
  afterEach(async () => {
    stack.intercept = undefined;
    stack.lambdas.beforeInvoke = undefined;
    stack.queues.deliveries = 1;
    stack.versioning.backdating = 0;
    await stack.idle();
    const executions = [...stack.executions.byName.values()];
    expect(stack.denials.splice(0)).toEqual([]);
    expect(stack.exchanges.splice(0).flatMap((exchange) => departureOf(exchange) ?? [])).toEqual([]);
    expect(await stack.queues.takeDeadLetters()).toEqual([]);
    expectManifestsLast(stack);
    for (const { largestPayload, historyEvents } of executions) {
      expect(largestPayload).toBeLessThan(MAX_PAYLOAD);
      expect(historyEvents).toBeLessThan(MAX_HISTORY);
    }
    const exposed = [
      stack.lambdas.logs,
      JSON.stringify([stack.alerts, stack.events]),
      ...executions.map((e) => e.history),
    ];
    expect(exposed.flatMap((text) => text.split('\n')).filter((line) => line.includes(ID_START))).toEqual([]);
  });
  return stack;
}

export async function portfolioWith(stack: EmulatedStack, name: string, book: Files, options = {}): Promise<Portfolio> {
  return (await new Portfolio(stack, name).configure(options)).upload('portfolio', book);
}

/** A portfolio with a current model. */
export async function fittedPortfolio(
  stack: EmulatedStack,
  name: string,
  book: Files,
  options = {},
): Promise<Portfolio> {
  const portfolio = await portfolioWith(stack, name, book, options);
  expect(await portfolio.refit()).toMatchObject({ state: 'succeeded', refit: { outcome: 'promoted' } });
  return portfolio;
}

export const invocationsOf = (stack: EmulatedStack, name: string, run: string) =>
  stack.lambdas.invocations.filter((invocation) => invocation.name === name && invocation.event.run === run);

export const alertsAbout = (stack: EmulatedStack, run: string) =>
  stack.alerts.filter(({ message }) => message.includes(run));

export const eventsOf = (stack: EmulatedStack, run: string) => stack.events.filter(({ Detail }) => Detail.run === run);

/** Holds the first invocation of a function until `resume` is called. */
export function pauseAt(stack: EmulatedStack, name: string): { reached: Promise<void>; resume: () => void } {
  const [reached, resumed] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  stack.lambdas.beforeInvoke = (invocation) => {
    if (invocation.name !== name) return;
    stack.lambdas.beforeInvoke = undefined;
    reached.resolve();
    return resumed.promise;
  };
  return { reached: reached.promise, resume: resumed.resolve };
}

/** Holds the first two writes to a key until both have arrived, so that each was decided on the same old state. */
export function collideAt(stack: EmulatedStack, key: string): void {
  const both = Promise.withResolvers<undefined>();
  let arrived = 0;
  stack.intercept = (call) => {
    if (call.key !== key || !call.isWrite) return undefined;
    if (++arrived === 2) both.resolve(undefined);
    return both.promise;
  };
}
