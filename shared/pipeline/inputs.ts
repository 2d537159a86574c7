import { InputError } from '../errors.ts';
import { isHidden, type ObjectStore, type StoredObject } from '../storage/object-store.ts';
import { refuseInsideLoggedTable, refuseLoggedTable } from '../table/data-files.ts';
import type { InputFile } from '../table/types.ts';
import { listed } from '../wording.ts';
import type { InputLocation } from './contract.ts';

/** The object as the source pins it, or as it is now. */
export async function pinned(store: ObjectStore, { key, version, size }: InputLocation): Promise<StoredObject> {
  const object = version !== undefined && size !== undefined ? { key, version, size } : await store.head(key);
  if (!object) throw new InputError(`${key} does not exist, or is not an ordinary file. Check its path.`);
  return { ...object, version: version ?? object.version };
}

/** The files of some files and folders, each once, in name order. */
export async function listInputs(store: ObjectStore, sources: readonly InputLocation[]): Promise<InputFile[]> {
  const files = new Map<string, InputFile>();
  for (const folder of new Set(sources.map(({ key }) => key.slice(0, key.lastIndexOf('/') + 1)))) {
    await refuseInsideLoggedTable(store, folder);
  }
  for (const source of sources) {
    const isFolder = source.key.endsWith('/');
    const objects = isFolder ? await store.list(source.key) : [await pinned(store, source)];
    refuseLoggedTable(objects);
    const start = isFolder ? source.key.length : source.key.lastIndexOf('/') + 1;
    const found = objects
      .map((object) => ({ ...object, name: object.key, relativePath: object.key.slice(start) }))
      .filter(({ key, relativePath }) => !isFolder || !(key.endsWith('/') || isHidden(relativePath)));
    if (found.length === 0) throw new InputError(`The folder ${source.key} holds no data files.`);
    for (const { identity, ...file } of found) {
      // Of a file's names its own is kept, and not a link's, as the folders in it may be columns.
      const isOwnName = identity?.endsWith(`/${file.relativePath}`) ?? true;
      if (isOwnName || !files.has(identity ?? file.key)) files.set(identity ?? file.key, file);
    }
  }
  return [...files.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
}

export function noRows(files: readonly { readonly name: string }[]): InputError {
  return new InputError(
    `There are no data rows in ${listed(
      files.map(({ name }) => name),
      3,
    )}.`,
  );
}
