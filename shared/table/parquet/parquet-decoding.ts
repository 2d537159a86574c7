import type { ColumnMetaData, Compressors } from 'hyparquet';
import type { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage, readDataPage } from 'hyparquet/src/datapage.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { type Cell, cellCount, type DecodedCells } from '../decoded-cells.ts';
import type { Utf8Texts } from '../types.ts';
import { fromPrefixed, viewOf } from '../utf8-texts.ts';
import { readRuns } from './parquet-runs.ts';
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

/** A chunk's distinct values, and last a blank. */
export type Dictionary = Values | Utf8Texts;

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

/** 1 for each row that has a value, or nothing when they all do. */
function definedRows(levels: Uint8Array, count: number): Int32Array | undefined {
  if (levels.length === 0) return undefined;
  const reader = readerOf(levels);
  const isOneRunOfOnes = readVarInt(reader) === 2 * count && levels[reader.offset] === 1;
  return isOneRunOfOnes ? undefined : readRuns(levels, 1, count);
}

function presentCount(count: number, defined?: Int32Array): number {
  let present = count;
  if (defined) for (let i = 0; i < count; i++) present -= 1 - defined[i];
  return present;
}

/** Each row's place in a dictionary, whose last place stands for a blank. */
function dictionaryCodes(data: Uint8Array, count: number, blank: number, defined?: Int32Array): Int32Array {
  const codes = readRuns(data.subarray(1), data[0], count, blank);
  if (!defined) return codes;
  const spread = new Int32Array(defined.length);
  for (let i = 0, next = 0; i < spread.length; i++) spread[i] = defined[i] ? codes[next++] : blank;
  return spread;
}

function plainValues(chunk: Chunk, data: Uint8Array, count: number, encoding: ValuesHeader['encoding']): Values {
  const { element, meta } = chunk;
  if (encoding === 'RLE') return Array.from(readRuns(data.subarray(4), 1, count), Boolean);
  // With no path in the schema, the decoder expects no levels.
  const decoder = { type: meta.type, element, schemaPath: [] } as unknown as Parameters<typeof readDataPage>[2];
  const { dataPage } = readDataPage(data, { num_values: count, encoding } as ValuesHeader, decoder);
  return logicalValues(dataPage, chunk);
}

function withNulls(values: Values, defined: Int32Array): Values {
  const spread = values instanceof Float64Array ? new Float64Array(defined.length) : new Array<Cell>(defined.length);
  for (let i = 0, next = 0; i < defined.length; i++) spread[i] = defined[i] ? values[next++] : Number.NaN;
  return spread;
}

export function usesDictionary(header: PageHeader): boolean {
  return Boolean((header.data_page_header ?? header.data_page_header_v2)?.encoding?.endsWith('_DICTIONARY'));
}

function valuesOf(chunk: Chunk, data: Uint8Array, header: ValuesHeader, defined?: Int32Array): Dictionary {
  const { num_values: count, encoding } = header;
  if (encoding === 'PLAIN' && chunk.meta.type === 'BYTE_ARRAY' && isRawText(chunk))
    return fromPrefixed(data, count, defined);
  const present = presentCount(count, defined);
  if (present === 0) return new Float64Array(count).fill(Number.NaN);
  const values = plainValues(chunk, data, present, encoding);
  if (values.length !== present) throw new Error('a page has too few values');
  return defined && present < count ? withNulls(values, defined) : values;
}

export function decodeDictionary(chunk: Chunk, header: PageHeader, bytes: Uint8Array): Dictionary {
  const count = header.dictionary_page_header?.num_values ?? 0;
  const withBlank = { num_values: count + 1, encoding: 'PLAIN' } as ValuesHeader;
  return valuesOf(chunk, sections(chunk, header, bytes).data, withBlank, new Int32Array(count + 1).fill(1, 0, count));
}

export function decodePage(chunk: Chunk, header: PageHeader, bytes: Uint8Array, dictionary: Dictionary): DecodedCells {
  const values = (header.data_page_header ?? header.data_page_header_v2) as ValuesHeader;
  const { levels, data } = sections(chunk, header, bytes);
  const defined = definedRows(levels, values.num_values);
  if (!usesDictionary(header)) return valuesOf(chunk, data, values, defined);
  const codes = dictionaryCodes(data, presentCount(values.num_values, defined), cellCount(dictionary) - 1, defined);
  return { codes, dictionary };
}
