import { InputError } from '../errors.ts';
import { isHidden, type ObjectStore } from '../storage/object-store.ts';
import type { InputFile } from './types.ts';

const DOCUMENT = /\.(md|pdf|docx?|pptx?|html?|png|jpe?g|svg|log|ya?ml|ini|py|r|sql|sh|ipynb)$/i;
const CHECKSUM = /(\.(crc|sig|md5|sha\d*)|(^|\.)(md5|sha\d*|check)sums?(\.txt)?)$/i;
/** Athena writes `<query>.csv.metadata` and `<query>-manifest.csv` beside its results. */
const DESCRIPTION = /(\.metadata|-manifest\.csv|(^|[-_.])(manifest|(manifest|schema|metadata|config)\.json))$/i;
const COMPANION = /^((readme|licen[cs]e|notes)(\.txt)?|thumbs\.db)$/i;

/** Whether a path or an S3 key names something that lies beside data: a hidden file, document, checksum or manifest. */
export function isSideFile(relativeKey: string): boolean {
  const name = relativeKey.slice(relativeKey.lastIndexOf('/') + 1);
  return (
    name === '' || isHidden(relativeKey) || [DOCUMENT, CHECKSUM, DESCRIPTION, COMPANION].some((kind) => kind.test(name))
  );
}

/** The inputs that are not read, unless there is nothing else. A hidden input was asked for by name, so it is read. */
export function skippedFiles(files: readonly InputFile[]): Set<InputFile> {
  const skipped = files.filter(({ relativePath }) => !isHidden(relativePath) && isSideFile(relativePath));
  return new Set(skipped.length < files.length ? skipped : []);
}

/** Tables whose folders keep deleted and replaced rows, which only their log tells from the live ones. */
const LOGGED_TABLES = [
  { name: 'a Delta Lake', log: /(?<=^|\/)_delta_log\//, format: 'delta' },
  { name: 'a Hudi', log: /(?<=^|\/)\.hoodie(\/|_partition_metadata)/, format: 'hudi' },
  {
    name: 'an Iceberg',
    log: /(?<=^|\/)metadata\/([^/]*\.metadata\.json(\.gz)?|snap-[^/]*\.avro)$/,
    format: 'iceberg',
  },
];

/** The refusal for a path or an S3 key that is part of the log of a Delta, Hudi or Iceberg table. */
export function loggedTableError(key: string): InputError | undefined {
  const table = LOGGED_TABLES.find(({ log }) => log.test(key));
  if (!table) return undefined;
  return new InputError(
    `${key.slice(0, key.search(table.log)) || './'} is ${table.name} table, whose files also hold deleted and replaced rows. ` +
      `Export its live rows to a new folder of Parquet, with UNLOAD in Athena or in Spark with ` +
      `spark.read.format("${table.format}").load(TABLE).write.parquet(FOLDER).`,
  );
}

export function refuseLoggedTable(objects: readonly { readonly key: string }[]): void {
  for (const { key } of objects) {
    const error = loggedTableError(key);
    if (error) throw error;
  }
}

/** Refuses a folder that is the root, a partition or the data of such a table, by looking where the log would be. */
export async function refuseInsideLoggedTable(store: ObjectStore, folder: string): Promise<void> {
  const root = folder.replace(/(?<=^|\/)([^/=]+=[^/]*\/)+$/, '');
  const icebergLog = root.replace(/(?<=^|\/)data\/$/, 'metadata/');
  const logs = [`${root}_delta_log/`, `${root}.hoodie/`, ...(icebergLog === root ? [] : [icebergLog])];
  for (const log of logs) refuseLoggedTable(await store.list(log));
}
