import { type StepInput, type StepName, stepRunner } from '../shared/pipeline/steps.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import { type SharedBlobs, withBlobs } from './shared-blobs.ts';

export interface WorkerTask {
  readonly name: StepName;
  readonly input: StepInput<StepName>;
  readonly blobs: SharedBlobs;
}

/** An error goes back as plain data, as one that is thrown loses its name and code between threads. */
export type WorkerReply =
  { readonly output: unknown; readonly blobs: SharedBlobs } | { readonly failure: Partial<NodeJS.ErrnoException> };

export default async function runTask({ name, input, blobs }: WorkerTask): Promise<WorkerReply> {
  try {
    return { output: await stepRunner(withBlobs(folderStore(), blobs, input.work))(name, input), blobs };
  } catch (error) {
    const { name, message, stack, code, path } = error as NodeJS.ErrnoException;
    return { failure: { name, message, stack, code, path } };
  }
}
