import { writeJson } from '../../shared/storage/object-store.ts';
import { alert } from '../runtime/alerts.ts';
import { store } from '../runtime/bucket.ts';
import { misplacedKey } from './layout.ts';
import { NAME_RULE } from './names.ts';
import { fileLabel } from './run-id.ts';

/** A file whose key names no portfolio cannot have a run, but it must not be passed over in silence. */
export async function reportMisplaced(key: string, version: string, pattern: string): Promise<void> {
  const report = misplacedKey(fileLabel(key, version, 72));
  await writeJson(store, report, { file: key, reasons: [`${key} does not match ${pattern}. ${NAME_RULE}`] });
  await alert('a file belongs to no portfolio', [`The reason is in ${report}.`]);
}
