import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { threadId } from 'node:worker_threads';
import { InputError } from '../errors.ts';
import { type Body, isHidden, type ObjectStore, type ReadOptions, type StoredObject } from './object-store.ts';

// Files are read and written by blocking calls, as handing each call to another thread costs more than the call does.
// The event loop has a turn before each read or piece, so that Ctrl-C is still heard.

/** Tells this thread's unfinished files apart. */
let writes = 0;

const versionOf = (stats: Stats): string => `${stats.size}-${stats.mtimeMs}`;

async function statOf(file: string): Promise<Stats | undefined> {
  try {
    return await fs.stat(file);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** The same for every name of one file. */
async function identityOf(file: string, stats: Stats): Promise<string> {
  return stats.nlink > 1 ? `${stats.dev}:${stats.ino}:${versionOf(stats)}` : fs.realpath(file);
}

/** Makes a folder and any that it lies in, and returns those it made. Node's own way hides why it failed, or never ends. */
export function makeFolders(folder: string): string[] {
  const whole = path.resolve(folder);
  if (existsSync(whole)) return [];
  const made = path.dirname(whole) === whole ? [] : makeFolders(path.dirname(whole));
  try {
    mkdirSync(whole);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // Another thread may have made it meanwhile.
    if (code === 'EEXIST' && existsSync(whole)) return made;
    throw code === 'ENOENT'
      ? new InputError(`${path.dirname(whole)} cannot be written to. Choose another folder.`)
      : error;
  }
  return [...made, whole];
}

async function writePieces(
  name: string,
  pieces: Iterable<string | Uint8Array> | AsyncIterable<Uint8Array>,
): Promise<void> {
  const file = openSync(name, 'w');
  try {
    for await (const piece of pieces) {
      await setImmediate();
      writeFileSync(file, piece);
    }
  } finally {
    closeSync(file);
  }
}

/** The file system as an object store. A key is a path: absolute, or relative to `root`. */
export function folderStore(root = '.'): ObjectStore {
  const pathOf = (key: string): string => path.resolve(root, key);

  async function objectOf(key: string, stats?: Stats): Promise<StoredObject | undefined> {
    if (!stats?.isFile()) return undefined;
    return { key, size: stats.size, version: versionOf(stats), identity: await identityOf(pathOf(key), stats) };
  }

  /** Follows links, but not into a folder that it is already within. */
  async function walk(prefix: string, within: readonly string[]): Promise<StoredObject[]> {
    const real = await fs.realpath(pathOf(prefix));
    if (within.includes(real)) return [];
    const found = (await fs.readdir(real, { withFileTypes: true })).map(async (entry) => {
      const key = prefix + entry.name;
      const stats = await statOf(pathOf(key));
      if (!stats && entry.isSymbolicLink() && !isHidden(entry.name))
        throw new InputError(`${key} is a link to something that does not exist. Restore that, or remove the link.`);
      return stats?.isDirectory() ? walk(`${key}/`, [...within, real]) : ((await objectOf(key, stats)) ?? []);
    });
    return (await Promise.all(found)).flat();
  }

  async function list(prefix: string): Promise<StoredObject[]> {
    if (!(await statOf(pathOf(prefix)))?.isDirectory()) return [];
    return (await walk(prefix, [])).sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  const head = async (key: string): Promise<StoredObject | undefined> => objectOf(key, await statOf(pathOf(key)));

  async function read(key: string, { version, range }: ReadOptions = {}): Promise<Uint8Array> {
    await setImmediate();
    const file = openSync(pathOf(key), 'r');
    try {
      const stats = fstatSync(file);
      if (version !== undefined && version !== versionOf(stats)) {
        throw new InputError(`${key} changed while it was being read. Run again once it is complete.`);
      }
      const [start, end] = range ?? [0, stats.size];
      const bytes = new Uint8Array(Buffer.allocUnsafeSlow(Math.max(Math.min(end, stats.size) - start, 0)).buffer);
      for (let done = 0; done < bytes.length;) {
        const bytesRead = readSync(file, bytes, done, bytes.length - done, start + done);
        if (bytesRead === 0)
          throw new InputError(`${key} shrank while it was being read. Run again once it is complete.`);
        done += bytesRead;
      }
      return bytes;
    } finally {
      closeSync(file);
    }
  }

  async function write(key: string, body: Body): Promise<void> {
    const target = pathOf(key);
    const partial = path.join(path.dirname(target), `.${process.pid}-${threadId}-${writes++}.partial`);
    makeFolders(path.dirname(target));
    try {
      await writePieces(partial, typeof body === 'string' || body instanceof Uint8Array ? [body] : body);
      renameSync(partial, target);
    } catch (error) {
      rmSync(partial, { force: true });
      throw error;
    }
  }

  return { head, list, read, write };
}
