import { availableParallelism } from 'node:os';
import { MessageChannel } from 'node:worker_threads';
import type { Tinypool } from 'tinypool';
import type { Options } from '../shared/config/options.ts';
import { InputError } from '../shared/errors.ts';
import type { OnShare } from '../shared/pipeline/contract.ts';
import type { Flow } from '../shared/pipeline/flow.ts';
import type { Stage } from '../shared/pipeline/stages.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import type { ObjectStore } from '../shared/storage/object-store.ts';
import { sharedBlobs, withBlobs } from './shared-blobs.ts';
import type { WorkerReply, WorkerTask } from './worker.ts';

/** Under this much input, starting threads takes longer than they save. */
const SMALL_INPUT_BYTES = 2 ** 20;
/** An input that will mostly fit in this is worked on in memory. A larger one has an eighth, for its small records. */
const SHARED_BYTES = 2 ** 28;

export interface Workers extends Pick<Flow, 'run' | 'workers'> {
  /** What the steps have written, as this thread can read it. */
  readonly store: ObjectStore;
  close(): Promise<void>;
}

export async function openWorkers(inputBytes: number, { threads, evidence }: Options): Promise<Workers> {
  const blobs = sharedBlobs(inputBytes < SHARED_BYTES / 2 ? SHARED_BYTES : SHARED_BYTES / 8);
  const store = withBlobs(folderStore(), blobs);
  const isSmall = inputBytes < SMALL_INPUT_BYTES && threads === undefined;
  const workers = threads ?? (isSmall ? 1 : availableParallelism());
  // A program that handles Ctrl-C can do so only while this thread is free.
  const needsThread = ({ isBrief, canBeLong }: Stage): boolean =>
    isSmall ? canBeLong === true && process.listenerCount('SIGINT') > 0 : !isBrief;
  let pool: Promise<Tinypool> | undefined;
  let closed: Promise<void> | undefined;
  const start = (): Promise<Tinypool> => (pool ??= startPool(workers));
  const close = async (): Promise<void> => (closed ??= pool?.then((started) => started.destroy()));

  const run: Flow['run'] = async (stage, input, later, onShare) => {
    const { step } = stage;
    if (!needsThread(stage)) {
      // It runs here, while the threads start up or shut down.
      if (later.some(needsThread)) await start();
      else if (later.length === 0) void close();
      const { runStep } = await import('../shared/pipeline/step-runner.ts');
      return runStep(store, step, input, onShare);
    }
    // Choosing one model's anchors takes one core, so another is free to load the report's libraries.
    if (step === 'chooseAnchors' && evidence === 'on') void import('../shared/evidence/report/scoring-report.ts');
    const reply = await runOn(await start(), { step, input, blobs }, onShare);
    if ('failure' in reply)
      throw Object.assign(reply.failure.name === 'InputError' ? new InputError() : new Error(), reply.failure);
    for (const [key, place] of reply.added) blobs.places.set(key, place);
    return reply.output;
  };
  return { store, run, workers, close };
}

async function startPool(threads: number): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool');
  const filename = new URL('./worker.js', import.meta.url).href;
  return new Tinypool({ filename, minThreads: Math.min(threads, 2), maxThreads: threads, idleTimeout: 600_000 });
}

async function runOn(pool: Tinypool, task: WorkerTask, onShare?: OnShare): Promise<WorkerReply> {
  if (!onShare) return pool.run(task);
  const { port1: here, port2: progress } = new MessageChannel();
  here.on('message', onShare);
  try {
    // @ts-expect-error Tinypool takes this type from the wrong overload of `postMessage`.
    return await pool.run({ ...task, progress }, { transferList: [progress] });
  } finally {
    here.close();
  }
}
