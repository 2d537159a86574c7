import { csvHeader, csvPieces } from './csv/csv-writer.ts';
import { ParquetEncoder } from './parquet/parquet-writer.ts';
import type { OutputColumn, OutputFormat } from './types.ts';

type Batch = readonly OutputColumn[];

interface TableEncoder {
  add(columns: Batch): Uint8Array[];
  finish(): Uint8Array[];
}

function csvEncoder(columns: Batch): TableEncoder {
  const header = [Buffer.from(csvHeader(columns))];
  return {
    add: (batch) => [...header.splice(0), ...Array.from(csvPieces(batch), (piece) => Buffer.from(piece))],
    finish: () => [],
  };
}

const encoderFor = (columns: Batch, format: OutputFormat): TableEncoder =>
  format === 'csv' ? csvEncoder(columns) : new ParquetEncoder(columns);

/** One file, in pieces that may share memory with the columns. */
export function tablePieces(columns: Batch, format: OutputFormat): Uint8Array[] {
  const encoder = encoderFor(columns, format);
  return [...encoder.add(columns), ...encoder.finish()];
}

export const encodeTable = (columns: Batch, format: OutputFormat): Uint8Array =>
  Buffer.concat(tablePieces(columns, format));

/** One file, a batch at a time. For a file with columns but no rows, give one batch without rows. */
export async function* encodeBatches(
  batches: Iterable<Batch> | AsyncIterable<Batch>,
  format: OutputFormat,
): AsyncGenerator<Uint8Array> {
  let encoder: TableEncoder | undefined;
  for await (const batch of batches) {
    encoder ??= encoderFor(batch, format);
    yield Buffer.concat(encoder.add(batch));
  }
  yield Buffer.concat((encoder ?? encoderFor([], format)).finish());
}

/** CSV lines without a header. */
export function csvRows(columns: Batch): string {
  return [...csvPieces(columns)].join('');
}
