import { cellText, checkLength, IdsBuilder } from './column-builders.ts';
import type { Cell } from './decoded-cells.ts';
import { columnFinder } from './header.ts';
import { tidy } from './names.ts';
import type { ReadOptions } from './read-options.ts';
import { idColumn } from './schema/id-column.ts';
import { numberFault, textValue } from './schema/number-column.ts';
import type { NumberFormat } from './schema/number-format.ts';
import { usableKey } from './schema/spellings.ts';
import { keyMatcher } from './schema/synonyms.ts';
import { loneUnits } from './schema/units.ts';
import type { Block, Column, ColumnRequest, Fault, IdColumn } from './types.ts';

type Records = readonly Readonly<Record<string, unknown>>[];
type ColumnReader = (cells: readonly unknown[]) => Column;

/** How a value that is neither a number nor text is quoted. */
const NESTED = { list: '[list]', object: '[object]' };
const isNested = (text: string): boolean => text === NESTED.list || text === NESTED.object;
const FEW_ROWS = 16;
const REMEMBERED_LABELS = 4096;

function textOf(value: unknown, column: string): string {
  const isPlain = value === null || value instanceof Date || !['object', 'function', 'symbol'].includes(typeof value);
  const text = isPlain ? cellText(value as Cell) : Array.isArray(value) ? NESTED.list : NESTED.object;
  checkLength(text, column);
  return text;
}

function numberReader(request: ColumnRequest, options: ReadOptions): ColumnReader {
  const { name } = request;
  const format: NumberFormat = { kind: 'number', decimal: options.decimal, ...loneUnits(request, options) };
  return (cells) => {
    const values = new Float64Array(cells.length);
    for (let row = 0; row < cells.length; row++) {
      values[row] = Number.isFinite(cells[row]) ? (cells[row] as number) : textValue(textOf(cells[row], name), format);
    }
    return { kind: 'number', values, faultAt: (row) => numberFault(textOf(cells[row], name), format) };
  };
}

function labelReader({ name, keys: known }: ColumnRequest, { na }: ReadOptions): ColumnReader {
  const naIsLabel = known ? known.includes('na') : na === 'label';
  const matched = keyMatcher(known);
  const remembered = new Map<unknown, { key?: string; spelling: string }>();
  function labelOf(cell: unknown): { key?: string; spelling: string } {
    let label = remembered.get(cell);
    if (!label) {
      const text = textOf(cell, name);
      const key = isNested(text) ? undefined : usableKey(text, naIsLabel);
      label = { key: key && matched(key), spelling: tidy(text) };
      if (remembered.size < REMEMBERED_LABELS && typeof cell !== 'object') remembered.set(cell, label);
    }
    return label;
  }
  return (cells) => {
    const codes = new Int32Array(cells.length);
    const keys: string[] = [];
    const labels: string[] = [];
    // Searching a list beats building a map only for a few rows.
    const codeOfKey = cells.length > FEW_ROWS ? new Map<string, number>() : undefined;
    for (let row = 0; row < cells.length; row++) {
      const { key, spelling } = labelOf(cells[row]);
      if (key === undefined) {
        codes[row] = -1;
        continue;
      }
      let code = codeOfKey ? (codeOfKey.get(key) ?? -1) : keys.indexOf(key);
      if (code < 0) {
        code = keys.push(key) - 1;
        codeOfKey?.set(key, code);
      }
      if (code === labels.length || spelling < labels[code]) labels[code] = spelling;
      codes[row] = code;
    }
    return {
      kind: 'label',
      codes,
      keys,
      labels,
      faultAt(row) {
        const value = textOf(cells[row], name);
        return { value, reason: isNested(value) ? 'not a number or text' : 'missing' };
      },
    };
  };
}

function idReader({ name }: ColumnRequest): ColumnReader {
  return (cells) => {
    const texts = cells.map((cell) => textOf(cell, name));
    function encoded(): IdColumn {
      const builder = new IdsBuilder(name, texts.length);
      builder.addAll(texts);
      return idColumn(builder.finish(), 'text');
    }
    return {
      kind: 'id',
      textAt: (row) => texts[row],
      hashes: () => encoded().hashes(),
      take: (rows) => encoded().take(rows),
    };
  };
}

function nestedIds(columns: readonly Column[], rows: number): Map<number, Fault> {
  const faults = new Map<number, Fault>();
  const ids = columns.find((column) => column.kind === 'id');
  for (let row = 0; ids && row < rows; row++) {
    const value = ids.textAt(row);
    if (isNested(value)) faults.set(row, { value, reason: 'the id is not a number or text' });
  }
  return faults;
}

function isSameList(a: readonly string[], b: readonly string[]): boolean {
  for (let j = 0; j < a.length; j++) if (a[j] !== b[j]) return false;
  return a.length === b.length;
}

/**
 * Reads drivers given as objects, and remembers matched names and labels from call to call. No record bears on how
 * another is read, so a decimal comma needs `options.decimal`.
 */
export function recordReader(
  requests: readonly ColumnRequest[],
  options: ReadOptions = {},
): (records: Records) => Block {
  const readers = requests.map((request) => {
    if (request.use === 'id') return idReader(request);
    return request.use === 'label' ? labelReader(request, options) : numberReader(request, options);
  });
  let names: readonly string[] = [];
  let matched: (string | undefined)[] = requests.map(() => undefined);
  return (records) => {
    const cells = readers.map(() => new Array<unknown>(records.length));
    for (let row = 0; row < records.length; row++) {
      const record = records[row];
      const own = Object.keys(record);
      if (!isSameList(own, names)) {
        const find = columnFinder(own, `Driver ${row + 1}`);
        matched = requests.map(({ name }) => own[find(name)]);
        names = own;
      }
      for (let j = 0; j < matched.length; j++) {
        const name = matched[j];
        cells[j][row] = name === undefined ? null : record[name];
      }
    }
    const columns = readers.map((read, j) => read(cells[j]));
    return { rows: records.length, columns, malformed: nestedIds(columns, records.length) };
  };
}
