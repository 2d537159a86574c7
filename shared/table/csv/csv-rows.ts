import Papa from 'papaparse';
import { LIMITS } from '../limits.ts';

/** A line's cells. With `strayQuote`, they are only the line split at every delimiter. */
export type CsvRow = string[] & { strayQuote?: true };

interface Parsed {
  readonly rows: CsvRow[];
  /** The start of a row whose quoted cell is still open. */
  readonly rest: string;
}

function parse(text: string, delimiter: string): Papa.ParseResult<string[]> {
  // Papa's fast mode splits strings, and is the slower of its two.
  return new Papa.Parser({ delimiter, newline: '\n', fastMode: false }).parse(text, 0, true);
}

/** Where the row at `start` ends: after its line break, 'open' if the text ends within quotes, or 'stray'. */
function rowEnd(text: string, start: number, delimiter: string): number | 'open' | 'stray' {
  let cellStart = start;
  for (let i = start; i < text.length; i++) {
    if (i === cellStart && text[i] === '"') {
      i = text.indexOf('"', i + 1);
      while (i >= 0 && text[i + 1] === '"') i = text.indexOf('"', i + 2);
      if (i < 0) return 'open';
      do i++;
      while (text[i] !== delimiter && /[^\S\n]/.test(text[i]));
      if (text[i] !== delimiter && text[i] !== '\n') return 'stray';
    }
    if (text[i] === '\n') return i + 1;
    if (text[i] === delimiter) cellStart = i + 1;
  }
  return 'open';
}

/** Spark writes a quote within a cell as `\"`, and a backslash there as two. */
function backslashRow(line: string, delimiter: string): CsvRow | undefined {
  if (!line.includes('\\"')) return undefined;
  const standard = `${line.replace(/\\(["\\])/g, (_, sign) => (sign === '"' ? '""' : sign))}\n`;
  return rowEnd(standard, 0, delimiter) === standard.length ? parse(standard, delimiter).data[0] : undefined;
}

/** Quotes that pair up within their cells, as in `"Big" Joe`, are just text. */
function literalRow(line: string, delimiter: string): CsvRow {
  const cells = line.split(delimiter).map((cell) => cell.replace(/^"([^"]*)"$/, '$1'));
  const paired = cells.every((cell) => cell.split('"').length % 2 === 1);
  return paired ? cells : Object.assign(cells, { strayQuote: true as const });
}

/** Papa lets a stray quote swallow the rows after it. Here it costs its own line alone. */
function parseAroundStrays(text: string, delimiter: string, isLast: boolean): Parsed {
  const rows: CsvRow[] = [];
  let start = 0;
  while (start < text.length) {
    const end = rowEnd(text, start, delimiter);
    if (end === 'open' && !isLast && text.length - start <= LIMITS.lineLength) break;
    if (typeof end === 'number') {
      rows.push(parse(text.slice(start, end), delimiter).data[0]);
      start = end;
    } else {
      const lineEnd = text.indexOf('\n', start);
      const line = text.slice(start, lineEnd);
      rows.push(backslashRow(line, delimiter) ?? literalRow(line, delimiter));
      start = lineEnd + 1;
    }
  }
  return { rows, rest: text.slice(start) };
}

/** Parses whole lines. */
export function parseRows(text: string, delimiter: string, isLast: boolean): Parsed {
  const { data, errors, meta } = parse(text, delimiter);
  const rest = text.slice(meta.cursor);
  const neverCloses = rest !== '' && (isLast || rest.length > LIMITS.lineLength);
  return errors.length > 0 || neverCloses ? parseAroundStrays(text, delimiter, isLast) : { rows: data, rest };
}

export async function* rowBatches(chunks: AsyncIterable<string>, delimiter: string): AsyncGenerator<CsvRow[]> {
  let open = '';
  for await (const chunk of chunks) {
    const { rows, rest } = parseRows(open + chunk, delimiter, false);
    open = rest;
    yield rows;
  }
  yield parseRows(open, delimiter, true).rows;
}
