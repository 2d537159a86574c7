import pMap from 'p-map';
import { store } from '../runtime/bucket.ts';
import { findExecution } from '../runtime/executions.ts';
import { diagnosisIn } from '../runtime/redaction.ts';
import { runIndexPrefix } from './layout.ts';
import { executionOf, findRun, isUnfinished, type Run } from './run-record.ts';

const MISHAPS = new Map([
  ['FAILED', 'failed on a fault that outlasted its retries'],
  ['TIMED_OUT', 'ran out of time'],
  ['ABORTED', 'was stopped'],
]);

/** Why a run that is on record as under way will not finish, if it will not. */
export async function crashOf(run: Run): Promise<string | undefined> {
  const execution = isUnfinished(run) ? await findExecution(executionOf(run)) : undefined;
  const { status = '', error, cause = '', stopDate } = execution ?? {};
  const mishap = MISHAPS.get(status);
  // Just after a redrive, Step Functions may still describe the ending before it.
  if (!mishap || (run.redrive && stopDate && stopDate < new Date(run.redrive.at))) return undefined;
  const what = [error, diagnosisIn(cause)].filter(Boolean).join(': ');
  return `The run ${mishap}${what && ` (${what})`}. To resume it: tauscore cloud redrive ${run.id}`;
}

/** Step Functions does not promise to report every failure, so a record that says "running" is checked. */
export async function statusOf(run: Run): Promise<Run> {
  const crash = await crashOf(run);
  return { ...run, ...(crash && { state: 'failed', reasons: [crash] }), work: undefined };
}

/** Newest first. */
export async function listRuns(portfolio: string, limit: number, after = ''): Promise<{ runs: Run[]; next?: string }> {
  const prefix = runIndexPrefix(portfolio);
  const entries: string[] = [];
  for await (const { key } of store.entries(prefix, { after: prefix + after })) {
    if (entries.push(key.slice(prefix.length)) > limit) break;
  }
  const page = entries.slice(0, limit);
  const runs = await pMap(page, async (entry) => {
    const run = await findRun(entry.slice(entry.indexOf('.') + 1));
    return run ? [await statusOf(run)] : [];
  });
  return { runs: runs.flat(), next: entries.length > limit ? page.at(-1) : undefined };
}
