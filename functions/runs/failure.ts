import { MANIFEST } from '../../shared/pipeline/contract.ts';
import { writeJson } from '../../shared/storage/object-store.ts';
import { store } from '../runtime/bucket.ts';
import { errorKey, resultPrefix } from './layout.ts';
import { type Run, updateRun } from './run-record.ts';

/** Leaves the reason where the result would have been, and in the run's status. */
export async function fail(run: Run, reason: string): Promise<void> {
  const reasons = [reason];
  // A run can fail after its result is whole, for instance while it announces it.
  if (!(await store.head(resultPrefix(run.id) + MANIFEST))) {
    await writeJson(store, errorKey(run.id), { run: run.id, file: run.file?.key, reasons });
  }
  const finishedAt = new Date().toISOString();
  await updateRun(run.id, (stored) =>
    stored.state === 'succeeded' ? stored : { ...stored, state: 'failed', reasons, finishedAt },
  );
}
