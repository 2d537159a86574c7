import { InputError } from '../../errors.ts';
import { extremesOf } from '../../numeric/column-sweeps.ts';
import { type Counts, countsIn, mergeCounts } from '../../numeric/counts.ts';
import { type RawCells, rawText, Shape } from '../raw-block.ts';
import type { NumberColumn } from '../types.ts';
import type { TwoReadings } from './day-reader.ts';
import { isoDay } from './days.ts';

export interface TimeFormat {
  readonly kind: 'time';
  /** Which reading of a date such as 03/04/2026 holds. */
  readonly order: keyof TwoReadings;
  readonly days: Counts;
}

/** Every day is under this, so a raw value that is not has two readings in it. A reading that is no date is 0. */
const READING = 2 ** 16;

export const packReadings = ({ dmy, mdy }: TwoReadings): number => READING * (1 + (mdy || 0)) + (dmy || 0);

function dayIn(value: number, order: TimeFormat['order']): number {
  if (!(value >= READING)) return value;
  return order === 'dmy' ? value % READING : Math.floor(value / READING) - 1;
}

export function countTimes({ values, shapes }: RawCells): Counts {
  const byDay = new Int32Array(READING);
  const doubtful: [number, number][] = [];
  for (let row = 0; row < values.length; row++) {
    if (shapes.length > 0 && shapes[row] === Shape.Text) continue;
    if (values[row] < READING) byDay[values[row]]++;
    else if (values[row] >= READING) doubtful.push([values[row], 1]);
  }
  return mergeCounts([...countsIn(byDay), ...doubtful]);
}

/** A date past the 12th settles the order of day and month for the whole column. */
export function inferTimeFormat(counts: Counts, subject: string): TimeFormat {
  const orders = (['dmy', 'mdy'] as const).filter((order) => counts.every(([value]) => dayIn(value, order) > 0));
  const doubtful = counts.find(([value]) => dayIn(value, 'dmy') !== dayIn(value, 'mdy'));
  if (doubtful && orders.length !== 1) {
    const [dmy, mdy] = orders.map((order) => isoDay(dayIn(doubtful[0], order)));
    const problem = dmy
      ? `dates whose day and month could be swapped: one is either ${dmy} or ${mdy}`
      : 'some dates with the day first and some with the month first';
    throw new InputError(`${subject} has ${problem}. Set "dateOrder" in the config's "trips" to "dmy" or "mdy".`);
  }
  const [order] = orders;
  return { kind: 'time', order, days: mergeCounts(counts.map(([value, cells]) => [dayIn(value, order), cells])) };
}

/** The column's values are days. */
export function timeColumn(cells: RawCells, { order }: TimeFormat): NumberColumn {
  const arePlain = cells.shapes.length === 0 && extremesOf(cells.values).max < READING;
  const values = arePlain ? cells.values : daysIn(cells, order);
  return { kind: 'number', values, faultAt: (row) => ({ value: rawText(cells, row), reason: 'a bad time' }) };
}

function daysIn({ values, shapes }: RawCells, order: TimeFormat['order']): Float64Array {
  const days = new Float64Array(values.length);
  for (let row = 0; row < days.length; row++)
    days[row] = shapes.length > 0 && shapes[row] === Shape.Text ? Number.NaN : dayIn(values[row], order);
  return days;
}
