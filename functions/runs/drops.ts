import * as z from 'zod';
import { isSideFile } from '../../shared/table/data-files.ts';
import { launch } from './launch.ts';
import { reportMisplaced } from './misplaced.ts';
import { dropId, PortfolioName } from './run-id.ts';

const CreatedObject = z.object({ key: z.string(), size: z.number(), versionId: z.string() });

const Notification = z.union([
  z.object({ Records: z.array(z.object({ s3: z.object({ object: CreatedObject }) })) }),
  z.object({ Event: z.literal('s3:TestEvent') }).transform(() => ({ Records: [] })),
]);

async function startDrop({ key: encodedKey, size, versionId: version }: z.infer<typeof CreatedObject>): Promise<void> {
  const key = decodeURIComponent(encodedKey.replaceAll('+', ' '));
  if (isSideFile(key)) return;
  const portfolio = PortfolioName.safeParse(/^incoming\/([^/]*)\//.exec(key)?.[1]).data;
  if (!portfolio) return reportMisplaced(key, version, 'incoming/<portfolio>/<file>');
  const id = dropId(portfolio, key, version);
  await launch({ id, portfolio, kind: 'drop', requestedAt: new Date().toISOString(), file: { key, version, size } });
}

/** Starts a run for each file in one of S3's notifications. */
export async function startDrops(message: string): Promise<void> {
  for (const { s3 } of Notification.parse(JSON.parse(message)).Records) await startDrop(s3.object);
}
