import type { Cell } from '../decoded-cells.ts';
import { type NumberKind, numberCell } from './number-formats.ts';
import { type Attributes, visitXml } from './xml.ts';

/** The cell of a formula that has no saved result. */
export const UNCALCULATED = '#UNCALCULATED';

/** With `isTotal`, one of its cells sums the cells of its own column. */
export type SheetRow = Cell[] & { isTotal?: true };

/** What a sheet's cells need from the rest of the workbook. */
export interface SheetContext {
  readonly strings: readonly string[];
  readonly styles: readonly NumberKind[];
  readonly firstYear: 1900 | 1904;
  /** Programs that cannot calculate save 0 for each formula, and ask the spreadsheet to calculate on opening. */
  readonly awaitsCalculation: boolean;
  /** Called before cells are made, to refuse a workbook with too many. */
  spend(cells: number): void;
}

const SUM_OF_COLUMN = /^\+?(?:SUBTOTAL\(\d+,|SUM\()\$?([A-Z]+)\$?\d+:\$?\1\$?\d+\)$/i;

/** The column of a reference such as `AB12`, from 0. */
function columnOf(reference: string): number {
  let column = 0;
  for (let i = 0; reference.charCodeAt(i) > 64; i++) column = 26 * column + (reference.charCodeAt(i) & 31);
  return column - 1;
}

const rowOf = (reference: string): number => Number(reference.replace(/\D/g, ''));

/** Control characters are written as `_x000D_`. */
const unescaped = (text: string): string =>
  text.replace(/_x([0-9a-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

/** Calls `use` at the end of each `item` element, with the text of its value and any formula. */
function visitItems(
  xml: string,
  item: string,
  onOpen: (name: string, attributes: () => Attributes) => void,
  use: (text: string, formula?: string) => void,
): void {
  let [element, text, isPhonetic] = ['', '', false];
  let formula: string | undefined;
  visitXml(xml, {
    open(name, attributes) {
      element = name;
      if (name === item) {
        text = '';
        formula = undefined;
      } else if (name === 'f') formula = '';
      // A guide to pronunciation, which is no part of the text.
      else if (name === 'rPh') isPhonetic = true;
      onOpen(name, attributes);
    },
    text(piece) {
      if (element === 'v' || (element === 't' && !isPhonetic)) text += piece;
      else if (element === 'f') formula += piece;
    },
    close(name) {
      element = '';
      if (name === item) use(text, formula);
      else if (name === 'rPh') isPhonetic = false;
    },
  });
}

export function sharedStrings(xml: string): string[] {
  const strings: string[] = [];
  visitItems(
    xml,
    'si',
    () => {},
    (text) => strings.push(unescaped(text)),
  );
  return strings;
}

function cellOf(text: string, { t: type = 'n', s: style = '0' }: Attributes, context: SheetContext): Cell {
  if (text === '' || type === 'e') return null;
  if (type === 'n') return numberCell(text, context.styles[Number(style)] ?? 'number', context.firstYear);
  if (type === 'b') return text === '1' || text === 'true';
  if (type === 'd') return /^\d{4}-/.test(text) ? new Date(/T[\d:.]+$/.test(text) ? `${text}Z` : text) : text;
  const string = type === 's' ? context.strings[Number(text)] : unescaped(text);
  if (string === undefined) throw new Error('a cell names a text that is not there');
  return string;
}

/** The rows that have cells. A merged cell's value stands in each of those rows that it covers. */
export function sheetRows(xml: string, context: SheetContext): SheetRow[] {
  const rows = new Map<number, SheetRow>();
  const merges: string[] = [];
  /** By column, the rows whose formula may hold 0 for want of a result. One other result shows that it does not. */
  const zeros = new Map<number, SheetRow[]>();
  const calculated = new Set<number>();
  // A row or a cell without a reference follows the one before it.
  let [rowNumber, column] = [0, -1];
  let attributes: Attributes = {};

  function put(row: SheetRow, place: number, cell: Cell): void {
    context.spend(Math.max(place + 1 - row.length, 1));
    while (row.length < place) row.push(null);
    row[place] = cell;
  }

  function open(name: string, attributesOf: () => Attributes): void {
    if (name === 'c') {
      attributes = attributesOf();
      column = attributes.r ? columnOf(attributes.r) : column + 1;
    } else if (name === 'row') [rowNumber, column] = [Number(attributesOf().r ?? rowNumber + 1), -1];
    else if (name === 'mergeCell') merges.push(attributesOf().ref ?? '');
  }

  visitItems(xml, 'c', open, (text, formula) => {
    const lacksResult = formula !== undefined && text === '' && attributes.t !== 'str';
    const cell = lacksResult ? UNCALCULATED : cellOf(text, attributes, context);
    if (cell === null) return;
    const row: SheetRow = rows.get(rowNumber) ?? [];
    if (row.length === 0) rows.set(rowNumber, row);
    put(row, column, cell);
    if (formula === undefined) return;
    if (columnOf(SUM_OF_COLUMN.exec(formula)?.[1] ?? '') === column) row.isTotal = true;
    if (!context.awaitsCalculation) return;
    if (text !== '0') calculated.add(column);
    else if (!zeros.get(column)?.push(row)) zeros.set(column, [row]);
  });

  for (const [place, ofColumn] of zeros)
    if (!calculated.has(place)) for (const row of ofColumn) row[place] = UNCALCULATED;
  for (const [first, last = first] of merges.map((range) => range.split(':'))) {
    const [place, top, bottom] = [columnOf(first), rowOf(first), rowOf(last)];
    const cell = rows.get(top)?.[place] ?? null;
    context.spend(Math.max(bottom - top, 0));
    for (let below = top + 1; below <= bottom; below++) {
      const row = rows.get(below);
      if (row) put(row, place, cell);
    }
  }
  return [...rows.values()];
}
