import { InputError } from '../errors.ts';
import { columnFinder, noSuchColumn } from './header.ts';
import { looseKey } from './names.ts';
import type { ReadOptions } from './read-options.ts';
import { type Binding, type ByteSource, startsWith, type TableReader } from './source.ts';
import type { ColumnRequest, InputFile } from './types.ts';

const UNREAD_FORMATS = [
  ['\xd0\xcf\x11\xe0', 'an old .xls workbook, or one with a password'],
  ['\x28\xb5\x2f\xfd', 'compressed with zstd'],
  ['BZh91AY', 'compressed with bzip2'],
  ['\xfd7zXZ', 'compressed with xz'],
  ['ARROW1', 'an Arrow or Feather file'],
  ['Obj\x01', 'an Avro file'],
  ['PARE\x15', 'encrypted Parquet'],
  ['%PDF-', 'a PDF'],
];

/** The columns that Hive-style `key=value` folders give a file. */
export function folderColumns({ relativePath }: InputFile): [name: string, value: string][] {
  const unescaped = (text: string): string =>
    text.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
  return [...relativePath.matchAll(/([^/=]+)=([^/]*)\//g)].map(([, name, value]) => [
    unescaped(name),
    value === '__HIVE_DEFAULT_PARTITION__' ? '' : unescaped(value),
  ]);
}

export const isWorkbook = ({ head }: ByteSource): boolean => startsWith(head, 'PK\x03\x04');

/** Goes by content, not extension. `names` help to find the header. Gives nothing for an empty file. */
export async function openTable(
  source: ByteSource,
  names: readonly string[],
  options: ReadOptions,
): Promise<TableReader | undefined> {
  const { head } = source;
  if (head.length === 0) return undefined;
  // A CSV header could start with PAR1 too, but text has no zero bytes.
  if (startsWith(head, 'PAR1') && head.includes(0)) {
    return (await import('./parquet/parquet-table.ts')).openParquet(source);
  }
  const keys = new Set(names.map(looseKey));
  if (isWorkbook(source)) return (await import('./xlsx/xlsx-table.ts')).openXlsx(source, keys, options.sheet);
  const unread = UNREAD_FORMATS.find(([magic]) => startsWith(head, magic));
  if (unread)
    throw new InputError(`${source.name} is ${unread[1]}. Save it as Parquet, CSV (plain or gzipped) or xlsx.`);
  return (await import('./csv/csv-table.ts')).openCsv(source, keys);
}

export function bindColumns({ header }: TableReader, file: InputFile, requests: readonly ColumnRequest[]): Binding[] {
  const folders = folderColumns(file);
  const folderNames = folders.map(([name]) => name);
  const [inHeader, inFolders] = [columnFinder(header, file.name), columnFinder(folderNames, file.name)];
  return requests.map((request) => {
    const position = inHeader(request.name);
    if (position >= 0) return { ...request, position };
    const folder = folders[inFolders(request.name)];
    if (folder) return { ...request, constant: folder[1] };
    throw noSuchColumn(request.name, [...header, ...folderNames], file.name);
  });
}
