const MINUTE = 60_000;
const QUARTER_HOUR = 15 * MINUTE;
const DAY_MINUTES = 1440;
const DAY = DAY_MINUTES * MINUTE;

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
