import * as z from 'zod';
import { CloudOptions } from '../../shared/config/cloud-options.ts';
import { isInputError } from '../../shared/errors.ts';
import { isHidden } from '../../shared/storage/object-store.ts';
import { isSideFile } from '../../shared/table/data-files.ts';
import { readConfig } from './config.ts';
import { launch } from './launch.ts';
import { incomingPrefix, MARKER } from './layout.ts';
import { reportMisplaced } from './misplaced.ts';
import { dropId, PortfolioName } from './run-id.ts';
import { joinLine } from './turns.ts';

const Upload = z.object({
  eventTime: z.iso.datetime().optional(),
  s3: z.object({ object: z.object({ key: z.string(), size: z.number(), versionId: z.string() }) }),
});

const Notification = z.union([
  z.object({ Records: z.array(Upload) }),
  z.object({ Event: z.literal('s3:TestEvent') }).transform(() => ({ Records: [] })),
]);

/** A config that cannot be read counts as one for files, so that a run starts and says what is wrong with it. */
async function takesFolders(portfolio: string): Promise<boolean> {
  try {
    return CloudOptions.pick({ drops: true }).safeParse(await readConfig(portfolio)).data?.drops === 'folders';
  } catch (error) {
    if (isInputError(error)) return false;
    throw error;
  }
}

async function startDrop({ eventTime, s3: { object } }: z.infer<typeof Upload>): Promise<void> {
  const key = decodeURIComponent(object.key.replaceAll('+', ' '));
  const { size, versionId: version } = object;
  const folder = key.slice(0, key.lastIndexOf('/') + 1);
  const isMarker = key === folder + MARKER && !isHidden(folder);
  if (isSideFile(key) && !isMarker) return;
  const portfolio = PortfolioName.safeParse(/^incoming\/([^/]*)\//.exec(key)?.[1]).data;
  if (!portfolio) return isMarker ? undefined : reportMisplaced(key, version, 'incoming/<portfolio>/<file>');

  // The portfolio's own folder holds every drop there ever was, so it is never one run.
  const isInFolderDrop = folder !== incomingPrefix(portfolio) && (await takesFolders(portfolio));
  if (isMarker !== isInFolderDrop) return;
  const id = dropId(portfolio, isMarker ? folder.slice(0, -1) : key, version);
  const file = isMarker ? { key: folder } : { key, version, size };
  const requestedAt = new Date().toISOString();
  await launch({ id, portfolio, kind: 'drop', requestedAt, file, uploadedAt: eventTime }, joinLine);
}

/** Puts a run in line for each file, or each marked folder, in one of S3's notifications. */
export async function startDrops(message: string): Promise<void> {
  for (const upload of Notification.parse(JSON.parse(message)).Records) await startDrop(upload);
}
