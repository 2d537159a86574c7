import { availableParallelism } from 'node:os';
import { InputError } from '../shared/errors.ts';
import type { Options } from '../shared/model/options.ts';
import type { Flow } from '../shared/pipeline/flow.ts';
import { type StepName, type StepRunner, stepRunner } from '../shared/pipeline/steps.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import type { ObjectStore } from '../shared/storage/object-store.ts';
import { sharedBlobs, withBlobs } from './shared-blobs.ts';
import type { WorkerReply } from './worker.ts';

/** Under this much input, starting threads takes longer than they save. */
const SMALL_INPUT_BYTES = 2 ** 20;
/** An input that will mostly fit in this is worked on in memory. */
const SHARED_BYTES = 2 ** 28;
/** These are brief, so they run here, while the threads start up or shut down. */
const ON_THIS_THREAD: readonly StepName[] = ['plan', 'agree', 'publish'];

export interface Lanes extends Pick<Flow, 'run' | 'lanes'> {
  /** What the steps have written, as this thread can read it. */
  readonly store: ObjectStore;
  close(): Promise<void>;
}

export async function openLanes(work: string, inputBytes: number, { threads, evidence }: Options): Promise<Lanes> {
  const blobs = sharedBlobs(inputBytes < SHARED_BYTES / 2 ? SHARED_BYTES : 0);
  const store = withBlobs(folderStore(), blobs, work);
  const here = stepRunner(store);
  const lanes = threads ?? availableParallelism();
  if (inputBytes < SMALL_INPUT_BYTES && threads === undefined)
    return { store, run: here, lanes: 1, close: async () => {} };
  const { Tinypool } = await import('tinypool');
  const filename = new URL('./worker.js', import.meta.url).href;
  const pool = new Tinypool({ filename, minThreads: Math.min(lanes, 2), maxThreads: lanes, idleTimeout: 600_000 });
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> => (closed ??= pool.destroy());
  const run: StepRunner = async (name, input) => {
    // Reducing takes one thread, so another is free to load the report's libraries.
    if (name === 'reduce' && evidence === 'on') void import('../shared/report/scoring-report.ts');
    if (name === 'publish') void close();
    if (ON_THIS_THREAD.includes(name)) return (await here(name, input)) as never;
    const reply: WorkerReply = await pool.run({ name, input, blobs });
    if ('failure' in reply)
      throw Object.assign(reply.failure.name === 'InputError' ? new InputError() : new Error(), reply.failure);
    for (const [key, bytes] of reply.blobs.byKey) blobs.byKey.set(key, bytes);
    return reply.output as never;
  };
  return { store, run, lanes, close };
}
