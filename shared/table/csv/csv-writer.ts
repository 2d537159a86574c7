import type { OutputColumn, OutputValues } from '../types.ts';
import { textReader } from '../utf8-texts.ts';

export function rowCount([first]: readonly OutputColumn[]): number {
  if (!first) return 0;
  const { values } = first;
  if ('codes' in values) return values.codes.length;
  if ('defined' in values) return values.defined.length;
  return 'offsets' in values ? values.offsets.length - 1 : values.length;
}

const NEEDS_CARE = /^[\s=+\-@]|[",;\t\r\n]|\s$/;
// A spreadsheet set to split at semicolons or tabs starts a cell after one, quotes or no quotes.
const FORMULA_START = /(^|[;\t\r\n])(?=[ "]*[=+\-@])/g;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** An apostrophe makes a spreadsheet show as text what it would otherwise run. */
function textCell(text: string): string {
  if (!NEEDS_CARE.test(text) || NUMBER.test(text)) return text;
  const inert = text.replace(FORMULA_START, "$1'");
  return /^\s|[",;\t\r\n]|\s$/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Takes those apostrophes out again. */
export const withoutGuards = (text: string): string => text.replace(/(^|[;\t\r\n])'(?=[ "]*[=+\-@])/g, '$1');

function cellWriter(values: OutputValues): (row: number) => string {
  if ('codes' in values) {
    const cells = values.labels.map(textCell);
    return (row) => cells[values.codes[row]] ?? '';
  }
  if ('offsets' in values) {
    const textAt = textReader(values);
    return (row) => textCell(textAt(row));
  }
  if ('defined' in values) return (row) => (values.defined[row] ? String(values.integers[row]) : '');
  if (ArrayBuffer.isView(values)) return (row) => (Number.isNaN(values[row]) ? '' : String(values[row]));
  return (row) => textCell(values[row] ?? '');
}

export function csvHeader(columns: readonly OutputColumn[]): string {
  return `${columns.map((column) => textCell(column.name)).join(',')}\n`;
}

const ROWS_AT_ONCE = 2048;

/** The rows, a few thousand at a time, so that their many small strings die young. */
export function* csvPieces(columns: readonly OutputColumn[]): Generator<string> {
  const writers = columns.map((column) => cellWriter(column.values));
  const rows = rowCount(columns);
  for (let first = 0; first < rows; first += ROWS_AT_ONCE) {
    let piece = '';
    for (let row = first; row < Math.min(first + ROWS_AT_ONCE, rows); row++) {
      let line = writers[0](row);
      for (let j = 1; j < writers.length; j++) line += `,${writers[j](row)}`;
      // Readers skip an empty line.
      piece += `${line || '""'}\n`;
    }
    yield piece;
  }
}
