import type { ObjectStore } from '../../shared/storage/object-store.ts';
import type { S3Object } from '../../shared/storage/s3-store.ts';
import { isSideFile } from '../../shared/table/data-files.ts';
import { counted } from '../../shared/wording.ts';
import { records, store } from '../runtime/bucket.ts';
import { SafeInputError } from '../runtime/safe-reasons.ts';
import { listingKey, MARKER } from './layout.ts';
import type { Pass } from './pass.ts';

const dataIn = (folder: string, objects: readonly S3Object[]): S3Object[] =>
  objects.filter(({ key }) => !isSideFile(key.slice(folder.length)));

/** A marker vouches only for the files that were there before it. */
function checkMarker(folder: string, objects: readonly S3Object[]): void {
  const marker = objects.find(({ key }) => key === folder + MARKER);
  const later = dataIn(folder, objects).filter(({ uploadedAt }) => marker && uploadedAt > marker.uploadedAt);
  if (marker && later.length === 0) return;
  const problem = marker ? `${counted(later.length, 'file')} newer than its ${MARKER}` : `no ${MARKER}`;
  throw new SafeInputError(
    `The folder has ${problem}, so its upload may not be complete. Upload ${MARKER} after the last file.`,
  );
}

/** Lists each folder once for a pass. An attempt that was given up for lost may yet finish, and must plan the same files. */
export const listingOnce = ({ plan, markedFolder }: Pass): ObjectStore => ({
  ...store,
  async list(folder) {
    const found = await store.list(folder);
    if (found.length === 0) return found;
    const objects = await records.getOrCreate(listingKey(plan.work, folder), () => found);
    if (folder === markedFolder) checkMarker(folder, objects);
    return objects;
  },
});

/** The data files that a pass found in its folder. There are none where it read a single file. */
export async function listedFiles({ plan }: Pass): Promise<S3Object[]> {
  const [{ key }] = plan.inputs;
  const objects = key.endsWith('/') ? await records.get<S3Object[]>(listingKey(plan.work, key)) : undefined;
  return dataIn(key, objects ?? []);
}
