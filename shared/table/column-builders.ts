import { InputError } from '../errors.ts';
import { extremesOf, lookUp } from '../numeric/column-sweeps.ts';
import { whole } from '../wording.ts';
import {
  type Cell,
  type CodedCells,
  cellAt,
  cellCount,
  type DecodedCells,
  type Measure,
  numbersIn,
} from './decoded-cells.ts';
import { LIMITS } from './limits.ts';
import { quoted } from './names.ts';
import {
  clockText,
  type DeclaredType,
  ID_TYPES,
  type IdType,
  MOST_DECIMALS,
  type RawCells,
  type RawColumn,
  type RawIds,
  Shape,
  shapeByte,
} from './raw-block.ts';
import type { ColumnRequest, Utf8Texts } from './types.ts';
import { digitTexts, firstAlike, longestText, moveOffsets, takeTexts } from './utf8-texts.ts';

export interface ColumnBuilder {
  add(cell: Cell): void;
  addAll(cells: DecodedCells): void;
  /** Says what type the cells that were just added have in their file, if it has types. */
  declare?(type: DeclaredType | undefined, rows: number): void;
  finish(): RawColumn;
}

function addEach(builder: ColumnBuilder, cells: DecodedCells): void {
  for (let i = 0, count = cellCount(cells); i < count; i++) builder.add(cellAt(cells, i));
}

function hasInfinity(numbers: Float64Array): boolean {
  const { min, max } = extremesOf(numbers);
  return min === -Infinity || max === Infinity;
}

const hasLongText = (texts: Utf8Texts): boolean => longestText(texts) > LIMITS.cellLength;

/** Nothing unless all are safe integers, and none negative. */
function greatestWhole(numbers: Float64Array): number | undefined {
  let greatest = 0;
  for (let i = 0; i < numbers.length; i++) {
    if (!(numbers[i] >= 0 && Number.isSafeInteger(numbers[i]))) return undefined;
    if (numbers[i] > greatest) greatest = numbers[i];
  }
  return greatest;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

const isMeasure = (cell: Cell): cell is Measure => typeof cell === 'object' && cell !== null && 'shape' in cell;

export function cellText(cell: Cell): string {
  if (typeof cell === 'string') return cell;
  if (cell === null || cell === undefined || Number.isNaN(cell)) return '';
  if (cell instanceof Date) return cell.toJSON()?.replace('T00:00:00.000Z', '') ?? '';
  if (isMeasure(cell)) return cell.shape === Shape.Duration ? clockText(cell.value) : String(cell.value);
  return cell instanceof Uint8Array ? decoder.decode(cell) : String(cell);
}

export const isBlank = (cell: Cell): boolean => (typeof cell === 'string' ? cell.trim() === '' : cell == null);

export function checkLength(text: string, column: string): void {
  if (text.length <= LIMITS.cellLength) return;
  throw new InputError(
    `Column ${quoted(column)} has a cell longer than the limit of ${whole(LIMITS.cellLength)} characters: ` +
      `${quoted(text)}. Shorten it, or look for a stray quote.`,
  );
}

const [MINUS, POINT, COMMA, ZERO] = [...'-.,0'].map((sign) => sign.charCodeAt(0));
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

class CellsBuilder implements ColumnBuilder {
  private readonly request: ColumnRequest;
  private readonly values: Float64Array;
  private readonly shapes: Uint8Array;
  private readonly texts = new Map<string, number>();
  private readonly declared = new Set<DeclaredType>();
  private rows = 0;
  private allPlain = true;
  private latest?: { readonly dictionary: DecodedCells; readonly firstRows: Int32Array };

  constructor(request: ColumnRequest, capacity: number) {
    this.request = request;
    this.values = new Float64Array(capacity);
    this.shapes = new Uint8Array(capacity);
  }

  add(cell: Cell): void {
    if (typeof cell === 'number' && Number.isFinite(cell)) this.push(cell, Shape.Plain);
    else if (isMeasure(cell) && this.request.use !== 'label')
      this.push(cell.value, this.unitShape(cell.value, cell.shape));
    else {
      const text = cellText(cell);
      if (text === '') this.push(Number.NaN, Shape.Plain);
      else if (this.request.use === 'label' || !this.addSimpleNumber(text)) this.addText(text);
    }
  }

  addAll(cells: DecodedCells): void {
    if (cells instanceof Float64Array && !hasInfinity(cells)) {
      this.values.set(cells, this.rows);
      this.rows += cells.length;
    } else if ('codes' in cells) this.addCoded(cells);
    else if ('offsets' in cells) this.addCoded({ codes: firstAlike(cells), dictionary: cells });
    else addEach(this, cells);
  }

  /** A short dictionary of numbers is looked up. Any other's entries are read once, and later rows copy the first. */
  private addCoded({ codes, dictionary }: CodedCells): void {
    const { values, shapes } = this;
    if (dictionary instanceof Float64Array && dictionary.length <= codes.length && !hasInfinity(dictionary)) {
      lookUp(dictionary, codes, values.subarray(this.rows, this.rows + codes.length));
      this.rows += codes.length;
      return;
    }
    if (dictionary !== this.latest?.dictionary)
      this.latest = { dictionary, firstRows: new Int32Array(cellCount(dictionary)).fill(-1) };
    const { firstRows } = this.latest;
    for (let i = 0; i < codes.length; i++) {
      const first = firstRows[codes[i]];
      if (first < 0) {
        firstRows[codes[i]] = this.rows;
        this.add(cellAt(dictionary, codes[i]));
      } else {
        shapes[this.rows] = shapes[first];
        values[this.rows++] = values[first];
      }
    }
  }

  declare(type: DeclaredType | undefined, rows: number): void {
    if (type) this.declared.add(type);
    if (type !== 'duration') return;
    this.allPlain = false;
    for (let row = this.rows - rows; row < this.rows; row++)
      this.shapes[row] = this.unitShape(this.values[row], Shape.Duration);
  }

  finish(): RawCells {
    return {
      values: this.values.subarray(0, this.rows),
      shapes: this.shapes.subarray(0, this.allPlain ? 0 : this.rows),
      texts: [...this.texts.keys()],
      declared: [...this.declared],
    };
  }

  /** Blanks have no unit, and zero is the same number in every unit. */
  private unitShape(value: number, shape: number): number {
    return Number.isNaN(value) || (value === 0 && this.request.use !== 'label') ? Shape.Plain : shape;
  }

  private push(value: number, shape: number): void {
    if (shape !== Shape.Plain) this.allPlain = false;
    this.shapes[this.rows] = shape;
    this.values[this.rows++] = value;
  }

  private addText(text: string): void {
    let index = this.texts.get(text);
    if (index === undefined) {
      checkLength(text, this.request.name);
      index = this.texts.size;
      // A copy, since a substring keeps the whole of its source in memory.
      this.texts.set(` ${text}`.slice(1), index);
    }
    this.push(index, Shape.Text);
  }

  /** Digits with at most one mark among them, which is nearly every cell. The rest wait for `writtenNumber`. */
  private addSimpleNumber(text: string): boolean {
    const start = text.charCodeAt(0) === MINUS ? 1 : 0;
    let markAt = text.length;
    let digits = 0;
    for (let i = start; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code >= ZERO && code <= ZERO + 9) digits = digits * 10 + (code - ZERO);
      else if ((code === POINT || code === COMMA) && markAt === text.length && i < text.length - 1) markAt = i;
      else return false;
    }
    const wholeDigits = markAt - start;
    const decimals = Math.max(text.length - markAt - 1, 0);
    const leadingZero = text.charCodeAt(start) === ZERO;
    if (wholeDigits === 0 || wholeDigits > EXACT_DIGITS || decimals > MOST_DECIMALS) return false;
    if (leadingZero && wholeDigits > 1) return false;
    const comma = decimals > 0 && text.charCodeAt(markAt) === COMMA;
    const value =
      wholeDigits + decimals <= EXACT_DIGITS
        ? (start ? -digits : digits) / POWERS_OF_TEN[decimals]
        : Number(comma ? text.replace(',', '.') : text);
    const isUnsure = decimals === 3 && wholeDigits <= 3 && !leadingZero;
    const shape = isUnsure ? (comma ? Shape.UnsureComma : Shape.UnsurePoint) : comma ? Shape.Comma : Shape.Point;
    this.push(value, decimals === 0 ? Shape.Plain : shapeByte(shape, decimals));
    return true;
  }
}

export class IdsBuilder implements ColumnBuilder {
  private readonly name: string;
  private readonly offsets: Uint32Array;
  private bytes: Uint8Array;
  private rows = 0;
  private end = 0;
  private type: IdType = 'int32';

  constructor(name: string, capacity: number) {
    this.name = name;
    this.offsets = new Uint32Array(capacity + 1);
    this.bytes = new Uint8Array();
  }

  declare(declared: DeclaredType | undefined): void {
    const type = declared === 'int32' || declared === 'int64' ? declared : 'text';
    if (ID_TYPES.indexOf(type) > ID_TYPES.indexOf(this.type)) this.type = type;
  }

  add(cell: Cell): void {
    if (cell instanceof Uint8Array && cell.length <= LIMITS.cellLength) this.appendBytes(cell);
    else this.appendText(cellText(cell));
    this.offsets[++this.rows] = this.end;
  }

  addAll(cells: DecodedCells): void {
    const numbers = numbersIn(cells);
    if (numbers) this.addNumbers(numbers);
    else if ('offsets' in cells && !hasLongText(cells)) this.appendTexts(cells);
    else if ('codes' in cells && 'offsets' in cells.dictionary && !hasLongText(cells.dictionary))
      this.appendTexts(takeTexts(cells.dictionary, cells.codes));
    else addEach(this, cells);
  }

  finish(): RawIds {
    return {
      type: this.type,
      bytes: this.bytes.subarray(0, this.end),
      offsets: this.offsets.subarray(0, this.rows + 1),
    };
  }

  private addNumbers(ids: Float64Array): void {
    const greatest = greatestWhole(ids);
    if (greatest === undefined) addEach(this, ids);
    else this.appendTexts(digitTexts(ids, greatest));
  }

  private reserve(length: number): Uint8Array {
    if (this.end + length > this.bytes.length) {
      const larger = new Uint8Array(2 * this.end + length);
      larger.set(this.bytes);
      this.bytes = larger;
    }
    return this.bytes;
  }

  private appendTexts({ bytes, offsets }: Utf8Texts): void {
    const run = bytes.subarray(offsets[0], offsets[offsets.length - 1]);
    this.reserve(run.length).set(run, this.end);
    moveOffsets({ bytes, offsets }, this.end, this.offsets.subarray(this.rows, this.rows + offsets.length));
    this.rows += offsets.length - 1;
    this.end += run.length;
  }

  private appendBytes(id: Uint8Array): void {
    const bytes = this.reserve(id.length);
    for (let i = 0; i < id.length; i++) bytes[this.end + i] = id[i];
    this.end += id.length;
  }

  private appendText(id: string): void {
    checkLength(id, this.name);
    const bytes = this.reserve(3 * id.length);
    // The encoder costs more to call than a short ASCII id does to copy.
    let ascii = 0;
    for (; ascii < id.length && id.charCodeAt(ascii) < 128; ascii++) bytes[this.end++] = id.charCodeAt(ascii);
    if (ascii < id.length) this.end += encoder.encodeInto(id.slice(ascii), bytes.subarray(this.end)).written;
  }
}

export function columnBuilder(request: ColumnRequest, capacity: number): ColumnBuilder {
  return request.use === 'id' ? new IdsBuilder(request.name, capacity) : new CellsBuilder(request, capacity);
}
