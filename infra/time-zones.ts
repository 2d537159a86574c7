import { TimeZone } from 'aws-cdk-lib';

const MINUTE = 60_000;
const QUARTER_HOUR = 15 * MINUTE;
const DAY_MINUTES = 1440;
const DAY = DAY_MINUTES * MINUTE;

/** IANA's current names. Node has the older ones too, but calls some zones by an old name alone. */
const CURRENT_NAMES = new Set([
  'UTC',
  'GMT',
  ...Object.values(TimeZone).map((zone) => (zone as TimeZone).timezoneName),
]);

function resolved(timeZone: string): string | undefined {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/** Whether IANA spells a zone so. Node also takes any capitals, and abbreviations of its own: its BST is Dhaka. */
export function isTimeZone(name: string): boolean {
  const zone = resolved(name);
  if (!zone || !/^[A-Z]/.test(name)) return false;
  const spelling = [...CURRENT_NAMES, zone].find((known) => known?.toLowerCase() === name.toLowerCase());
  // What is left are IANA's aliases, such as US/Eastern, and Node's own names.
  return spelling ? spelling === name : /^(?![A-Z]{3}$|SystemV)[A-Z][\w+-]*(\/[A-Z][\w+-]*)*$/.test(name);
}

const minutesOf = (time: string): number => Number(time.slice(0, 2)) * 60 + Number(time.slice(3));

/** Whether the zone's clocks jump over HH:MM in the coming year. EventBridge Scheduler does not fire on such a day. */
export function isSkippedTime(time: string, timeZone: string): boolean {
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone, hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
  const minutesAt = (instant: number): number => minutesOf(clock.format(instant));
  const ahead = (from: number, to: number): number => (to - from + DAY_MINUTES) % DAY_MINUTES;

  const today = Math.floor(Date.now() / DAY) * DAY;
  for (let day = today; day <= today + 372 * DAY; day += DAY) {
    if (minutesAt(day) === minutesAt(day + DAY)) continue;
    for (let instant = day; instant < day + DAY; instant += QUARTER_HOUR) {
      const due = minutesAt(instant) + 15;
      const jump = ahead(due, minutesAt(instant + QUARTER_HOUR));
      if (jump < DAY_MINUTES / 2 && ahead(due, minutesOf(time)) < jump) return true;
    }
  }
  return false;
}
