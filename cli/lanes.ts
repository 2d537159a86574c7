import { availableParallelism } from 'node:os';
import { InputError } from '../shared/errors.ts';
import type { Flow } from '../shared/pipeline/flow.ts';
import { type StepName, type StepRunner, stepRunner } from '../shared/pipeline/steps.ts';
import type { ObjectStore } from '../shared/storage/object-store.ts';
import type { WorkerReply } from './worker.ts';

/** Under this much input, starting threads takes longer than they save. */
const SMALL_INPUT_BYTES = 2 ** 20;
/** These are brief, so they run here, while the threads start up or shut down. */
const ON_THIS_THREAD: readonly StepName[] = ['plan', 'agree', 'publish'];

export interface Lanes extends Pick<Flow, 'run' | 'lanes'> {
  close(): Promise<void>;
}

/** `threads` is the most to use. */
export async function openLanes(store: ObjectStore, inputBytes: number, threads?: number): Promise<Lanes> {
  const here = stepRunner(store);
  const lanes = threads ?? availableParallelism();
  if (inputBytes < SMALL_INPUT_BYTES && threads === undefined) return { run: here, lanes: 1, close: async () => {} };
  const { Tinypool } = await import('tinypool');
  const filename = new URL('./worker.js', import.meta.url).href;
  const pool = new Tinypool({ filename, minThreads: Math.min(lanes, 2), maxThreads: lanes, idleTimeout: 600_000 });
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> => (closed ??= pool.destroy());
  const run: StepRunner = async (name, input) => {
    // Settling takes one thread, so another is free to load the report's libraries.
    if (name === 'settle') void import('../shared/report/scoring-report.ts');
    if (name === 'publish') void close();
    if (ON_THIS_THREAD.includes(name)) return (await here(name, input)) as never;
    const reply: WorkerReply = await pool.run({ name, input });
    if ('output' in reply) return reply.output as never;
    throw Object.assign(reply.failure.name === 'InputError' ? new InputError() : new Error(), reply.failure);
  };
  return { run, lanes, close };
}
