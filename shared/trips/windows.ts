import { type Counts, quantileOfCounts } from '../numeric/counts.ts';
import { DAY_MS, type DaySpan } from '../table/times/days.ts';

/** The days that are scored, and as many before them to compare with. */
export interface Windows {
  readonly current: DaySpan;
  readonly previous: DaySpan;
}

/** The parts of the two windows that are totalled apart. The current window is its two halves. */
export const PART = { firstHalf: 0, secondHalf: 1, previous: 2 } as const;
export const PARTS = 3;

/** So few of the trips, when they come long after all the rest, are taken for slips of a clock. */
const STRAY_SHARE = 0.01;
const LONGEST_PAUSE_DAYS = 31;
/** With fewer days than this, whole weeks would make the halves too unequal. */
const DAYS_FOR_WEEKS = 28;

/** The first day of a window, such as `90d`, `13w` or `3m`, that ends with `last`. */
function firstDay(last: number, length: string): number {
  const count = Number.parseInt(length, 10);
  if (!length.endsWith('m')) return last + 1 - count * (length.endsWith('w') ? 7 : 1);
  const next = new Date((last + 1) * DAY_MS);
  const [year, month] = [next.getUTCFullYear(), next.getUTCMonth() - count];
  return Math.min(Date.UTC(year, month, next.getUTCDate()), Date.UTC(year, month + 1, 1)) / DAY_MS;
}

export function windowsEnding(last: number, length: string): Windows {
  const first = firstDay(last, length);
  return { current: [first, last], previous: [firstDay(first - 1, length), first - 1] };
}

/** The day by which all but a stray share of the trips are done. The last day is no earlier. */
export const bulkEnd = (tripsByDay: Counts): number => quantileOfCounts(tripsByDay, 1 - STRAY_SHARE);

/** The last day in the data, but for stray trips that come over a month after the rest. */
export function lastDayIn(tripsByDay: Counts): number {
  let last = bulkEnd(tripsByDay);
  for (const [day] of tripsByDay) if (day > last && day - last <= LONGEST_PAUSE_DAYS) last = day;
  return last;
}

/**
 * The part that each day belongs to, from the first of the previous window on. Halves take turns by the week, as a
 * driver's days of one week are alike. Only days with trips count, so that monthly rows take turns too.
 */
export function partsByDay({ current, previous }: Windows, tripsByDay: Counts): number[] {
  const parts = Array<number>(current[1] - previous[0] + 1).fill(PART.previous);
  const days = tripsByDay.map(([day]) => day).filter((day) => day >= current[0] && day <= current[1]);
  const turn = days.length >= DAYS_FOR_WEEKS ? 7 : 1;
  for (const [k, day] of days.entries())
    parts[day - previous[0]] = Math.floor(k / turn) % 2 === 0 ? PART.firstHalf : PART.secondHalf;
  return parts;
}
