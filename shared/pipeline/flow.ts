import pMap from 'p-map';
import type { OnShare, PlanInput, RunInput } from './contract.ts';
import { type Stage, stagesOf, type TaskList } from './stages.ts';
import type { StepName } from './step-runner.ts';

export interface Flow {
  /** Runs a stage's step somewhere: on this thread, or on another. `later` are the stages still to come. */
  run(stage: Stage, input: RunInput, later: readonly Stage[], onShare?: OnShare): Promise<unknown>;
  /** How many steps can run at once. */
  readonly workers: number;
  readonly onProgress?: (text: string) => void;
}

/** Runs a task's stages on one machine: all of them, or those up to and with `last`. */
export async function runFlow(flow: Flow, input: PlanInput, last?: StepName): Promise<void> {
  const all = stagesOf(input.task);
  const stages = last ? all.slice(0, all.findIndex(({ step }) => step === last) + 1) : all;
  const lists: Record<string, unknown> = {};
  const listAt = (path: TaskList): object[] =>
    path.split('.').reduce<unknown>((within, key) => (within as typeof lists)[key], lists) as object[];
  for (let k = 0; k < stages.length;) {
    const stage = stages[k];
    const items = stage.each ? listAt(stage.each) : [{ ...input, ...lists, workers: flow.workers }];
    const { onProgress } = flow;
    const onShare =
      onProgress && items.length === 1 ? (share: number) => onProgress(withShare(stage.label, share)) : undefined;
    const run = (item: object): Promise<unknown> =>
      flow.run(stage, { work: input.work, ...item }, stages.slice(k + 1), onShare);
    const [result] = await runEach(flow, stage.label, items, run);
    if (stage.lists) lists[stage.lists] = result;
    const { backTo } = stage;
    k = backTo && listAt(backTo.after).length > 0 ? stages.findIndex(({ step }) => step === backTo.step) : k + 1;
  }
}

const withShare = (label: string, share: number): string => `${label} ${Math.floor(100 * share)}%`;

function runEach(
  { workers, onProgress }: Flow,
  label: string,
  items: readonly object[],
  run: (item: object) => Promise<unknown>,
): Promise<unknown[]> {
  let done = 0;
  const report = (): void => onProgress?.(items.length > workers ? withShare(label, done / items.length) : label);
  if (items.length > 0) report();
  async function counted(item: object): Promise<unknown> {
    const result = await run(item);
    done++;
    report();
    return result;
  }
  return pMap(items, counted, { concurrency: workers });
}
