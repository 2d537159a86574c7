import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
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
import { httpStatusOf } from './aws-clients.ts';
import type { Body, ObjectStore, ReadOptions, StoredObject } from './object-store.ts';

export interface KeyQuery {
  /** Only the keys that sort after this one. */
  readonly after?: string;
  /** Give each folder under the prefix once, in place of the keys in it. */
  readonly shallow?: boolean;
}

export interface S3Object extends StoredObject {
  /** To the second. For an upload in parts, it is when the upload began. */
  readonly uploadedAt: string;
  /** Equal for the same bytes uploaded in the same way. */
  readonly checksum: string;
}

/** A versioned bucket. A version is S3's version id, so a pinned file outlives being overwritten or deleted. */
export interface S3Store extends ObjectStore {
  list(prefix: string): Promise<S3Object[]>;
  /** Cheaper than `list`, and needs no right to read the objects. Fetches a page at a time. */
  entries(prefix: string, query?: KeyQuery): AsyncGenerator<{ key: string; etag?: string }>;
  /** Undefined where there is no such object. */
  download(key: string, options?: ReadOptions): Promise<{ bytes: Uint8Array; etag?: string } | undefined>;
  copy(from: string, to: string): Promise<void>;
  remove(key: string): Promise<void>;
}

/** For 15 minutes after a bucket is first versioned, S3 may answer 404 for an object that is there. */
export class NotYetReadable extends Error {
  override readonly name = 'NotYetReadable';
}

export const PARALLEL_REQUESTS = 32;
const PART_BYTES = 8 * 2 ** 20;
/** For the faults that the SDK does not retry itself. */
const ATTEMPTS = 4;

export const pause = (attempt: number): Promise<void> => sleep(Math.random() * Math.min(20 * 2 ** attempt, 1000));

const CONTENT_TYPES = new Map([
  ['json', 'application/json'],
  ['csv', 'text/csv; charset=utf-8'],
  ['html', 'text/html; charset=utf-8'],
]);

export const contentTypeOf = (key: string): string | undefined => CONTENT_TYPES.get(key.split('.').at(-1) ?? '');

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
  async function* entries(Prefix: string, { after, shallow }: KeyQuery = {}): ReturnType<S3Store['entries']> {
    const query = { Bucket, Prefix, StartAfter: after, Delimiter: shallow ? '/' : undefined };
    let ContinuationToken: string | undefined;
    do {
      const page = await client.send(new ListObjectsV2Command({ ...query, ContinuationToken }));
      for (const { Prefix: key = '' } of page.CommonPrefixes ?? []) yield { key };
      // The console's "Create folder" leaves an empty object whose key ends with a slash.
      for (const { Key: key = '', ETag: etag } of page.Contents ?? []) if (!key.endsWith('/')) yield { key, etag };
      ContinuationToken = page.NextContinuationToken;
    } while (ContinuationToken);
  }

  async function isListed(key: string): Promise<boolean> {
    const page = await client.send(new ListObjectsV2Command({ Bucket, Prefix: key, MaxKeys: 1 }));
    return page.Contents?.[0]?.Key === key;
  }

  /**
   * What a request for `key` gives, or undefined where there is no such object. Only the listing can say which: S3
   * answers 403 for a missing key unless the role may list the whole bucket, and a new bucket's 404 may be false.
   */
  async function ifPresent<T>(key: string, request: () => Promise<T>): Promise<T | undefined> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await request();
      } catch (error) {
        const status = httpStatusOf(error);
        if (status !== 403 && status !== 404) throw error;
        if ((error as Error).name === 'NoSuchVersion' || !(await isListed(key))) return undefined;
        // The object may have been made between the request and the listing.
        if (status === 403 && attempt > 1) throw error;
        if (attempt === ATTEMPTS) throw new NotYetReadable(`${key} is listed, but cannot be read yet.`);
        await pause(attempt);
      }
    }
  }

  async function head(key: string, ChecksumMode?: 'ENABLED'): Promise<S3Object | undefined> {
    const found = await ifPresent(key, () => client.send(new HeadObjectCommand({ Bucket, Key: key, ChecksumMode })));
    return (
      found && {
        key,
        size: found.ContentLength ?? 0,
        version: found.VersionId ?? 'null',
        uploadedAt: (found.LastModified ?? new Date()).toISOString(),
        // Under a KMS key, the same bytes get another ETag at each upload.
        checksum: found.ChecksumCRC64NVME ?? found.ChecksumCRC32 ?? found.ChecksumCRC32C ?? found.ETag ?? '',
      }
    );
  }

  // ListObjectVersions would save the HEADs, but it pages through every night's superseded copy of the book as well.
  async function list(prefix: string): Promise<S3Object[]> {
    const objects = await pMap(entries(prefix), ({ key }) => head(key, 'ENABLED'), { concurrency: PARALLEL_REQUESTS });
    return objects.filter((object) => object !== undefined).sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  /** The SDK's retries end with the response's headers, so a body that breaks off is asked for again here. */
  async function get(key: string, { version, range }: ReadOptions): ReturnType<S3Store['download']> {
    const request = { Bucket, Key: key, VersionId: version, Range: range && `bytes=${range[0]}-${range[1] - 1}` };
    for (let attempt = 1; ; attempt++) {
      const { Body, ContentLength = 0, ETag } = await client.send(new GetObjectCommand(request));
      try {
        return { bytes: await collect(Body as Readable, ContentLength), etag: ETag };
      } catch (error) {
        if (attempt === ATTEMPTS) throw error;
        await pause(attempt);
      }
    }
  }

  async function download(key: string, options: ReadOptions = {}): ReturnType<S3Store['download']> {
    if (options.range && options.range[1] <= options.range[0]) return { bytes: new Uint8Array() };
    try {
      return await ifPresent(key, () => get(key, options));
    } catch (error) {
      if (httpStatusOf(error) === 416) return { bytes: new Uint8Array() };
      if ((error as Error).name !== 'InvalidObjectState') throw error;
      throw new InputError(`${key} is in an archive storage class. Restore it, or move it out of the folder.`);
    }
  }

  const missing = (key: string): Error => Object.assign(new Error(`${key} does not exist.`), { name: 'NoSuchKey' });

  async function read(key: string, options: ReadOptions = {}): Promise<Uint8Array> {
    const found = await download(key, options);
    if (found) return found.bytes;
    if (options.version === undefined) throw missing(key);
    throw new InputError(`${key} was deleted for good while it was being read. Upload it again.`);
  }

  async function write(key: string, body: Body): Promise<void> {
    const content = typeof body === 'string' || body instanceof Uint8Array ? body : Readable.from(body);
    const params = { Bucket, Key: key, Body: content, ContentType: contentTypeOf(key) };
    await new Upload({ client, params, partSize: PART_BYTES }).done();
  }

  async function copy(from: string, to: string): Promise<void> {
    const CopySource = `${Bucket}/${from.split('/').map(encodeURIComponent).join('/')}`;
    // Copying the tags that a scanner has put on the source would take two more permissions.
    const request = { Bucket, Key: to, CopySource, TaggingDirective: 'REPLACE' } as const;
    if (!(await ifPresent(from, () => client.send(new CopyObjectCommand(request))))) throw missing(from);
  }

  async function remove(key: string): Promise<void> {
    await client.send(new DeleteObjectCommand({ Bucket, Key: key }));
  }

  return { entries, list, head: (key) => head(key), download, read, write, copy, remove };
}
