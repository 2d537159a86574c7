import { availableParallelism } from 'node:os';
import type { Options } from '../shared/config/options.ts';
import { InputError } from '../shared/errors.ts';
import type { Flow } from '../shared/pipeline/flow.ts';
import { runStep } from '../shared/pipeline/step-runner.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import type { ObjectStore } from '../shared/storage/object-store.ts';
import { sharedBlobs, withBlobs } from './shared-blobs.ts';
import type { WorkerReply } from './worker.ts';

/** Under this much input, starting threads takes longer than they save. */
const SMALL_INPUT_BYTES = 2 ** 20;
/** An input that will mostly fit in this is worked on in memory. */
const SHARED_BYTES = 2 ** 28;

export interface Workers extends Pick<Flow, 'run' | 'workers'> {
  /** What the steps have written, as this thread can read it. */
  readonly store: ObjectStore;
  close(): Promise<void>;
}

export async function openWorkers(inputBytes: number, { threads, evidence }: Options): Promise<Workers> {
  const blobs = sharedBlobs(inputBytes < SHARED_BYTES / 2 ? SHARED_BYTES : 0);
  const store = withBlobs(folderStore(), blobs);
  const workers = threads ?? availableParallelism();
  if (inputBytes < SMALL_INPUT_BYTES && threads === undefined)
    return { store, run: ({ step }, input) => runStep(store, step, input), workers: 1, close: async () => {} };
  const { Tinypool } = await import('tinypool');
  const filename = new URL('./worker.js', import.meta.url).href;
  const pool = new Tinypool({ filename, minThreads: Math.min(workers, 2), maxThreads: workers, idleTimeout: 600_000 });
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> => (closed ??= pool.destroy());
  const run: Flow['run'] = async ({ step, each, isBrief }, input, later) => {
    // A brief step runs here, while the threads start up or shut down.
    if (isBrief && later.length === 0) void close();
    if (isBrief) return runStep(store, step, input);
    // A step that runs once takes one core, so another is free to load the report's libraries.
    if (!each && evidence === 'on') void import('../shared/evidence/report/scoring-report.ts');
    const reply: WorkerReply = await pool.run({ step, input, blobs });
    if ('failure' in reply)
      throw Object.assign(reply.failure.name === 'InputError' ? new InputError() : new Error(), reply.failure);
    for (const [key, bytes] of reply.blobs.byKey) blobs.byKey.set(key, bytes);
    return reply.output;
  };
  return { store, run, workers, close };
}
