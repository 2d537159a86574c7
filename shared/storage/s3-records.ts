import { PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { httpStatusOf } from './aws-clients.ts';
import { contentTypeOf, pause, s3Store } from './s3-store.ts';

/** Small objects that several writers share, kept consistent by S3's conditional writes. */
export interface S3Records {
  get<T>(key: string): Promise<T | undefined>;
  /** Writes an object unless there is one already. */
  createFile(key: string, body: Uint8Array): Promise<void>;
  /** Gives the record, making it first if there is none. Callers that race all get the winner's. */
  getOrCreate<T>(key: string, make: () => T | Promise<T>): Promise<T>;
  /**
   * Replaces a record with what `change` makes of it, and gives the outcome. Returning the argument writes nothing.
   * `change` runs again after a lost race or a lost response, so it may be handed its own result.
   */
  update<T>(key: string, change: (stored: T | undefined) => T | Promise<T>): Promise<T>;
}

type Condition = { IfNoneMatch: '*' } | { IfMatch: string | undefined };

const ATTEMPTS = 10;

export function s3Records(client: S3Client, Bucket: string): S3Records {
  const { download } = s3Store(client, Bucket);

  async function fetch<T>(key: string): Promise<{ value: T; etag: string | undefined } | undefined> {
    const found = await download(key);
    return found && { value: JSON.parse(new TextDecoder().decode(found.bytes)), etag: found.etag };
  }

  /** False where the condition does not hold. A 409 decides nothing: another write was under way. */
  async function putIf(key: string, Body: Uint8Array | string, condition: Condition): Promise<boolean> {
    const request = { Bucket, Key: key, Body, ContentType: contentTypeOf(key), ...condition };
    for (let attempt = 1; ; attempt++) {
      try {
        await client.send(new PutObjectCommand(request));
        return true;
      } catch (error) {
        const status = httpStatusOf(error);
        if (status === 412 || (status === 404 && 'IfMatch' in condition)) return false;
        if (status !== 409 || attempt === ATTEMPTS) throw error;
        await pause(attempt);
      }
    }
  }

  async function swap<T>(key: string, change: (stored: T | undefined) => T | Promise<T>): Promise<T> {
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const stored = await fetch<T>(key);
      const next = await change(stored?.value);
      if (next === stored?.value) return next;
      const condition: Condition = stored ? { IfMatch: stored.etag } : { IfNoneMatch: '*' };
      if (await putIf(key, `${JSON.stringify(next, null, 1)}\n`, condition)) return next;
      await pause(attempt);
    }
    throw new Error(`${key} was changed by others ${ATTEMPTS} times in a row.`);
  }

  return {
    get: async <T>(key: string) => (await fetch<T>(key))?.value,
    createFile: async (key, body) => void (await putIf(key, body, { IfNoneMatch: '*' })),
    getOrCreate: (key, make) => swap(key, (stored) => stored ?? make()),
    update: swap,
  };
}
