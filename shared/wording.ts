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
