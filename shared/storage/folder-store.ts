import { randomUUID } from 'node:crypto';
import { createWriteStream, type Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError } from '../errors.ts';
import type { Body, ObjectStore, ReadOptions, StoredObject } from './object-store.ts';

const WRITE_BYTES = 2 ** 24;

const versionOf = (stats: Stats): string => `${stats.size}-${stats.mtimeMs}`;

async function statOf(file: string): Promise<Stats | undefined> {
  try {
    return await fs.stat(file);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** The file system as an object store. A key is a path: absolute, or relative to `root`. */
export function folderStore(root = '.'): ObjectStore {
  const pathOf = (key: string): string => path.resolve(root, key);

  async function head(key: string): Promise<StoredObject | undefined> {
    const stats = await statOf(pathOf(key));
    return stats?.isFile() ? { key, size: stats.size, version: versionOf(stats) } : undefined;
  }

  async function list(prefix: string): Promise<StoredObject[]> {
    if (!(await statOf(pathOf(prefix)))?.isDirectory()) return [];
    const names = await fs.readdir(pathOf(prefix), { recursive: true });
    const keys = names.map((name) => prefix + name.replaceAll(path.sep, '/')).sort();
    return (await Promise.all(keys.map(head))).filter((object) => object !== undefined);
  }

  async function read(key: string, { version, range }: ReadOptions = {}): Promise<Uint8Array> {
    const file = await fs.open(pathOf(key));
    try {
      const stats = await file.stat();
      if (version !== undefined && version !== versionOf(stats)) {
        throw new InputError(`${key} changed while it was being read. Run again once it is complete.`);
      }
      const [start, end] = range ?? [0, stats.size];
      const bytes = new Uint8Array(Buffer.allocUnsafeSlow(Math.max(Math.min(end, stats.size) - start, 0)).buffer);
      for (let done = 0; done < bytes.length; ) {
        const { bytesRead } = await file.read(bytes, done, bytes.length - done, start + done);
        if (bytesRead === 0)
          throw new InputError(`${key} shrank while it was being read. Run again once it is complete.`);
        done += bytesRead;
      }
      return bytes;
    } finally {
      await file.close();
    }
  }

  async function write(key: string, body: Body): Promise<void> {
    const target = pathOf(key);
    const partial = path.join(path.dirname(target), `.${randomUUID()}.partial`);
    await fs.mkdir(path.dirname(target), { recursive: true });
    try {
      // A stream hands the system all the pieces that are waiting in one call.
      const pieces = typeof body === 'string' || body instanceof Uint8Array ? [body] : body;
      await pipeline(pieces, createWriteStream(partial, { highWaterMark: WRITE_BYTES }));
      await fs.rename(partial, target);
    } catch (error) {
      await fs.rm(partial, { force: true });
      throw error;
    }
  }

  return { head, list, read, write };
}
