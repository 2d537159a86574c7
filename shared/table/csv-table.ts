import pMap from 'p-map';
import { InputError } from '../errors.ts';
import { rowStartNear } from './csv-cuts.ts';
import { type CsvRow, parseRows, rowBatches } from './csv-rows.ts';
import {
  findHeader,
  HEADER_ROWS,
  type HeaderRow,
  isBetterHeader,
  isBlank,
  isEmptyRow,
  type Row,
  readGrid,
} from './grid.ts';
import type { Piece, Reading, Source, Table } from './source.ts';
import { isSeekable, textChunks } from './text-chunks.ts';

// In a file of one column no delimiter shows and the first is taken, which must leave 1,5 whole.
const DELIMITERS = ['\t', ',', ';', '|'];
const SAMPLE_LENGTH = 2 ** 15;
const TYPICAL_PACKING = 3;

interface Layout {
  readonly delimiter: string;
  readonly header: HeaderRow;
}

async function readSample(source: Source): Promise<string> {
  let sample = '';
  for await (const chunk of textChunks(source)) {
    sample += chunk;
    if (sample.length >= SAMPLE_LENGTH) break;
  }
  if (sample.slice(0, 256).includes('\0')) {
    throw new InputError(`${source.name} is not a table that can be read. Save it as Parquet, CSV in UTF-8, or xlsx.`);
  }
  if (/^\s*(\[\s*)?\{\s*"|^\s*<(\?xml|!doctype|html|table)/i.test(sample.slice(0, 256))) {
    throw new InputError(`${source.name} holds JSON, XML or HTML. Save it as Parquet, CSV or xlsx.`);
  }
  return sample;
}

function findLayout(sample: string, wanted: ReadonlySet<string>): Layout | undefined {
  const top = `${sample.split('\n', HEADER_ROWS).join('\n')}\n`;
  let best: Layout | undefined;
  for (const delimiter of DELIMITERS.filter((each, k) => k === 0 || top.includes(each))) {
    const header = findHeader(parseRows(top, delimiter, true).rows, wanted);
    if (header && isBetterHeader(header, best?.header)) best = { delimiter, header };
  }
  return best;
}

const usedWidth = (row: Row): number => row.findLastIndex((cell) => !isBlank(cell)) + 1;

/**
 * A row with a cell too many or too few may have its values under the wrong names. It passes only where the file's
 * habits explain it: delimiters at the end of a line, or last columns that are often left out.
 */
function widthCheck(
  source: Source,
  names: readonly string[],
  rows: readonly CsvRow[],
): (row: CsvRow) => string | undefined {
  const share = (test: (row: CsvRow) => boolean): number => rows.filter(test).length / Math.max(rows.length, 1);
  if (rows.length > 1 && share((row) => usedWidth(row) > names.length) > 0.9) {
    throw new InputError(
      `The rows of ${source.name} have more cells than its header has names (${names.length}). ` +
        'Name every column, row names included, and put quotes around numbers that hold the delimiter.',
    );
  }
  const named = usedWidth(names);
  const widths = rows.map(usedWidth).sort((a, b) => a - b);
  const needed = Math.min(named, widths[Math.max(2, Math.floor(rows.length / 20))] ?? named);
  const usual = rows.map((row) => row.length).sort((a, b) => a - b)[rows.length >> 1];
  // A header that ends in a delimiter has no column there, unless the rows say so.
  const widest = Math.min(names.length, Math.max(named, widths[Math.floor(rows.length * 0.95) - 1] ?? 0));
  return (row) => {
    if (row.strayQuote) return 'a quote is not closed';
    if (row.length === named) return undefined;
    if (row.length < named) return row.length < needed ? 'fewer cells than the header' : undefined;
    if (row.length === names.length && row.length === usual) return undefined;
    const fits = usedWidth(row) <= widest && (row.length === usual || needed === named);
    return fits ? undefined : 'more cells than the header';
  };
}

async function* withoutFirst(count: number, batches: AsyncIterable<CsvRow[]>): AsyncGenerator<CsvRow[]> {
  let left = count;
  for await (const batch of batches) {
    yield left > 0 ? batch.slice(left) : batch;
    left -= batch.length;
  }
}

export async function openCsv(source: Source, wanted: ReadonlySet<string>): Promise<Table | undefined> {
  const sample = await readSample(source);
  const layout = findLayout(sample, wanted);
  if (!layout && sample.length < SAMPLE_LENGTH && /^[\s,;|"]*$/.test(sample)) return undefined;
  if (!layout)
    throw new InputError(`${source.name} has no header in its first ${HEADER_ROWS} lines. Remove what is above it.`);
  const { delimiter, header } = layout;
  const { rows: sampleRows } = parseRows(sample, delimiter, false);

  async function split(rows: number): Promise<Piece[]> {
    const rowBytes = sample.length / Math.max(sampleRows.length, 1);
    if (!isSeekable(source)) return [{ rows: (TYPICAL_PACKING * source.size) / rowBytes }];
    // An even count lets two threads finish together.
    const pieces = source.size / rowBytes / rows;
    const count = pieces > 1 ? 2 * Math.ceil(pieces / 2) : 1;
    const places = Array.from({ length: count - 1 }, (_, k) => Math.floor((source.size * (k + 1)) / count));
    const titleBytes = Buffer.byteLength(sampleRows.slice(0, header.index + 1).join('\n'));
    const belowHeader = places.filter((place) => place > 4 * titleBytes);
    const cuts = await pMap(belowHeader, (place) => rowStartNear(source, place, delimiter), { concurrency: 4 });
    const edges = [...new Set([0, ...cuts.filter((cut) => cut !== undefined), source.size])].sort((a, b) => a - b);
    return edges.slice(1).map((end, k) => ({ span: [edges[k], end], rows: (end - edges[k]) / rowBytes }));
  }

  function read(reading: Reading): AsyncGenerator<void> {
    const [start, end] = reading.span ?? [0, source.size];
    const batches = rowBatches(textChunks(source, [start, end]), delimiter);
    const body = sampleRows.slice(header.index + 1).filter((row) => !isEmptyRow(row));
    return readGrid(
      {
        batches: withoutFirst(start === 0 ? header.index + 1 : 0, batches),
        endsFile: end === source.size,
        custom: delimiter === ',' || header.names.length === 1 ? 'point' : 'either',
        misfit: widthCheck(source, header.names, body),
      },
      reading,
    );
  }

  return { header: header.names, split, read };
}
