import { MOST_SCANS } from './scan-tasks.ts';
import { checksumOf, countRepeats, mergeRepeats, type Share } from './workspace/key-files.ts';
import type { InputSchema, KeyFile, Plan, Repeats, RunRecords } from './workspace/records.ts';
import type { Workspace } from './workspace/workspace.ts';

/** Fewer ids are not worth a task of their own. */
const IDS_PER_TASK = 125_000;

/** A formula's run scores just the rows that it was fitted to, unless some have no weight. */
export const areIdsCounted = ({ task, columns }: Plan): boolean =>
  task === 'run' && !columns.card && columns.models[0].weights === undefined;

/** How many tasks count the scored rows' ids. Where they are few, `summarise` does. */
export function idTaskCount(plan: Plan, { rows }: InputSchema): number {
  if (plan.task === 'fit' || plan.columns.id === undefined || areIdsCounted(plan)) return 0;
  const count = Math.min(Math.floor(rows / IDS_PER_TASK), MOST_SCANS);
  return count > 1 ? count : 0;
}

const idFilesOf = (tallies: readonly RunRecords['tally'][]): KeyFile[] => tallies.flatMap(({ idFile }) => idFile ?? []);

/** The repeats in one share of the scored ids. If the fit has counted the same ids, the first share has them all. */
export async function countScoredIds(
  run: Workspace,
  plan: Plan,
  tallies: readonly RunRecords['tally'][],
  share: Share,
): Promise<Repeats> {
  const files = idFilesOf(tallies);
  const fitted = plan.task === 'run' && files.length > 0 ? await run.ofModel(0).get('fitPlan') : undefined;
  if (fitted?.repeatedIds && fitted.keysChecksum === checksumOf(files))
    return mergeRepeats(share.index === 0 ? [fitted.repeatedIds] : []);
  return countRepeats(run, 'ids', files, share);
}

/** Nothing where scoring kept no ids. */
export async function scoredRepeats(
  run: Workspace,
  plan: Plan,
  schema: InputSchema,
  tallies: readonly RunRecords['tally'][],
): Promise<Repeats | undefined> {
  if (idFilesOf(tallies).length === 0) return undefined;
  const count = idTaskCount(plan, schema);
  if (count === 0) return countScoredIds(run, plan, tallies, { index: 0, count: 1 });
  return mergeRepeats(await run.getEach('repeats', Array(count).keys()));
}
