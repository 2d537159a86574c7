/** What stands for a number that does not exist. JSON turns NaN into null, so the formats take both. */
const ABSENT = '–';

type Maybe = number | null | undefined;

const exists = (value: Maybe): value is number => Number.isFinite(value);

/** 1,234.50. Grouped by hand, as loading Intl's number data takes longer than a small report. */
export function formatFixed(value: Maybe, decimals: number): string {
  if (!exists(value)) return ABSENT;
  const [whole, fraction] = Math.abs(value).toFixed(decimals).split('.');
  const digits = whole.replace(/\B(?=(\d{3})+$)/g, ',') + (fraction ? `.${fraction}` : '');
  return value < 0 && /[1-9]/.test(digits) ? `−${digits}` : digits;
}

/** 67,856 */
export const formatCount = (value: Maybe): string => formatFixed(value, 0);

/** To some significant digits, but with every digit before the point: 0.0123, 1.50, 12,346, 1.20e−7. */
export function formatNumber(value: Maybe, digits = 3): string {
  if (!exists(value) || value === 0) return formatCount(value);
  const scientific = value.toExponential(digits - 1);
  const exponent = Number(scientific.split('e')[1]);
  if (exponent < -4 || exponent > 11) return scientific.replaceAll('-', '−');
  return formatFixed(value, Math.max(0, digits - 1 - exponent));
}

/** 0.123 is 12.3%. A small share is never shown as none. */
export function formatPercent(share: Maybe, decimals = 1): string {
  const least = 10 ** -(decimals + 2);
  if (exists(share) && share > 1e-9 && share < least / 2) return `< ${formatPercent(least, decimals)}`;
  return exists(share) ? `${formatFixed(100 * share, decimals)}%` : ABSENT;
}

export function formatPValue(value: Maybe): string {
  return exists(value) && value < 0.001 ? '< 0.001' : formatFixed(value, 3);
}

/** For an axis, where room is short: 0.25, 2019, 12k, 1.5M. `size`, the axis's largest, sets the unit. */
export function formatTick(value: number, size = Math.abs(value)): string {
  if (value === 0) return '0';
  const [unit, suffix] = size >= 1e9 ? [1e9, 'B'] : size >= 1e6 ? [1e6, 'M'] : size >= 1e4 ? [1e3, 'k'] : [1, ''];
  const short = Number((value / unit).toPrecision(6));
  const isExtreme = size < 1e-4 || size >= 1e13;
  return (isExtreme ? Number(value.toPrecision(6)).toExponential() : short + suffix).replaceAll('-', '−');
}
