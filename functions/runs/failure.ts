import { MANIFEST } from '../../shared/pipeline/contract.ts';
import { writeJson } from '../../shared/storage/object-store.ts';
import { alert } from '../runtime/alerts.ts';
import { store } from '../runtime/bucket.ts';
import { announce } from '../runtime/event-bus.ts';
import type { Reason } from '../runtime/safe-reasons.ts';
import { errorKey, resultPrefix } from './layout.ts';
import { originOf, type Run, updateRun } from './run-record.ts';

/** Leaves the reason where the result would have been, and says so. The record changes last, so a retry repeats it all. */
export async function fail(run: Run, { full, safe }: Reason): Promise<void> {
  const reasons = [full];
  // A run can fail after its result is whole, for instance while it announces it.
  if (!(await store.head(resultPrefix(run.id) + MANIFEST))) {
    await writeJson(store, errorKey(run.id), { run: run.id, file: run.file?.key, reasons });
  }
  await alert(`a run of ${run.portfolio} failed`, [
    `Run ${run.id} of the portfolio ${run.portfolio} failed.`,
    safe,
    ...(safe === full ? [] : [`For the whole reason: tauscore cloud runs ${run.id}`]),
  ]);
  await announce('Run failed', { ...originOf(run), reasons: [safe] });
  const finishedAt = new Date().toISOString();
  await updateRun(run.id, (stored) =>
    stored.state === 'succeeded' ? stored : { ...stored, state: 'failed', reasons, finishedAt },
  );
}
