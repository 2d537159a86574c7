import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { snappyCompressor } from 'hysnappy';
import { borrowing, bytesOf, into } from '../../numeric/lending.ts';
import { WASM } from '../../numeric/pages.generated.ts';
import { rowCount } from '../csv/csv-writer.ts';
import { definedIn, hasGaps, withoutGaps } from '../gaps.ts';
import type { CodedTexts, OutputColumn, OutputValues } from '../types.ts';
import { toPrefixed } from '../utf8-texts.ts';

// The library's own writer visits every value several times. A typed array already is a PLAIN page, so pages are laid
// out here, and the library writes their headers and the footer.

// The writer depends on another version of hyparquet than the reader, so its types are taken from it.
type Metadata = Parameters<typeof writeMetadata>[1];
type SchemaElement = Metadata['schema'][number];
type RowGroup = Metadata['row_groups'][number];
type ColumnChunk = RowGroup['columns'][number];
type PageHeader = Omit<Parameters<typeof writePageHeader>[1], `${string}_size`>;

interface Page {
  /** 1 for each row that has a value. */
  readonly defined: Uint8Array;
  readonly data: Uint8Array;
  readonly dictionary?: { readonly count: number; readonly data: Uint8Array };
}

const MAGIC = new TextEncoder().encode('PAR1');

function schemaElement({ name, values }: OutputColumn): SchemaElement {
  if ('integers' in values) return schemaElement({ name, values: values.integers });
  const element = { name, repetition_type: 'OPTIONAL' } as const;
  if (values instanceof Float64Array) return { ...element, type: 'DOUBLE' };
  if (values instanceof Int32Array) return { ...element, type: 'INT32' };
  if (values instanceof BigInt64Array) return { ...element, type: 'INT64' };
  return { ...element, type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } };
}

const allDefined = (rows: number): Uint8Array => new Uint8Array(rows).fill(1);

function doublesPage(values: Float64Array): Page {
  const defined = definedIn(values);
  return { defined, data: bytesOf(withoutGaps(values, defined)) };
}

function stringsPage(texts: readonly (string | null)[]): Page {
  const data = Buffer.allocUnsafe(texts.reduce((size: number, text) => size + 4 + Buffer.byteLength(text ?? ''), 0));
  const defined = new Uint8Array(texts.length);
  let end = 0;
  for (const [row, text] of texts.entries()) {
    if (text === null) continue;
    defined[row] = 1;
    const length = data.write(text, end + 4);
    end = data.writeUInt32LE(length, end) + length;
  }
  return { defined, data: data.subarray(0, end) };
}

/** One bit-packed run, which goes in groups of 8 values. */
function appendPacked(writer: ByteWriter, count: number, packed: Uint8Array): void {
  writer.appendVarInt(2 * Math.ceil(count / 8) + 1);
  writer.appendBytes(packed);
}

/** Codes at a width of whole bytes, and every bit that any of them has. */
function packedCodes(codes: Int32Array, distinct: number): { data: Uint8Array; bits: number } {
  const width = distinct <= 256 ? 1 : 2;
  const packed = new Uint8Array(8 * width * Math.ceil(codes.length / 8));
  const bits = borrowing(WASM).packBytes(codes, codes.length, width, into(packed));
  const writer = new ByteWriter();
  writer.appendUint8(8 * width);
  appendPacked(writer, codes.length, packed);
  return { data: writer.getBytes(), bits };
}

function codedPage({ codes, labels }: CodedTexts): Page {
  const defined = definedIn(codes);
  if (!defined.includes(1)) return { defined, data: new Uint8Array() };
  if (labels.length > 2 ** 16) return stringsPage(Array.from(codes, (code) => labels[code] ?? null));
  const { data } = packedCodes(withoutGaps(codes, defined), labels.length);
  return { defined, data, dictionary: { count: labels.length, data: stringsPage(labels).data } };
}

const SMALL_INTEGERS = Int32Array.from({ length: 128 }, (_, value) => value);

/** Small ones, such as scores, are their own places in a dictionary, and take one byte and not four. */
function integersPage(values: Int32Array | BigInt64Array, defined = allDefined(values.length)): Page {
  const count = SMALL_INTEGERS.length;
  if (values instanceof BigInt64Array || values.length < 2 * count) return { defined, data: bytesOf(values) };
  const { data, bits } = packedCodes(values, count);
  if (bits >>> 0 >= count) return { defined, data: bytesOf(values) };
  return { defined, data, dictionary: { count, data: bytesOf(SMALL_INTEGERS) } };
}

function pageOf(values: OutputValues): Page {
  if (values instanceof Float64Array) return doublesPage(values);
  if (ArrayBuffer.isView(values)) return integersPage(values);
  if ('defined' in values) return integersPage(withoutGaps(values.integers, values.defined), values.defined);
  if ('codes' in values) return codedPage(values);
  return 'offsets' in values ? toPrefixed(values) : stringsPage(values);
}

function definitionLevels(defined: Uint8Array): Uint8Array {
  const writer = new ByteWriter();
  writer.appendUint32(0);
  if (hasGaps(defined)) {
    const packed = new Uint8Array(Math.ceil(defined.length / 8));
    borrowing(WASM).packBits(defined, defined.length, into(packed));
    appendPacked(writer, defined.length, packed);
  } else {
    // One run of ones.
    writer.appendVarInt(2 * defined.length);
    writer.appendUint8(1);
  }
  writer.view.setUint32(0, writer.offset - 4, true);
  return writer.getBytes();
}

const sizeOf = (pieces: readonly Uint8Array[]): number => pieces.reduce((total, bytes) => total + bytes.length, 0);

let snappy: ((bytes: Uint8Array) => Uint8Array) | undefined;

function compressed(body: Uint8Array[]): Uint8Array[] {
  snappy ??= snappyCompressor();
  return [snappy(Buffer.concat(body))];
}

/** Lays out one file as pieces to be joined in the order that they are returned. */
export class ParquetEncoder {
  private readonly fields: SchemaElement[];
  private readonly groups: RowGroup[] = [];
  private pieces: Uint8Array[] = [];
  private offset = 0n;

  constructor(columns: readonly OutputColumn[]) {
    this.fields = columns.map(schemaElement);
    this.append([MAGIC]);
  }

  /** Adds a row group. */
  add(columns: readonly OutputColumn[]): Uint8Array[] {
    const rows = rowCount(columns);
    if (JSON.stringify(columns.map(schemaElement)) !== JSON.stringify(this.fields)) {
      throw new Error('Every batch must have the same columns.');
    }
    if (rows > 0) {
      const start = this.offset;
      const chunks = columns.map((column, j) => this.addChunk(this.fields[j], pageOf(column.values), rows));
      this.groups.push({ columns: chunks, num_rows: BigInt(rows), total_byte_size: this.offset - start });
    }
    return this.pieces.splice(0);
  }

  finish(): Uint8Array[] {
    const writer = new ByteWriter();
    writeMetadata(writer, {
      version: 1,
      created_by: 'tauscore',
      schema: [{ name: 'root', num_children: this.fields.length }, ...this.fields],
      num_rows: this.groups.reduce((total, group) => total + group.num_rows, 0n),
      row_groups: this.groups,
      metadata_length: 0,
    });
    return [...this.pieces, writer.getBytes(), MAGIC];
  }

  private append(pieces: Uint8Array[]): void {
    this.pieces.push(...pieces);
    for (const piece of pieces) this.offset += BigInt(piece.length);
  }

  private addChunk(
    { name, type = 'BYTE_ARRAY' }: SchemaElement,
    { defined, data, dictionary }: Page,
    rows: number,
  ): ColumnChunk {
    if (defined.length !== rows) throw new Error('Every column must have the same number of rows.');
    const start = this.offset;
    // Doubles hardly shrink, and nor do scores of one byte.
    const codec = type === 'DOUBLE' || (type === 'INT32' && dictionary) ? 'UNCOMPRESSED' : 'SNAPPY';
    let saved = 0;
    const addPage = (header: PageHeader, body: Uint8Array[]): void => {
      const stored = codec === 'SNAPPY' ? compressed(body) : body;
      const writer = new ByteWriter();
      writePageHeader(writer, {
        ...header,
        uncompressed_page_size: sizeOf(body),
        compressed_page_size: sizeOf(stored),
      });
      this.append([writer.getBytes(), ...stored]);
      saved += sizeOf(body) - sizeOf(stored);
    };
    if (dictionary) {
      const header = { num_values: dictionary.count, encoding: 'PLAIN' } as const;
      addPage({ type: 'DICTIONARY_PAGE', dictionary_page_header: header }, [dictionary.data]);
    }
    const dataStart = this.offset;
    const encoding = dictionary ? 'RLE_DICTIONARY' : 'PLAIN';
    const header = {
      num_values: rows,
      encoding,
      definition_level_encoding: 'RLE',
      repetition_level_encoding: 'RLE',
    } as const;
    addPage({ type: 'DATA_PAGE', data_page_header: header }, [definitionLevels(defined), data]);
    return {
      file_offset: start,
      meta_data: {
        type,
        encodings: dictionary ? ['PLAIN', 'RLE', encoding] : ['PLAIN', 'RLE'],
        path_in_schema: [name],
        codec,
        num_values: BigInt(rows),
        total_compressed_size: this.offset - start,
        total_uncompressed_size: this.offset - start + BigInt(saved),
        data_page_offset: dataStart,
        dictionary_page_offset: dictionary && start,
      },
    };
  }
}
