import type { ColumnMetaData, Compressors } from 'hyparquet';
import type { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage, readDataPage } from 'hyparquet/src/datapage.js';
import { readRleBitPackedHybrid } from 'hyparquet/src/encoding.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import type { Cell, DecodedCells } from '../column-builders.ts';
import type { Utf8Texts } from '../types.ts';
import { copyBytes, viewOf } from '../utf8-texts.ts';
import { isRawText, logicalValues, type Values, type WantedField } from './parquet-values.ts';

// hyparquet's own reader holds a whole row group, with an object for each string and each nullable number. Its page
// decoders are called directly instead, into typed arrays.

/** One flat column of one row group. */
export interface Chunk extends WantedField {
  readonly meta: ColumnMetaData;
  readonly compressors: Compressors;
}

export type PageHeader = ReturnType<typeof parquetHeader>;
type ValuesHeader = Parameters<typeof readDataPage>[1];

interface Sections {
  /** Runs that say which rows have a value. */
  readonly levels: Uint8Array;
  readonly data: Uint8Array;
}

export function readerOf(bytes: Uint8Array): { view: DataView; offset: number } {
  return { view: viewOf(bytes), offset: 0 };
}

function sections({ meta, element, compressors }: Chunk, header: PageHeader, bytes: Uint8Array): Sections {
  const second = header.data_page_header_v2;
  if (second) {
    const end = second.repetition_levels_byte_length + second.definition_levels_byte_length;
    const size = header.uncompressed_page_size - end;
    const codec = second.is_compressed && size > 0 ? meta.codec : 'UNCOMPRESSED';
    const data = size > 0 ? decompressPage(bytes.subarray(end), size, codec, compressors) : new Uint8Array();
    return { levels: bytes.subarray(second.repetition_levels_byte_length, end), data };
  }
  const page = decompressPage(bytes, header.uncompressed_page_size, meta.codec, compressors);
  const hasLevels = header.data_page_header && element.repetition_type !== 'REQUIRED';
  const end = hasLevels ? 4 + readerOf(page).view.getUint32(0, true) : 0;
  return { levels: page.subarray(4, end), data: page.subarray(end) };
}

function runs<Output extends Uint8Array | Int32Array>(bytes: Uint8Array, width: number, output: Output): Output {
  readRleBitPackedHybrid(readerOf(bytes), width, output, bytes.length);
  return output;
}

/** 1 for each row that has a value, or nothing when they all do. */
function definedRows(levels: Uint8Array, count: number): Uint8Array | undefined {
  if (levels.length === 0) return undefined;
  const reader = readerOf(levels);
  const isOneRunOfOnes = readVarInt(reader) === 2 * count && levels[reader.offset] === 1;
  return isOneRunOfOnes ? undefined : runs(levels, 1, new Uint8Array(count));
}

function lookUp(data: Uint8Array, count: number, dictionary: Values): Values {
  const indices = data[0] > 0 ? runs(data.subarray(1), data[0], new Int32Array(count)) : new Int32Array(count);
  const size = dictionary.length;
  for (let i = 0; i < count; i++) if (indices[i] >>> 0 >= size) throw new Error('value outside the dictionary');
  if (!(dictionary instanceof Float64Array)) {
    const cells = new Array<Cell>(count);
    for (let i = 0; i < count; i++) cells[i] = dictionary[indices[i]];
    return cells;
  }
  const numbers = new Float64Array(count);
  for (let i = 0; i < count; i++) numbers[i] = dictionary[indices[i]];
  return numbers;
}

/** PLAIN strings, each after its length, as one run of bytes. */
function plainTexts(data: Uint8Array, count: number, defined?: Uint8Array): Utf8Texts {
  const view = viewOf(data);
  const bytes = new Uint8Array(data.length);
  const target = viewOf(bytes);
  const offsets = new Uint32Array(count + 1);
  for (let row = 0, from = 0, to = 0; row < count; offsets[++row] = to) {
    if (defined && !defined[row]) continue;
    const length = view.getUint32(from, true);
    if (from + 4 + length > data.length) throw new Error('text runs past its page');
    copyBytes(view, from + 4, target, to, length);
    from += 4 + length;
    to += length;
  }
  return { bytes, offsets };
}

function plainValues(chunk: Chunk, data: Uint8Array, count: number, encoding: ValuesHeader['encoding']): Values {
  const { element, meta } = chunk;
  if (encoding === 'RLE') return Array.from(runs(data.subarray(4), 1, new Uint8Array(count)), Boolean);
  // With no path in the schema, the decoder expects no levels.
  const decoder = { type: meta.type, element, schemaPath: [] } as unknown as Parameters<typeof readDataPage>[2];
  const { dataPage } = readDataPage(data, { num_values: count, encoding } as ValuesHeader, decoder);
  return logicalValues(dataPage, chunk);
}

function withNulls(values: Values, defined: Uint8Array): Values {
  const spread = values instanceof Float64Array ? new Float64Array(defined.length) : new Array<Cell>(defined.length);
  for (let i = 0, next = 0; i < defined.length; i++) spread[i] = defined[i] ? values[next++] : Number.NaN;
  return spread;
}

export function usesDictionary(header: PageHeader): boolean {
  return Boolean((header.data_page_header ?? header.data_page_header_v2)?.encoding?.endsWith('_DICTIONARY'));
}

export function decodeDictionary(chunk: Chunk, header: PageHeader, bytes: Uint8Array): Values {
  return plainValues(
    chunk,
    sections(chunk, header, bytes).data,
    header.dictionary_page_header?.num_values ?? 0,
    'PLAIN',
  );
}

export function decodePage(chunk: Chunk, header: PageHeader, bytes: Uint8Array, dictionary: Values): DecodedCells {
  const { num_values: count, encoding } = (header.data_page_header ?? header.data_page_header_v2) as ValuesHeader;
  const { levels, data } = sections(chunk, header, bytes);
  const defined = definedRows(levels, count);
  if (encoding === 'PLAIN' && chunk.meta.type === 'BYTE_ARRAY' && isRawText(chunk)) {
    return plainTexts(data, count, defined);
  }
  let present = count;
  if (defined) for (let i = 0; i < count; i++) if (!defined[i]) present--;
  if (present === 0) return new Float64Array(count).fill(Number.NaN);
  const values = usesDictionary(header)
    ? lookUp(data, present, dictionary)
    : plainValues(chunk, data, present, encoding);
  if (values.length !== present) throw new Error('a page has too few values');
  return defined && present < count ? withNulls(values, defined) : values;
}
