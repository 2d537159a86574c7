import { type StepInput, type StepName, stepRunner } from '../shared/pipeline/steps.ts';
import { folderStore } from '../shared/storage/folder-store.ts';

export interface WorkerTask {
  readonly name: StepName;
  readonly input: StepInput<StepName>;
}

/** An error goes back as plain data, as one that is thrown loses its name and code between threads. */
export type WorkerReply = { readonly output: unknown } | { readonly failure: Partial<NodeJS.ErrnoException> };

const run = stepRunner(folderStore());

export default async function runTask(task: WorkerTask): Promise<WorkerReply> {
  try {
    return { output: await run(task.name, task.input) };
  } catch (error) {
    const { name, message, stack, code, path } = error as NodeJS.ErrnoException;
    return { failure: { name, message, stack, code, path } };
  }
}
