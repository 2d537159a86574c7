import pMap, { pMapIterable } from 'p-map';
import { InputError } from '../errors.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import { BlockBuilder } from './block-builder.ts';
import { skippedFiles } from './data-files.ts';
import { columnFinder, isNamed } from './header.ts';
import { looseKey, nameKey, tidy } from './names.ts';
import type { RawBlock } from './raw-block.ts';
import type { ReadOptions } from './read-options.ts';
import { type ByteRange, openSource, type Piece } from './source.ts';
import { bindColumns, folderColumns, isWorkbook, openTable } from './tables.ts';
import type { ColumnRequest, InputFile } from './types.ts';

interface Part {
  readonly file: InputFile;
  /** The file's place among the inputs. */
  readonly index: number;
  /** Without one, the whole file. */
  readonly span?: ByteRange;
}

export type FilePiece = Part & Piece;

/** Consecutive rows of the input, for one worker. Plain JSON. */
export interface Shard {
  readonly parts: readonly Part[];
}

const SHARD_ROWS = 262_144;
const CONCURRENT_READS = 16;
/** A file this small is not opened for planning: its size says enough. */
const SMALL_FILE_BYTES = 2 ** 20;
const TYPICAL_ROW_BYTES = 50;
/** Opening a file takes about as long as reading this many rows. */
const OPENING_ROWS = 500;

const namesOf = (requests: readonly ColumnRequest[]): string[] => requests.map((request) => request.name);

/** The named columns of the first file that has any, those of its folders included. */
export async function listColumns(
  store: ObjectStore,
  files: readonly InputFile[],
  options: ReadOptions,
  known: readonly string[] = [],
): Promise<string[]> {
  const skipped = skippedFiles(files);
  for (const file of files.filter((each) => !skipped.has(each))) {
    const table = await openTable(await openSource(store, file), known, options);
    if (!table) continue;
    const own = new Set(table.header.map(looseKey));
    const fromFolders = folderColumns(file).flatMap(([name]) => (own.has(looseKey(name)) ? [] : name));
    const names = [...table.header, ...fromFolders].filter(isNamed).map(tidy);
    const find = columnFinder(names, file.name);
    const asKnown = new Map(known.map((name) => [find(name), name]));
    // A caller compares by nameKey, so a known column that matched more loosely keeps the caller's spelling.
    return names.map((name, j) =>
      nameKey(asKnown.get(j) ?? name) === nameKey(name) ? name : (asKnown.get(j) ?? name),
    );
  }
  throw new InputError(`${files[0]?.name ?? 'The input'} is empty: it has no header and no rows.`);
}

/** Joins neighbouring pieces into shards of up to `limit` rows. */
function gather(pieces: readonly FilePiece[], limit: number): Shard[] {
  const shards: { parts: Part[]; rows: number }[] = [];
  for (const { rows, file, index, span } of pieces) {
    const part = { file, index, span };
    const shard = shards.at(-1);
    if (!shard || shard.rows + rows > limit) {
      shards.push({ parts: [part], rows });
      continue;
    }
    const last = shard.parts[shard.parts.length - 1];
    if (last.index === part.index && last.span && part.span?.[0] === last.span[1]) {
      shard.parts[shard.parts.length - 1] = { ...last, span: [last.span[0], part.span[1]] };
    } else shard.parts.push(part);
    shard.rows += rows;
  }
  return shards.map(({ parts }) => ({ parts }));
}

/** Packs small files and splits large ones, in input order. */
export async function planShards(
  store: ObjectStore,
  files: readonly InputFile[],
  requests: readonly ColumnRequest[],
  options: ReadOptions,
  maxShards: number,
  shardRows = SHARD_ROWS,
): Promise<Shard[]> {
  return shardsOf(await listPieces(store, files, requests, options, maxShards, shardRows), maxShards, shardRows);
}

/** The first half of `planShards`, for a caller that leaves some pieces out. */
export async function listPieces(
  store: ObjectStore,
  files: readonly InputFile[],
  requests: readonly ColumnRequest[],
  options: ReadOptions,
  maxShards: number,
  shardRows = SHARD_ROWS,
): Promise<FilePiece[]> {
  const skipped = skippedFiles(files);
  const inputBytes = files.reduce((total, file) => total + file.size, 0);
  async function piecesOf(file: InputFile): Promise<Piece[]> {
    if (skipped.has(file) || file.size === 0) return [];
    const guess = [{ rows: OPENING_ROWS + file.size / TYPICAL_ROW_BYTES }];
    // Nor is there a point in splitting a file that is far less than a shard's share of the input.
    const isSmall = file.size < Math.max(SMALL_FILE_BYTES, inputBytes / maxShards / 8);
    if (isSmall && files.length > CONCURRENT_READS) return guess;
    const source = await openSource(store, file);
    // A workbook is never split, and costly to open.
    if (isWorkbook(source)) return guess;
    const table = await openTable(source, namesOf(requests), options);
    if (!table) return [];
    const time = bindColumns(table, file, requests).find(({ use }) => use === 'time');
    return table.split(shardRows, time && 'position' in time ? time.position : undefined);
  }
  const byFile = await pMap(files, piecesOf, { concurrency: CONCURRENT_READS });
  return byFile.flatMap((ofFile, index) => ofFile.map((piece) => ({ ...piece, file: files[index], index })));
}

export function shardsOf(pieces: readonly FilePiece[], maxShards: number, shardRows = SHARD_ROWS): Shard[] {
  const rows = pieces.reduce((total, piece) => total + piece.rows, 0);
  for (let limit = Math.max(shardRows, rows / maxShards); ; limit *= 1.1) {
    const shards = gather(pieces, limit);
    if (shards.length <= Math.max(maxShards, 1)) return shards;
  }
}

/** The shard's rows in order, in blocks of at most `blockRows`, or 131,072. */
export async function* readShard(
  store: ObjectStore,
  shard: Shard,
  requests: readonly ColumnRequest[],
  options: ReadOptions,
  blockRows?: number,
): AsyncGenerator<RawBlock> {
  const builder = new BlockBuilder(requests, blockRows);
  const fetch = async (part: Part) => ({ ...part, source: await openSource(store, part.file) });
  for await (const { file, index, span, source } of pMapIterable(shard.parts, fetch, {
    concurrency: CONCURRENT_READS,
  })) {
    const table = await openTable(source, namesOf(requests), options);
    if (!table) continue;
    const bindings = bindColumns(table, file, requests);
    for await (const _ of table.read({ file: index, span, bindings, builder })) yield builder.take();
  }
  if (builder.rows > 0) yield builder.take();
}
