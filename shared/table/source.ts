import { InputError } from '../errors.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import type { BlockBuilder } from './block-builder.ts';
import type { DaySpan } from './times/days.ts';
import type { ColumnRequest, InputFile } from './types.ts';

/** One version of one file's bytes. */
export interface ByteSource {
  readonly name: string;
  readonly size: number;
  /** The first bytes, which tell the format. All of a small file. */
  readonly head: Uint8Array;
  read(start: number, end: number): Promise<Uint8Array>;
}

/** Part of a file: rows of Parquet, bytes of CSV. */
export type ByteRange = readonly [start: number, end: number];

export interface Piece {
  readonly span?: ByteRange;
  /** Exact or estimated. */
  readonly rows: number;
  /** The days that its times lie in, where the file says. */
  readonly days?: DaySpan;
}

/** A requested column: at a position in the file's header, or with one value, from a folder's name. */
export type Binding = ColumnRequest & ({ readonly position: number } | { readonly constant: string });

export interface Reading {
  readonly file: number;
  readonly span?: ByteRange;
  readonly bindings: readonly Binding[];
  readonly builder: BlockBuilder;
}

/** An opened file of any format. */
export interface TableReader {
  readonly header: readonly string[];
  /** Consecutive pieces of at most about `rows` rows, as far as the format allows. `time` is a column's position. */
  split(rows: number, time?: number): Promise<Piece[]>;
  /** Adds rows to the builder, and yields whenever that is full. */
  read(reading: Reading): AsyncGenerator<void>;
}

const HEAD_BYTES = 2 ** 18;

export async function openSource(store: ObjectStore, { key, name, size, version }: InputFile): Promise<ByteSource> {
  const fetch = (start: number, end: number): Promise<Uint8Array> =>
    store.read(key, { version, range: [start, Math.min(end, size)] });
  const head = size > 0 ? await fetch(0, HEAD_BYTES) : new Uint8Array();
  async function read(start: number, end: number): Promise<Uint8Array> {
    return Math.min(end, size) <= Math.max(head.length, start) ? head.subarray(start, end) : fetch(start, end);
  }
  return { name, size, head, read };
}

export function startsWith(bytes: Uint8Array, magic: string): boolean {
  return [...magic].every((sign, i) => bytes[i] === sign.charCodeAt(0));
}

export function damaged(source: ByteSource, format: string, cause: unknown): InputError {
  const detail = cause instanceof Error ? cause.message : cause;
  return new InputError(
    `${source.name} cannot be read as ${format}: it is damaged or cut short (${detail}). Export or copy it again.`,
    { cause },
  );
}

/** Runs a decoder on bytes already in hand, so that whatever it throws is the file's fault and not the store's. */
export function decoding<T>(source: ByteSource, format: string, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    throw error instanceof InputError ? error : damaged(source, format, error);
  }
}
