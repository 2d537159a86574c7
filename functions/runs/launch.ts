import { records, store } from '../runtime/bucket.ts';
import { startExecution } from '../runtime/executions.ts';
import { logger } from '../runtime/telemetry.ts';
import { runIndexPrefix, runKey } from './layout.ts';
import type { Run, RunRequest } from './run-record.ts';

/** S3 lists in one order only, so the index counts down. */
const countdown = (time: string): string => String(9_999_999_999_999 - Date.parse(time));

export async function startRun({ id }: Run): Promise<void> {
  await startExecution(id, { run: id });
  logger.info('Run started.', { run: id });
}

/** Records a run and starts it. Asking again finishes what an interrupted call began, and starts nothing twice. */
export async function launch(request: RunRequest, start = startRun): Promise<Run> {
  const run = await records.getOrCreate<Run>(runKey(request.id), () => ({ ...request, state: 'queued' }));
  if (run.state !== 'queued') return run;
  await store.write(`${runIndexPrefix(run.portfolio)}${countdown(run.requestedAt)}.${run.id}`, '');
  await start(run);
  return run;
}
