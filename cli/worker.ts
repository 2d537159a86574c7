import { type StepInput, type StepName, stepRunner } from '../shared/pipeline/steps.ts';
import { folderStore } from '../shared/storage/folder-store.ts';

export interface WorkerTask {
  readonly name: StepName;
  readonly input: StepInput<StepName>;
}

const run = stepRunner(folderStore());

export default ({ name, input }: WorkerTask): Promise<unknown> => run(name, input);
