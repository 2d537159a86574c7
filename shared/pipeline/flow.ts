import pMap from 'p-map';
import type { PlanInput, Published } from './contract.ts';
import type { StepRunner } from './steps.ts';

export interface Flow {
  readonly run: StepRunner;
  /** How many steps can run at once. */
  readonly lanes: number;
  readonly onProgress?: (text: string) => void;
}

/** The order of the steps on one machine. The state machine has the same on AWS. */
export async function runFlow(flow: Flow, input: PlanInput): Promise<Published> {
  const { work, task } = input;
  const shards = await readInput(flow, input);
  if (task !== 'score') {
    await screenInput(flow, work, shards);
    flow.onProgress?.('Choosing anchors');
    const { anchors } = await flow.run('settle', { work });
    // Anchors that share a task share its readings of the rows.
    const tasks = Math.min(flow.lanes, anchors.length);
    await inLanes(flow, 'Fitting', tasks, (lane) =>
      flow.run('fit', { work, percentiles: anchors.filter((_, k) => k % tasks === lane) }),
    );
    await flow.run('reduce', { work });
  }
  if (task !== 'fit') await inLanes(flow, 'Scoring', shards, (shard) => flow.run('score', { work, shard }));
  flow.onProgress?.('Writing the report');
  return flow.run('publish', { work });
}

/** The steps that every job starts with. Returns the number of shards. */
export async function readInput(flow: Flow, input: PlanInput): Promise<number> {
  const { work } = input;
  const { shards } = await flow.run('plan', input);
  await inLanes(flow, 'Reading', shards, (shard) => flow.run('survey', { work, shard }));
  return (await flow.run('agree', { work })).shards;
}

export function screenInput(flow: Flow, work: string, shards: number): Promise<void> {
  return inLanes(flow, 'Checking', shards, (shard) => flow.run('screen', { work, shard }));
}

async function inLanes(
  { lanes, onProgress }: Flow,
  label: string,
  count: number,
  task: (index: number) => Promise<void>,
): Promise<void> {
  let done = 0;
  const report = (): void => onProgress?.(count > lanes ? `${label} ${Math.floor((100 * done) / count)}%` : label);
  report();
  const run = async (index: number): Promise<void> => {
    await task(index);
    done++;
    report();
  };
  await pMap(Array(count).keys(), run, { concurrency: lanes });
}
