import type { MessagePort } from 'node:worker_threads';
import type { RunInput } from '../shared/pipeline/contract.ts';
import { runStep, type StepName } from '../shared/pipeline/step-runner.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import { type Places, type SharedBlobs, withBlobs } from './shared-blobs.ts';

export interface WorkerTask {
  readonly step: StepName;
  readonly input: RunInput;
  readonly blobs: SharedBlobs;
  /** Takes the share of the step that is done. */
  readonly progress?: MessagePort;
}

/** An error goes back as plain data, as one that is thrown loses its name and code between threads. */
export type WorkerReply =
  { readonly output: unknown; readonly added: Places } | { readonly failure: Partial<NodeJS.ErrnoException> };

export default async function runTask({ step, input, blobs, progress }: WorkerTask): Promise<WorkerReply> {
  try {
    const added: Places = new Map();
    const output = await runStep(withBlobs(folderStore(), blobs, added), step, input, (share) =>
      progress?.postMessage(share),
    );
    return { output, added };
  } catch (error) {
    const { name, message, stack, code, path } = error as NodeJS.ErrnoException;
    return { failure: { name, message, stack, code, path } };
  }
}
