import * as z from 'zod';
import { Task } from '../../shared/pipeline/contract.ts';
import { readJson } from '../../shared/storage/object-store.ts';
import { readCurrent } from '../models/current.ts';
import { alert } from '../runtime/alerts.ts';
import { store } from '../runtime/bucket.ts';
import type { Reason } from '../runtime/safe-reasons.ts';
import { fail } from './failure.ts';
import { refusalKey } from './layout.ts';
import { readRun, updateRun } from './run-record.ts';

/** There is no task where the refusal came before one was chosen. */
export const Refusal = z.object({ run: z.string(), task: Task.optional() });

/** Follows a step that found the input or the config at fault. `again` sends the run on to score. */
export async function refuse({ run: id, task }: z.infer<typeof Refusal>): Promise<{ run: string; again: boolean }> {
  const [run, reason] = await Promise.all([readRun(id), readJson<Reason>(store, refusalKey(id))]);
  const again = run.kind === 'nightly' && task === 'fit' && (await readCurrent(run.portfolio)) !== undefined;
  if (again) {
    await alert(`the nightly refit of ${run.portfolio} failed`, [
      `Run ${id} goes on with the current model.`,
      reason.safe,
    ]);
    await updateRun(id, (stored) => ({ ...stored, refit: { outcome: 'failed', reasons: [reason.full] } }));
  } else {
    await fail(run, reason);
  }
  return { run: id, again };
}
