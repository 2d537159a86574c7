import type { ColumnMetaData, Compressors, DecodedArray, SchemaTree } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage, readDataPage, readDataPageV2 } from 'hyparquet/src/datapage.js';
import { readPlain } from 'hyparquet/src/plain.js';
import { InputError } from '../errors.ts';
import type { Cell } from './column-builders.ts';
import { LIMITS, withCommas } from './limits.ts';
import { logicalValues, type Values } from './parquet-values.ts';
import { damaged, decoding, type Source, type Span } from './source.ts';
import type { ColumnRequest } from './types.ts';

/** One flat column of one row group. */
export interface Chunk {
  readonly source: Source;
  readonly meta: ColumnMetaData;
  /** The schema's root, then the column. */
  readonly schemaPath: SchemaTree[];
  readonly use: ColumnRequest['use'];
  readonly compressors: Compressors;
}

type PageHeader = ReturnType<typeof parquetHeader>;

const HEADER_BYTES = 2 ** 14;
const READ_AHEAD_BYTES = 2 ** 20;
const readerOf = (bytes: Uint8Array) => ({
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
  offset: 0,
});

/** Reads forward through a chunk, keeping the latest stretch of bytes. */
function windowOn(source: Source, chunkEnd: number) {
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
  source: Source,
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
function valueCount(source: Source, header: PageHeader): number {
  const count =
    (header.data_page_header ?? header.data_page_header_v2 ?? header.dictionary_page_header)?.num_values ?? 0;
  const sizes = [header.compressed_page_size, header.uncompressed_page_size];
  if (![count, ...sizes].every((size) => Number.isInteger(size) && size >= 0)) {
    throw damaged(source, 'Parquet', 'bad page header');
  }
  if (count <= LIMITS.pageValues && Math.max(...sizes) <= LIMITS.pageBytes) return count;
  throw new InputError(
    `${source.name} has a page past the limit of ${withCommas(LIMITS.pageValues)} values or ` +
      `${LIMITS.pageBytes / 2 ** 20} MB. Write it with row groups of about a million rows.`,
  );
}

function lookUp(indices: ArrayLike<number>, dictionary: Values): Values {
  for (let i = 0; i < indices.length; i++) {
    if (!(indices[i] >= 0 && indices[i] < dictionary.length)) throw new Error('value outside the dictionary');
  }
  if (!(dictionary instanceof Float64Array)) return (indices as number[]).map((index) => dictionary[index]);
  const numbers = new Float64Array(indices.length);
  for (let i = 0; i < numbers.length; i++) numbers[i] = dictionary[indices[i]];
  return numbers;
}

function withNulls(values: Values, defined: ArrayLike<number>): Values {
  const spread = values instanceof Float64Array ? new Float64Array(defined.length) : new Array<Cell>(defined.length);
  let next = 0;
  for (let i = 0; i < defined.length; i++) spread[i] = defined[i] ? values[next++] : Number.NaN;
  if (next !== values.length) throw new Error('nulls miscounted');
  return spread;
}

function decodePage(chunk: Chunk, header: PageHeader, bytes: Uint8Array, dictionary: Values): Values {
  const { meta, schemaPath, compressors, use } = chunk;
  const { element } = schemaPath[1];
  const decoder = { type: meta.type, codec: meta.codec, element, schemaPath, compressors } as Parameters<
    typeof readDataPage
  >[2];
  const inflate = (): Uint8Array => decompressPage(bytes, header.uncompressed_page_size, meta.codec, compressors);
  if (header.dictionary_page_header) {
    const { num_values: count } = header.dictionary_page_header;
    return logicalValues(readPlain(readerOf(inflate()), meta.type, count, element.type_length), element, use);
  }
  const first = header.data_page_header;
  const page = first ? readDataPage(inflate(), first, decoder) : readDataPageV2(bytes, header, decoder);
  const data: DecodedArray = page.dataPage;
  const values = (first ?? header.data_page_header_v2)?.encoding.endsWith('_DICTIONARY')
    ? lookUp(
        dictionary instanceof Float64Array || Array.isArray(data) ? (data as number[]) : Array.from(data as Uint8Array),
        dictionary,
      )
    : logicalValues(data, element, use);
  const defined = page.definitionLevels ?? [];
  return defined.length > values.length ? withNulls(values, defined) : values;
}

export function sliceValues(values: Values, start: number, end: number): Values {
  return values instanceof Float64Array ? values.subarray(start, end) : values.slice(start, end);
}

/** Some rows of a chunk, a page at a time. Earlier pages are stepped over by their headers. */
export async function* chunkValues(chunk: Chunk, [firstRow, endRow]: Span): AsyncGenerator<Values> {
  const { source, meta } = chunk;
  let offset = Number(meta.dictionary_page_offset || meta.data_page_offset);
  const chunkEnd = offset + Number(meta.total_compressed_size);
  if (!(offset >= 0 && chunkEnd <= source.size)) throw damaged(source, 'Parquet', 'a column lies outside the file');
  const bytesAt = windowOn(source, chunkEnd);
  let dictionary: (() => Promise<Values>) | Values = [];
  for (let row = 0; row < endRow; ) {
    if (offset >= chunkEnd) throw damaged(source, 'Parquet', 'a column has too few values');
    const ahead = row < firstRow ? 0 : READ_AHEAD_BYTES;
    const [header, headerBytes] = await headerAt(source, (length) => bytesAt(offset, length, ahead));
    const count = valueCount(source, header);
    const start = offset + headerBytes;
    offset = start + header.compressed_page_size;
    const decode = async (entries: Values): Promise<Values> => {
      const bytes = await bytesAt(start, header.compressed_page_size, READ_AHEAD_BYTES);
      const values = decoding(source, 'Parquet', () => decodePage(chunk, header, bytes, entries));
      if (values.length !== count) throw damaged(source, 'Parquet', 'a page has too few values');
      return values;
    };
    // Writers give up on a dictionary that grows large, so later rows may never need it.
    if (header.dictionary_page_header) dictionary = () => decode([]);
    if (header.dictionary_page_header || count === 0) continue;
    if (row + count > firstRow) {
      const coded = (header.data_page_header ?? header.data_page_header_v2)?.encoding?.endsWith('_DICTIONARY');
      if (coded && typeof dictionary === 'function') dictionary = await dictionary();
      const values = await decode(typeof dictionary === 'function' ? [] : dictionary);
      yield sliceValues(values, Math.max(firstRow - row, 0), endRow - row);
    }
    row += count;
  }
}
