import { Readable } from 'node:stream';
import {
  CopyObjectCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  type S3Client,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import pMap from 'p-map';
import { InputError } from '../errors.ts';
import type { Body, ObjectStore, ReadOptions, StoredObject } from './object-store.ts';

export interface KeyQuery {
  /** Only the keys that sort after this one. */
  readonly after?: string;
  /** Give each folder under the prefix once, in place of the keys in it. */
  readonly shallow?: boolean;
}

/** A versioned bucket. A version is S3's version id, so a pinned file outlives being overwritten or deleted. */
export interface S3Store extends ObjectStore {
  /** Cheaper than `list`, which asks for each object's version. Fetches a page at a time. */
  keys(prefix: string, query?: KeyQuery): AsyncGenerator<string>;
  copy(from: string, to: string): Promise<void>;
  remove(key: string): Promise<void>;
  /** What a request for `key` gives, or undefined where there is no such object. */
  ifPresent<T>(key: string, request: () => Promise<T>): Promise<T | undefined>;
}

export const PARALLEL_REQUESTS = 32;
const PART_BYTES = 8 * 2 ** 20;

const CONTENT_TYPES = new Map([
  ['json', 'application/json'],
  ['csv', 'text/csv; charset=utf-8'],
  ['html', 'text/html; charset=utf-8'],
]);

export const contentTypeOf = (key: string): string | undefined => CONTENT_TYPES.get(key.split('.').at(-1) ?? '');

export const httpStatusOf = (error: unknown): number | undefined =>
  (error as { $metadata?: { httpStatusCode?: number } } | undefined)?.$metadata?.httpStatusCode;

/** One buffer of its own, filled once, so that typed arrays can be laid over it. */
async function collect(body: AsyncIterable<Uint8Array>, length: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  let filled = 0;
  for await (const chunk of body) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  if (filled !== length) throw new Error(`S3 sent ${filled} of ${length} bytes.`);
  return bytes;
}

export function s3Store(client: S3Client, Bucket: string): S3Store {
  async function* keys(Prefix: string, { after, shallow }: KeyQuery = {}): AsyncGenerator<string> {
    const query = { Bucket, Prefix, StartAfter: after, Delimiter: shallow ? '/' : undefined };
    let ContinuationToken: string | undefined;
    do {
      const page = await client.send(new ListObjectsV2Command({ ...query, ContinuationToken }));
      const folders = page.CommonPrefixes?.map((folder) => folder.Prefix ?? '') ?? [];
      // The console's "Create folder" leaves an empty object whose key ends with a slash.
      const files = page.Contents?.map((object) => object.Key ?? '').filter((key) => !key.endsWith('/')) ?? [];
      yield* [...folders, ...files];
      ContinuationToken = page.NextContinuationToken;
    } while (ContinuationToken);
  }

  async function isListed(key: string): Promise<boolean> {
    const page = await client.send(new ListObjectsV2Command({ Bucket, Prefix: key, MaxKeys: 1 }));
    return page.Contents?.[0]?.Key === key;
  }

  // S3 promises a 404 only to a role that may list the bucket. Ours may list some prefixes, so a 403 can mean either.
  async function ifPresent<T>(key: string, request: () => Promise<T>): Promise<T | undefined> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await request();
      } catch (error) {
        const status = httpStatusOf(error);
        if (status === 404 || (status === 403 && !(await isListed(key)))) return undefined;
        // The object may have been made between the request and the listing.
        if (status !== 403 || attempt > 1) throw error;
      }
    }
  }

  async function head(key: string): Promise<StoredObject | undefined> {
    const found = await ifPresent(key, () => client.send(new HeadObjectCommand({ Bucket, Key: key })));
    return found && { key, size: found.ContentLength ?? 0, version: found.VersionId ?? 'null' };
  }

  // ListObjectVersions would save the HEADs, but it pages through every night's superseded copy of the book as well.
  async function list(prefix: string): Promise<StoredObject[]> {
    const objects = await pMap(keys(prefix), head, { concurrency: PARALLEL_REQUESTS });
    return objects.filter((object) => object !== undefined).sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  async function get(key: string, { version, range }: ReadOptions): Promise<Uint8Array> {
    if (range && range[1] <= range[0]) return new Uint8Array();
    const Range = range && `bytes=${range[0]}-${range[1] - 1}`;
    try {
      const object = await client.send(new GetObjectCommand({ Bucket, Key: key, VersionId: version, Range }));
      return await collect(object.Body as Readable, object.ContentLength ?? 0);
    } catch (error) {
      if (httpStatusOf(error) === 416) return new Uint8Array();
      if ((error as Error).name !== 'InvalidObjectState') throw error;
      throw new InputError(`${key} is in an archive storage class. Restore it, or move it out of the folder.`);
    }
  }

  async function read(key: string, options: ReadOptions = {}): Promise<Uint8Array> {
    if (options.version === undefined) return get(key, options);
    const bytes = await ifPresent(key, () => get(key, options));
    if (!bytes) throw new InputError(`${key} was deleted for good while it was being read. Upload it again.`);
    return bytes;
  }

  async function write(key: string, body: Body): Promise<void> {
    const content = typeof body === 'string' || body instanceof Uint8Array ? body : Readable.from(body);
    const params = { Bucket, Key: key, Body: content, ContentType: contentTypeOf(key) };
    await new Upload({ client, params, partSize: PART_BYTES }).done();
  }

  async function copy(from: string, to: string): Promise<void> {
    const CopySource = `${Bucket}/${from.split('/').map(encodeURIComponent).join('/')}`;
    await client.send(new CopyObjectCommand({ Bucket, Key: to, CopySource }));
  }

  async function remove(key: string): Promise<void> {
    await client.send(new DeleteObjectCommand({ Bucket, Key: key }));
  }

  return { keys, list, head, read, write, copy, remove, ifPresent };
}
