import pMap from 'p-map';
import { InputError } from '../../errors.ts';
import { findHeader, HEADER_ROWS, type HeaderRow, isBetterHeader, isCertain, isEmptyRow, readGrid } from '../grid.ts';
import type { ByteSource, Piece, Reading, TableReader } from '../source.ts';
import { rowStartNear } from './csv-cuts.ts';
import { type CsvRow, parseRows, rowBatches } from './csv-rows.ts';
import { widthCheck } from './csv-widths.ts';
import { isSeekable, textChunks } from './text-chunks.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_LENGTH = 2 ** 15;
const TYPICAL_PACKING = 3;

interface Layout {
  readonly delimiter: string;
  readonly header: HeaderRow;
}

async function readSample(source: ByteSource): Promise<string> {
  let sample = '';
  for await (const chunk of textChunks(source)) {
    sample += chunk;
    if (sample.length >= SAMPLE_LENGTH) break;
  }
  // One zero byte may be a slip in a cell.
  if (sample.slice(0, 256).split('\0').length > 3) {
    throw new InputError(`${source.name} is not a table that can be read. Save it as Parquet, CSV in UTF-8, or xlsx.`);
  }
  if (/^\s*(\[\s*)?\{\s*"|^\s*<(\?xml|!doctype|html|table)/i.test(sample.slice(0, 256))) {
    throw new InputError(`${source.name} holds JSON, XML or HTML. Save it as Parquet, CSV or xlsx.`);
  }
  return sample;
}

function findLayout(sample: string, wanted: ReadonlySet<string>): Layout | undefined {
  const top = `${sample.split('\n', HEADER_ROWS).join('\n')}\n`;
  const layoutWith = (delimiter: string): Layout | undefined => {
    const header = findHeader(parseRows(top, delimiter, true).rows, wanted);
    return header && { delimiter, header };
  };
  let best: Layout | undefined;
  for (const delimiter of DELIMITERS.filter((each) => top.includes(each))) {
    const layout = layoutWith(delimiter);
    if (layout && isBetterHeader(layout.header, best?.header)) best = layout;
    if (best && isCertain(best.header, wanted)) return best;
  }
  // In a file of one column, a comma is part of a number.
  const single = layoutWith('\t');
  return best && isBetterHeader(best.header, single?.header) ? best : single;
}

/** Papa sees no quotes in `1, "a"`. For a file written that way, gives what takes the spaces out. */
function unpadder(sample: string): ((text: string) => string) | undefined {
  const lines = sample.split('\n', HEADER_ROWS).filter(Boolean);
  const padded = lines.filter((line) => /^(?:"[^"]*")?[^"]*[,;] +"[^"]+"/.test(line));
  return 2 * padded.length > lines.length ? (text) => text.replace(/([,;]) +"/g, '$1"') : undefined;
}

async function* mapped(chunks: AsyncIterable<string>, change?: (text: string) => string): AsyncGenerator<string> {
  for await (const chunk of chunks) yield change?.(chunk) ?? chunk;
}

async function* belowHeader(
  source: ByteSource,
  header: HeaderRow,
  batches: AsyncIterable<CsvRow[]>,
): AsyncGenerator<CsvRow[]> {
  let index = header.index;
  for await (const batch of batches) {
    if (index >= 0 && index < batch.length && batch[index].join() !== header.names.join()) break;
    yield index < 0 ? batch : batch.slice(index + 1);
    index -= batch.length;
  }
  if (index >= 0)
    throw new InputError(`${source.name} has a quote that is not closed in or above its header. Remove it.`);
}

export async function openCsv(source: ByteSource, wanted: ReadonlySet<string>): Promise<TableReader | undefined> {
  const written = await readSample(source);
  const unpad = unpadder(written);
  const sample = unpad?.(written) ?? written;
  const layout = findLayout(sample, wanted);
  if (!layout && sample.length < SAMPLE_LENGTH && /^[\s,;|"]*$/.test(sample)) return undefined;
  if (!layout)
    throw new InputError(`${source.name} has no header in its first ${HEADER_ROWS} lines. Remove what is above it.`);
  const { delimiter, header } = layout;
  const { rows: sampleRows } = parseRows(sample, delimiter, true);

  async function split(rows: number): Promise<Piece[]> {
    const rowBytes = sample.length / Math.max(sampleRows.length, 1);
    if (!isSeekable(source)) return [{ rows: (TYPICAL_PACKING * source.size) / rowBytes }];
    if (unpad) return [{ rows: source.size / rowBytes }];
    // An even count lets two threads finish together.
    const pieces = source.size / rowBytes / rows;
    const count = pieces > 1 ? 2 * Math.ceil(pieces / 2) : 1;
    const places = Array.from({ length: count - 1 }, (_, k) => Math.floor((source.size * (k + 1)) / count));
    const titleBytes = Buffer.byteLength(sampleRows.slice(0, header.index + 1).join('\n'));
    const inBody = places.filter((place) => place > 4 * titleBytes);
    const cuts = await pMap(inBody, (place) => rowStartNear(source, place, delimiter), { concurrency: 4 });
    const edges = [...new Set([0, ...cuts.filter((cut) => cut !== undefined), source.size])].sort((a, b) => a - b);
    return edges.slice(1).map((end, k) => ({ span: [edges[k], end], rows: (end - edges[k]) / rowBytes }));
  }

  function read(reading: Reading): AsyncGenerator<void> {
    const [start, end] = reading.span ?? [0, source.size];
    const batches = rowBatches(mapped(textChunks(source, [start, end]), unpad), delimiter);
    const body = sampleRows.slice(header.index + 1).filter((row) => !isEmptyRow(row));
    return readGrid(
      {
        name: source.name,
        header,
        sample: body,
        batches: start === 0 ? belowHeader(source, header, batches) : batches,
        endsFile: end === source.size,
        convention: delimiter === ',' || header.names.length === 1 ? 'point' : 'either',
        misfit: widthCheck(source.name, header.names, body),
      },
      reading,
    );
  }

  return { header: header.names, split, read };
}
