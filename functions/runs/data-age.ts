import { CloudOptions } from '../../shared/config/cloud-options.ts';
import { alert } from '../runtime/alerts.ts';
import { DAY } from '../runtime/settings.ts';
import { listedFiles } from './listing.ts';
import type { Pass } from './pass.ts';
import { digest } from './run-id.ts';
import type { DataAge, Run } from './run-record.ts';

const STALE_AFTER_DAYS = 7;

const staleAfter = ({ plan }: Pass): number => CloudOptions.parse(plan.options).staleAfterDays ?? STALE_AFTER_DAYS;

/** `previous` is the last night's: an export job that has stalled may well upload the same book every day. */
export async function dataAgeOf(run: Run, pass: Pass, previous?: DataAge): Promise<DataAge | undefined> {
  const files = await listedFiles(pass);
  const times = files.map(({ uploadedAt }) => uploadedAt).sort();
  const uploadedAt = times.at(-1) ?? run.uploadedAt;
  if (!uploadedAt) return undefined;
  const contents = files.map(({ size, checksum }) => `${size} ${checksum}`).sort();
  const fingerprint = files.length > 0 ? digest(contents, 16) : undefined;
  const changedAt = previous && previous.fingerprint === fingerprint ? previous.changedAt : uploadedAt;
  const ageDays = Math.max(0, Math.floor((Date.parse(pass.startedAt) - Date.parse(changedAt)) / DAY));
  return { uploadedAt, changedAt, ageDays, stale: ageDays >= staleAfter(pass), fingerprint };
}

/** Once for each `staleAfterDays` that pass, and not every night. */
export async function reportStaleBook(run: Run, pass: Pass, data?: DataAge, previous?: DataAge): Promise<void> {
  if (!data?.stale) return;
  const periodsOf = ({ ageDays }: DataAge): number => Math.floor(ageDays / staleAfter(pass));
  if (previous?.stale && previous.changedAt === data.changedAt && periodsOf(previous) >= periodsOf(data)) return;
  await alert(`the book of ${run.portfolio} has stopped changing`, [
    `Run ${run.id} scored a book that last changed ${data.ageDays} days ago, at ${data.changedAt}.`,
    'Check the job that uploads it. If it changes that seldom, raise "staleAfterDays" in its config.',
  ]);
}
