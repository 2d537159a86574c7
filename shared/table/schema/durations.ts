import { Shape } from '../raw-block.ts';
import { type WrittenNumber, writtenNumber } from './spellings.ts';

/** The unit of a duration or a time of day, which is read as seconds. */
export const DURATION = 'durations';
/** The unit of `10:30`, which could be hours and minutes or minutes and seconds. It has no value. */
export const SHORT_DURATION = 'durations such as 10:30';

// As pandas, Python and PostgreSQL write days: `1 days 02:00:00`, `1 day, 2:00:00`.
const CLOCK = /^(?:(-?\d+) days?,? \+?)?(-?)(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?: ?([ap])m)?$/i;
const ISO = /^P(?:(\d+)D)?T(?=\d)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?$/;

const seconds = (days = '0', hours = '0', minutes = '0', rest = '0'): number =>
  ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(rest.replace(',', '.'));

function writtenDuration(text: string): WrittenNumber | undefined {
  const inSeconds = (value: number): WrittenNumber | undefined =>
    Number.isFinite(value) ? { value, shape: Shape.Plain, unit: DURATION } : undefined;
  const iso = ISO.exec(text);
  if (iso) return inSeconds(seconds(iso[1], iso[2], iso[3], iso[4]));
  const clock = CLOCK.exec(text);
  if (!clock) return undefined;
  const [, days, minus, hours, minutes, rest, half] = clock;
  if (!rest && !half && !days) return { value: Number.NaN, shape: Shape.Plain, unit: SHORT_DURATION };
  const hour = half ? String((Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0)) : hours;
  return inSeconds(seconds(days) + (minus ? -1 : 1) * seconds('0', hour, minutes, rest));
}

/** A number as people write it, or a duration or time of day: `10:30:00`, `2 days 10:30:00`, `PT10H30M`, `1:30 PM`. */
export const writtenValue = (text: string): WrittenNumber | undefined =>
  writtenNumber(text) ?? writtenDuration(text.trim());
