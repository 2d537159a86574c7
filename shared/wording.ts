export const whole = (count: number): string => String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${whole(count)} ${count === 1 ? noun : plural}`;

/** The first few, and how many more. */
export function listed(items: readonly string[], most = 6): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${whole(items.length - most)} more` : '');
}

/** To four digits, but with every digit before the point. */
export const significant = (value: number): string =>
  String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));

const MONTHS = 'January February March April May June July August September October November December'.split(' ');

/** From days such as 2026-04-01: "1 April 2026 to 29 June 2026". */
export function periodText({ from, to }: { readonly from: string; readonly to: string }): string {
  const days = [from, to].map((day) => day.split('-').map(Number));
  return days.map(([year, month, date]) => `${date} ${MONTHS[month - 1]} ${year}`).join(' to ');
}
