import * as z from 'zod';
import { fail } from './failure.ts';
import { RunId } from './run-id.ts';
import { findRun } from './run-record.ts';
import { crashOf } from './status.ts';

/** EventBridge's report that an execution has ended. */
export const ExecutionEnded = z.object({ detail: z.object({ input: z.string() }) });

export const runIdIn = ({ detail }: z.infer<typeof ExecutionEnded>): string | undefined =>
  RunId.safeParse(JSON.parse(detail.input)?.run).data;

/**
 * The state machine catches no fault, as only an uncaught one can be redriven from the step where it struck.
 * So the reason is written from outside. The report may come late or twice, hence the second look at the execution.
 */
export async function recordCrash(event: z.infer<typeof ExecutionEnded>): Promise<void> {
  const id = runIdIn(event);
  const run = id && (await findRun(id));
  const crash = run && (await crashOf(run));
  if (crash) await fail(run, { full: crash, safe: crash });
}
