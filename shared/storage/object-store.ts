/** One state of one object. */
export interface StoredObject {
  readonly key: string;
  readonly size: number;
  readonly version: string;
  /** Where a file can have several names: the same for all of them, and its real path if it has just one. */
  readonly identity?: string;
}

export interface ReadOptions {
  /** Read this version, or fail with an InputError where the store no longer has it. */
  readonly version?: string;
  /** The bytes from `start` up to, but without, `end`. */
  readonly range?: readonly [start: number, end: number];
}

export interface WriteOptions {
  /** Only this run's steps will read it, so a store may keep it in memory. */
  readonly isScratch?: boolean;
}

/** A list is the object's bytes in pieces, which spares joining them. */
export type Body = string | Uint8Array | Uint8Array[] | AsyncIterable<Uint8Array>;

/** All that the pipeline knows of a disk or a bucket. Keys use `/`, and a prefix ends with one. */
export interface ObjectStore {
  /** Every object under a prefix, at any depth, in key order. */
  list(prefix: string): Promise<StoredObject[]>;
  head(key: string): Promise<StoredObject | undefined>;
  read(key: string, options?: ReadOptions): Promise<Uint8Array>;
  /** Readers see the whole object or none of it. */
  write(key: string, body: Body, options?: WriteOptions): Promise<void>;
}

export async function readJson<T>(store: ObjectStore, key: string): Promise<T> {
  return JSON.parse(new TextDecoder().decode(await store.read(key)));
}

export function writeJson(store: ObjectStore, key: string, value: unknown): Promise<void> {
  return store.write(key, `${JSON.stringify(value, null, 1)}\n`);
}

/** Spark's `_SUCCESS`, `.DS_Store`, Excel's `~$` lock files and the like sit beside data but are not data. */
export function isHidden(relativeKey: string): boolean {
  return relativeKey.split('/').some((segment) => /^([_.]|~\$)/.test(segment));
}
