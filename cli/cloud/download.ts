import pMap from 'p-map';
import type { Publication } from '../../functions/runs/latest.ts';
import { errorKey, heldKey, latestKey, resultPrefix } from '../../functions/runs/layout.ts';
import { writeResult } from '../../local/result-folder.ts';
import { InputError } from '../../shared/errors.ts';
import { MANIFEST, type Manifest, outputPrefix } from '../../shared/pipeline/contract.ts';
import { folderStore } from '../../shared/storage/folder-store.ts';
import { isHidden } from '../../shared/storage/object-store.ts';
import type { S3Store } from '../../shared/storage/s3-store.ts';
import { oneLine } from './runs.ts';

// All from the bucket, so that it serves a reader whether or not there is an API.

interface Note {
  readonly reasons: string[];
  /** Where a held result waits. */
  readonly preview?: string;
}

async function findJson<Content>(bucket: S3Store, key: string): Promise<Content | undefined> {
  const found = await bucket.download(key);
  return found && JSON.parse(new TextDecoder().decode(found.bytes));
}

export async function latestRun(bucket: S3Store, portfolio: string): Promise<string> {
  const latest = await findJson<Publication>(bucket, latestKey(portfolio));
  if (!latest)
    throw new InputError(`${portfolio} has no published night. Give a run's id: tauscore cloud runs ${portfolio}`);
  return latest.run;
}

async function locate(bucket: S3Store, run: string): Promise<{ prefix: string; heldFor?: string[] }> {
  if (await bucket.head(resultPrefix(run) + MANIFEST)) return { prefix: resultPrefix(run) };
  const failure = await findJson<Note>(bucket, errorKey(run));
  if (failure) throw new InputError([`${run} failed, and has no result.`, ...failure.reasons.map(oneLine)]);
  const held = await findJson<Note>(bucket, heldKey(run));
  if (!held?.preview) throw new InputError(`${run} has no result: it is under way, has expired, or never was.`);
  return { prefix: held.preview, heldFor: held.reasons };
}

/** Writes a run's result as a local run would. A held one is written too, and the reasons for its hold are given. */
export async function download(bucket: S3Store, run: string, out: string): Promise<Manifest & { heldFor?: string[] }> {
  const { prefix, heldFor } = await locate(bucket, run);
  const manifest = await findJson<Manifest>(bucket, prefix + MANIFEST);
  if (!manifest) throw new InputError(`${run} was held, and its files have expired. Run it again.`);
  const { files } = manifest;
  // A segment that starts with a dot is how a name would climb out of the folder.
  if (files.some((file) => isHidden(file.replaceAll('\\', '/')))) {
    throw new InputError(`${prefix}${MANIFEST} names a file that no result has.`);
  }
  await writeResult({ out, inputs: [], files: [...files] }, async (work) => {
    const copy = async (file: string): Promise<void> =>
      folderStore().write(outputPrefix(work) + file, await bucket.read(prefix + file));
    await pMap([...files, MANIFEST], copy, { concurrency: 8 });
  });
  return { ...manifest, heldFor };
}
