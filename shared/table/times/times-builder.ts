import { InputError } from '../../errors.ts';
import { type ColumnBuilder, cellText } from '../column-builders.ts';
import { type Cell, cellAt, cellCount, type DecodedCells, numbersIn } from '../decoded-cells.ts';
import { quoted } from '../names.ts';
import { type RawCells, Shape } from '../raw-block.ts';
import type { ColumnRequest } from '../types.ts';
import { DayReader } from './day-reader.ts';
import { packReadings } from './time-format.ts';

/** Enough of a bad time to recognise it by. */
const SHOWN_LENGTH = 60;

/** Gathers a column of times as local days. A cell that is no time is kept as text, to be shown when it is rejected. */
export class TimesBuilder implements ColumnBuilder {
  private readonly name: string;
  private readonly reader: DayReader;
  private readonly values: Float64Array;
  private readonly shapes: Uint8Array;
  private readonly texts: string[] = [];
  private rows = 0;

  constructor({ name, time = {} }: ColumnRequest, capacity: number) {
    this.name = name;
    this.reader = new DayReader(time);
    this.values = new Float64Array(capacity);
    this.shapes = new Uint8Array(capacity);
  }

  add(cell: Cell): void {
    if (cell instanceof Date) this.addNumber(cell.getTime(), true);
    else if (typeof cell === 'number') this.addNumber(cell, false);
    else this.addText(cellText(cell));
  }

  /** With `isWallClock`, numbers are the milliseconds of a local clock, and not instants. */
  addAll(cells: DecodedCells, isWallClock = false): void {
    const numbers = numbersIn(cells);
    if (numbers) for (let i = 0; i < numbers.length; i++) this.addNumber(numbers[i], isWallClock);
    else for (let i = 0; i < cellCount(cells); i++) this.add(cellAt(cells, i));
  }

  private addNumber(value: number, isWallClock: boolean): void {
    const day = isWallClock ? this.reader.ofWallClock(value) : this.reader.ofNumber(value);
    if (Number.isNaN(day) && !Number.isNaN(value))
      this.addFault(isWallClock ? cellText(new Date(value)) : String(value));
    else this.values[this.rows++] = day;
  }

  private addText(text: string): void {
    const day = text.length > SHOWN_LENGTH ? Number.NaN : this.reader.ofText(text.trim());
    if (day === undefined) {
      throw new InputError(
        `Column ${quoted(this.name)} has dates such as ${quoted(text)}, whose day, month and year could be swapped. ` +
          'Set "dateOrder" in the config\'s "trips" to "dmy", "mdy" or "ymd".',
      );
    }
    if (Number.isNaN(day)) this.addFault(text);
    else this.values[this.rows++] = typeof day === 'number' ? day : packReadings(day);
  }

  finish(): RawCells {
    const { values, shapes, texts, rows } = this;
    return {
      values: values.subarray(0, rows),
      shapes: shapes.subarray(0, texts.length > 0 ? rows : 0),
      texts,
      declared: [],
    };
  }

  private addFault(text: string): void {
    this.shapes[this.rows] = Shape.Text;
    // A copy, since a substring keeps the whole of its source in memory.
    this.values[this.rows++] = this.texts.push(` ${text}`.slice(1, SHOWN_LENGTH + 1)) - 1;
  }
}
