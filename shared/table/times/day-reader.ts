import { DAY_MS, dayOf, FIRST_YEAR, LAST_YEAR, localDays } from './days.ts';

export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export interface TimeOptions {
  /** Where days end. A time that names no zone is already in this one. */
  readonly timeZone?: string;
  readonly dateOrder?: DateOrder;
}

/** A date such as 03/04/2026, read both ways. A reading that is no date is NaN. */
export interface TwoReadings {
  readonly dmy: number;
  readonly mdy: number;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const CLOCK = String.raw`(?:(?:[t:_]|,? +)(\d\d?)(?:[:.]?(\d\d)(?:[:.]?(\d\d)(?:[.,]\d+)?)?)? *(?:([ap])\.?m\.?)?)?`;
const ZONE = String.raw` *(z|utc|gmt)?(?:([-+])(\d\d?)(?::?(\d\d))?)?(?:\[[\w/+-]+\])?`;
const DATES = [
  String.raw`(\d{1,4})[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d?)`,
  String.raw`(\d{4})(\d\d)(\d\d)`,
  String.raw`(?:[a-z]{3,9},? )?(\d\d?)[-/. ]*([a-z]{3,9})[-/., ]*(\d{4}|\d\d)`,
  String.raw`(?:[a-z]{3,9},? )?([a-z]{3,9})\.? (\d\d?),? (\d{4})`,
].map((date) => new RegExp(`^${date}${CLOCK}${ZONE}$`, 'i'));
/** Nearly every export's form, which is read faster without the patterns' groups. */
const PLAIN_ISO = /^\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):[0-5]\d:\d\d(?:\.\d+)?Z?$/;
const MONTH_ALONE = /^(\d{4})[-/](\d\d?)$/;

const [FIRST_MS, END_MS] = [Date.UTC(FIRST_YEAR, 0), Date.UTC(LAST_YEAR + 1, 0)];
/** Milliseconds in an epoch second, millisecond, microsecond and nanosecond. The years accepted tell them apart. */
const EPOCH_UNITS = [1e3, 1, 1e-3, 1e-6];
/** What Excel calls 1 January 1970. */
const EXCEL_EPOCH = 25_569;

const twoDigits = (text: string, at: number): number => 10 * text.charCodeAt(at) + text.charCodeAt(at + 1) - 11 * 48;
const monthOf = (word: string): number => MONTHS.findIndex((name) => name.startsWith(word.toLowerCase())) + 1;
const yearOf = (digits: string): number => Number(digits) + (digits.length === 2 ? 2000 : 0);
const isWord = (part: string): boolean => part > '9:';

/** Turns times, however they are written, into local days. What is no time gives NaN. */
export class DayReader {
  private readonly dayOfInstant: (instant: number) => number;
  private readonly dateOrder?: DateOrder;

  constructor({ timeZone, dateOrder }: TimeOptions) {
    this.dayOfInstant = localDays(timeZone);
    this.dateOrder = dateOrder;
  }

  /** Milliseconds of a clock that shows local time. */
  ofWallClock(time: number): number {
    return time >= FIRST_MS && time < END_MS ? Math.floor(time / DAY_MS) : Number.NaN;
  }

  /** An epoch time, a date such as 20260629, a month such as 202606, or Excel's count of days. */
  ofNumber(value: number): number {
    for (let k = 0; k < EPOCH_UNITS.length; k++) {
      const instant = value * EPOCH_UNITS[k];
      if (instant >= FIRST_MS && instant < END_MS) return this.dayOfInstant(instant);
    }
    if (value < 1e5) return this.ofWallClock((value - EXCEL_EPOCH) * DAY_MS);
    const digits = /^(\d{4})(\d\d)(?:(\d\d)(?:\d{6})?)?$/.exec(String(value));
    return digits ? dayOf(Number(digits[1]), Number(digits[2]), Number(digits[3] ?? 1)) : Number.NaN;
  }

  /** Without a date order, 03/04/2026 has two readings, and 03/04/26 has so many that it gives nothing. */
  ofText(text: string): number | TwoReadings | undefined {
    if (PLAIN_ISO.test(text)) {
      const day = dayOf(100 * twoDigits(text, 0) + twoDigits(text, 2), twoDigits(text, 5), twoDigits(text, 8));
      if (!text.endsWith('Z') || Number.isNaN(day)) return day;
      return this.dayOfInstant(day * DAY_MS + (60 * twoDigits(text, 11) + twoDigits(text, 14)) * 60_000);
    }
    if (/^\d+(\.\d+)?(e\+?\d+)?$/i.test(text)) return this.ofNumber(Number(text));
    for (const pattern of DATES) {
      const match = pattern.exec(text);
      if (match) return this.ofMatch(match);
    }
    const month = MONTH_ALONE.exec(text);
    return month ? dayOf(Number(month[1]), Number(month[2]), 1) : Number.NaN;
  }

  private ofMatch(match: RegExpExecArray): number | TwoReadings | undefined {
    const [, a, b, c] = match;
    const on = (year: string, month: number, date: string): number =>
      this.atClock(dayOf(yearOf(year), month, Number(date)), match);
    if (isWord(a)) return on(c, monthOf(a), b);
    if (isWord(b)) return on(c, monthOf(b), a);
    if (a.length === 4 || (this.dateOrder === 'ymd' && c.length < 4)) return on(a, Number(b), c);
    const readings = { dmy: on(c, Number(b), a), mdy: on(c, Number(a), b), ymd: Number.NaN };
    if (this.dateOrder) return readings[this.dateOrder];
    if (Number.isNaN(readings.dmy) && Number.isNaN(readings.mdy)) return Number.NaN;
    return c.length === 4 ? readings : undefined;
  }

  /** The time of day matters only where the text names its zone. */
  private atClock(day: number, match: RegExpExecArray): number {
    const [, , , , hours, minutes = 0, , half, utc, sign, zoneHours = 0, zoneMinutes = 0] = match;
    if (Number(hours) > 24 || Number(minutes) > 59 || Number(zoneHours) > 14) return Number.NaN;
    if (hours === undefined || Number.isNaN(day) || !(utc || sign)) return day;
    const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
    const offset = (sign === '-' ? -1 : 1) * (60 * Number(zoneHours) + Number(zoneMinutes));
    return this.dayOfInstant(day * DAY_MS + (60 * hour + Number(minutes) - offset) * 60_000);
  }
}
