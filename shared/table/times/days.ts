// A day is a whole number: the days since 1 January 1970.

export const DAY_MS = 86_400_000;
const MINUTE_MS = 60_000;

/** A time outside these years is a placeholder, such as 1970-01-01 or 9999-12-31, and not a trip's. */
export const [FIRST_YEAR, LAST_YEAR] = [1980, 2099];

/** The first and last of some days. */
export type DaySpan = readonly [first: number, last: number];

/** NaN for a date that does not exist, or lies outside the years that are accepted. */
export function dayOf(year: number, month: number, date: number): number {
  if (!(year >= FIRST_YEAR && year <= LAST_YEAR && month >= 1 && month <= 12 && date >= 1)) return Number.NaN;
  const time = Date.UTC(year, month - 1, date);
  return date <= 28 || time < Date.UTC(year, month, 1) ? time / DAY_MS : Number.NaN;
}

export const isoDay = (day: number): string => new Date(day * DAY_MS).toISOString().slice(0, 10);

export const dayOfIso = (text: string): number => Date.parse(text) / DAY_MS;

export function isTimeZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en-US', { timeZone: name }));
  } catch {
    return false;
  }
}

/** Gives the day that an instant, in epoch milliseconds, falls on in a time zone. */
export function localDays(timeZone = 'UTC'): (instant: number) => number {
  if (timeZone === 'UTC') return (instant) => Math.floor(instant / DAY_MS);
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  function offsetAt(instant: number): number {
    const [, sign = '+', hours = 0, minutes = 0] = /([-+])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
    return (sign === '-' ? -1 : 1) * (60 * Number(hours) + Number(minutes)) * MINUTE_MS;
  }
  // Asking takes microseconds, and clocks change only on the quarter hour.
  const offsets = new Map<number, number>();
  return (instant) => {
    const quarter = Math.floor(instant / (15 * MINUTE_MS));
    let offset = offsets.get(quarter);
    if (offset === undefined) {
      offset = offsetAt(instant);
      offsets.set(quarter, offset);
    }
    return Math.floor((instant + offset) / DAY_MS);
  };
}
