import { crc32 } from 'node:zlib';
import { parquetHeader } from 'hyparquet/src/column.js';
import { InputError } from '../../errors.ts';
import { whole } from '../../wording.ts';
import { type DecodedCells, sliceDecoded } from '../decoded-cells.ts';
import { LIMITS } from '../limits.ts';
import { quoted } from '../names.ts';
import { type ByteRange, type ByteSource, damaged, decoding } from '../source.ts';
import { compressorsFor } from './parquet-codecs.ts';
import {
  type Chunk,
  type Dictionary,
  decodeDictionary,
  decodePage,
  type PageHeader,
  readerOf,
  usesDictionary,
} from './parquet-decoding.ts';

const HEADER_BYTES = 2 ** 14;
const SKIP_AHEAD_BYTES = 2 ** 17;
const READ_AHEAD_BYTES = 2 ** 20;

/** Reads forward through a chunk, keeping the latest stretch of bytes. */
function windowOn(source: ByteSource, chunkEnd: number) {
  let from = 0;
  let held: Uint8Array = new Uint8Array();
  return async (start: number, length: number, ahead: number): Promise<Uint8Array> => {
    const end = Math.min(start + length, chunkEnd);
    if (start < from || end > from + held.length) {
      held = await source.read(start, Math.min(end + ahead, chunkEnd));
      from = start;
    }
    return held.subarray(start - from, end - from);
  };
}

async function headerAt(
  source: ByteSource,
  bytesAt: (length: number) => Promise<Uint8Array>,
): Promise<[PageHeader, number]> {
  // A header does not state its own length, and statistics can make it long.
  for (let length = HEADER_BYTES; ; length *= 32) {
    const bytes = await bytesAt(length);
    const reader = readerOf(bytes);
    try {
      const header = parquetHeader(reader);
      if (reader.offset >= length) throw new Error('page header too long');
      return [header, reader.offset];
    } catch (error) {
      if (bytes.length < length || length > READ_AHEAD_BYTES) throw damaged(source, 'Parquet', error);
    }
  }
}

/** How many values a page holds, checked before anything is allocated for them. */
function valueCount(source: ByteSource, header: PageHeader): number {
  const count =
    (header.data_page_header ?? header.data_page_header_v2 ?? header.dictionary_page_header)?.num_values ?? 0;
  const sizes = [header.compressed_page_size, header.uncompressed_page_size];
  if (![count, ...sizes].every((size) => Number.isInteger(size) && size >= 0)) {
    throw damaged(source, 'Parquet', 'bad page header');
  }
  if (count <= LIMITS.pageValues && Math.max(...sizes) <= LIMITS.pageBytes) return count;
  throw new InputError(
    `${source.name} has a page past the limit of ${whole(LIMITS.pageValues)} values or ` +
      `${LIMITS.pageBytes / 2 ** 20} MB. Write it with row groups of about a million rows.`,
  );
}

function spanOf(source: ByteSource, meta: Chunk['meta']): ByteRange {
  const start = Number(meta.dictionary_page_offset || meta.data_page_offset);
  const end = start + Number(meta.total_compressed_size);
  if (!(start >= 0 && start < end && end <= source.size))
    throw damaged(source, 'Parquet', 'a column lies outside the file');
  return [start, end];
}

/** How many rows a chunk's first page of data holds, or 0 where its headers do not say. */
export async function firstPageRows(source: ByteSource, meta: Chunk['meta']): Promise<number> {
  const [start, end] = spanOf(source, meta);
  const bytesAt = windowOn(source, end);
  const pageAt = (offset: number) => headerAt(source, (length) => bytesAt(offset, length, 0));
  const [first, firstBytes] = await pageAt(start);
  const next = start + firstBytes + first.compressed_page_size;
  const [header] = first.dictionary_page_header && next > start && next < end ? await pageAt(next) : [first];
  return (header.data_page_header ?? header.data_page_header_v2)?.num_values || 0;
}

/** Some rows of a chunk, a page at a time. Earlier pages are stepped over by their headers. */
export async function* chunkCells(
  source: ByteSource,
  column: Omit<Chunk, 'compressors'>,
  [firstRow, endRow]: ByteRange,
): AsyncGenerator<DecodedCells> {
  const chunk = { ...column, compressors: await compressorsFor(column.meta.codec) };
  let [offset, chunkEnd] = spanOf(source, chunk.meta);
  const bytesAt = windowOn(source, chunkEnd);
  let loadDictionary = async (): Promise<Dictionary> => [null];
  let dictionary: Dictionary | undefined;
  for (let row = 0; row < endRow;) {
    if (offset >= chunkEnd) throw damaged(source, 'Parquet', 'a column has too few values');
    const ahead = row < firstRow ? SKIP_AHEAD_BYTES : READ_AHEAD_BYTES;
    const [header, headerBytes] = await headerAt(source, (length) => bytesAt(offset, length, ahead));
    const count = valueCount(source, header);
    const start = offset + headerBytes;
    offset = start + header.compressed_page_size;
    async function decode<T>(decoder: (bytes: Uint8Array) => T): Promise<T> {
      const bytes = await bytesAt(start, header.compressed_page_size, READ_AHEAD_BYTES);
      if (header.crc !== undefined && crc32(bytes) !== header.crc >>> 0)
        throw damaged(source, 'Parquet', `a page of ${quoted(chunk.element.name)} fails its checksum`);
      return decoding(source, 'Parquet', () => decoder(bytes));
    }
    if (header.dictionary_page_header) {
      // Writers give up on a dictionary that grows large, so later rows may never need it.
      loadDictionary = () => decode((bytes) => decodeDictionary(chunk, header, bytes));
      continue;
    }
    if (count > 0 && row + count > firstRow) {
      if (usesDictionary(header)) dictionary ??= await loadDictionary();
      const cells = await decode((bytes) => decodePage(chunk, header, bytes, dictionary ?? []));
      yield sliceDecoded(cells, Math.max(firstRow - row, 0), endRow - row);
    }
    row += count;
  }
}
