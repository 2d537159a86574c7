import type { FileMetaData, RowGroup, SchemaElement } from 'hyparquet';
import { parquetMetadata, parquetSchema } from 'hyparquet/src/metadata.js';
import { InputError } from '../../errors.ts';
import { whole } from '../../wording.ts';
import type { ColumnBuilder } from '../column-builders.ts';
import { cellCount, type DecodedCells, sliceDecoded } from '../decoded-cells.ts';
import { LIMITS } from '../limits.ts';
import { quoted } from '../names.ts';
import {
  type Binding,
  type ByteRange,
  type ByteSource,
  damaged,
  decoding,
  type Piece,
  type Reading,
  startsWith,
  type TableReader,
} from '../source.ts';
import { TimesBuilder } from '../times/times-builder.ts';
import { fieldsOf } from './parquet-fields.ts';
import { chunkCells, firstPageRows } from './parquet-pages.ts';
import { daysOfGroup, isWallClock } from './parquet-times.ts';

/** Each piece steps over the pages before its own, so a row group is cut only so often. */
const MAX_PIECES_PER_GROUP = 16;
const TAIL_BYTES = 2 ** 16;

/** One task after another reads pieces of the same file, whose footer can take as long to decode as a piece. */
let latest: { readonly footer: Uint8Array; readonly metadata: FileMetaData } | undefined;

async function readFooter(source: ByteSource): Promise<FileMetaData> {
  const tailOf = (length: number) => source.read(Math.max(source.size - length, 0), source.size);
  const tail = await tailOf(TAIL_BYTES);
  if (tail.length < 12 || !startsWith(tail.subarray(-4), 'PAR1')) throw damaged(source, 'Parquet', 'no footer');
  const length = new DataView(tail.buffer, tail.byteOffset).getUint32(tail.length - 8, true) + 8;
  if (length > source.size) throw damaged(source, 'Parquet', 'bad footer');
  if (length > LIMITS.footerBytes) {
    throw new InputError(
      `${source.name} has a footer past the limit of ${LIMITS.footerBytes / 2 ** 20} MB. Write it with fewer row groups.`,
    );
  }
  const footer = length > tail.length ? await tailOf(length) : tail;
  if (!latest || Buffer.compare(footer, latest.footer) !== 0)
    latest = { footer, metadata: decoding(source, 'Parquet', () => parquetMetadata(footer, { geoparquet: false })) };
  return latest.metadata;
}

function checkRowCounts(source: ByteSource, { row_groups: groups, num_rows: total }: FileMetaData): void {
  const counts = groups.map((group) => Number(group.num_rows));
  const largest = counts.find((count) => count > LIMITS.rowGroupRows);
  if (largest) {
    throw new InputError(
      `${source.name} has a row group of ${whole(largest)} rows, past the limit of ` +
        `${whole(LIMITS.rowGroupRows)}. Write it with row groups of about a million rows.`,
    );
  }
  if (!counts.every((count) => count >= 0) || counts.reduce((sum, count) => sum + count, 0) !== Number(total)) {
    throw damaged(source, 'Parquet', 'its row counts disagree');
  }
}

/** A page is decoded whole, and some writers make one of a whole row group, so a piece is no shorter than a page. */
async function pieceRows(source: ByteSource, groups: readonly RowGroup[], rows: number): Promise<number> {
  const chunks = groups.find((group) => group.num_rows > rows)?.columns.flatMap((column) => column.meta_data ?? []);
  const [largest] = chunks?.sort((a, b) => Number(b.total_compressed_size) - Number(a.total_compressed_size)) ?? [];
  return largest ? Math.max(rows, await firstPageRows(source, largest)) : rows;
}

function split(groups: readonly RowGroup[], rows: number, time?: SchemaElement): Piece[] {
  const pieces: Piece[] = [];
  let first = 0;
  for (const group of groups) {
    const size = Number(group.num_rows);
    const count = Math.min(Math.ceil(size / rows), MAX_PIECES_PER_GROUP);
    const days = time && daysOfGroup(group, time);
    for (let k = 0; k < count; k++) {
      const [start, end] = [k, k + 1].map((edge) => first + Math.round((size * edge) / count));
      pieces.push({ span: [start, end], rows: end - start, days });
    }
    first += size;
  }
  return pieces;
}

/** Moves the given number of a column's next values into a builder. */
type Feed = (column: ColumnBuilder, count: number) => Promise<void>;

function feedOf(pages: AsyncGenerator<DecodedCells>, element: SchemaElement): Feed {
  let page: DecodedCells = [];
  let used = 0;
  return async (column, count) => {
    for (let left = count; left > 0;) {
      if (used === cellCount(page)) [page, used] = [(await pages.next()).value, 0];
      const run = sliceDecoded(page, used, used + left);
      if (column instanceof TimesBuilder) column.addAll(run, isWallClock(element));
      else column.addAll(run);
      used += cellCount(run);
      left -= cellCount(run);
    }
  };
}

export async function openParquet(source: ByteSource): Promise<TableReader> {
  const metadata = await readFooter(source);
  checkRowCounts(source, metadata);
  const fields = decoding(source, 'Parquet', () => fieldsOf(parquetSchema(metadata), metadata));
  const header = fields.map(({ element }) => element.name ?? '');

  function feed(binding: Binding, group: RowGroup, rows: ByteRange): Feed {
    if ('constant' in binding) return async (column, count) => column.addAll(new Array(count).fill(binding.constant));
    const field = fields[binding.position];
    const subject = `Column ${quoted(binding.name)} of ${source.name}`;
    if (field.unusable)
      throw new InputError(`${subject} holds ${field.unusable}. Give each number or text a column of its own.`);
    const meta = group.columns.find((each) => each.meta_data?.path_in_schema?.[0] === field.element.name)?.meta_data;
    if (!meta || meta.type !== field.element.type) throw damaged(source, 'Parquet', 'a row group lacks a column');
    return feedOf(chunkCells(source, { ...field, meta, subject, use: binding.use }, rows), field.element);
  }

  async function* read({
    file,
    span = [0, Number(metadata.num_rows)],
    bindings,
    builder,
  }: Reading): AsyncGenerator<void> {
    const types = bindings.map((each) => ('position' in each ? fields[each.position].type : undefined));
    let first = 0;
    for (const group of metadata.row_groups) {
      const rows: ByteRange = [Math.max(span[0] - first, 0), Math.min(span[1] - first, Number(group.num_rows))];
      first += Number(group.num_rows);
      if (rows[0] >= rows[1]) continue;
      const feeds = bindings.map((binding) => feed(binding, group, rows));
      for (let left = rows[1] - rows[0]; left > 0;) {
        const count = Math.min(left, builder.room);
        await Promise.all(feeds.map((next, j) => next(builder.columns[j], count)));
        builder.commit(count, { file, convention: 'point', types });
        left -= count;
        if (builder.room === 0) yield;
      }
    }
  }

  return {
    header,
    read,
    split: async (rows, time) =>
      split(metadata.row_groups, await pieceRows(source, metadata.row_groups, rows), fields[time ?? -1]?.element),
  };
}
