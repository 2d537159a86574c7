import { InputError } from '../../errors.ts';
import { noSuchColumn } from '../../table/header.ts';
import { looseKey } from '../../table/names.ts';
import { formatNumber } from '../report/numbers.ts';

/** What to call some columns, as in `{ brakes: 'harsh brakes' }`. */
export type Labels = Readonly<Record<string, string>>;

const UNIT = /\b(kms?|kilomet(er|re)s|miles|hours|minutes)\b/i;

/** Gives a column's words: its label, or else its name with spaces. */
export function namer(labels: Labels, columns: readonly string[]): (column: string) => string {
  const byKey = new Map(Object.entries(labels).map(([column, words]) => [looseKey(column), words.trim()]));
  for (const [column, words] of Object.entries(labels)) {
    if (!columns.some((known) => looseKey(known) === looseKey(column)))
      throw noSuchColumn(column, columns, 'The explanation');
    if (words.trim() === '') throw new InputError(`The label of "${column}" is empty.`);
  }
  return (column) => byKey.get(looseKey(column)) ?? column.replaceAll('_', ' ');
}

/** To two digits, or to as many more as show a hundredth of `gap`. Rounding `down` keeps a target true. */
export function figure(value: number, gap = 0, round = Math.round): string {
  if (value === 0) return '0';
  const sizeOf = (number: number): number => Math.floor(Math.log10(Math.abs(number)));
  const digits = Math.min(Math.max(2, gap === 0 ? 0 : sizeOf(value) - sizeOf(gap) + 3), 12);
  const scale = 10 ** Math.max(digits - 1 - sizeOf(value), 0);
  return formatNumber(round(Number((value * scale).toPrecision(14))) / scale, digits).replace(
    /\.0+$|(\.\d*[1-9])0+$/,
    '$1',
  );
}

/** "52 harsh brakes", or "1 harsh brake". */
export function amountOf(shown: string, words: string): string {
  return `${shown} ${shown === '1' ? words.replace(/(?<=ss|sh|ch|x)es$|(?<=[^su])s$/, '') : words}`;
}

/** "1,900 km", or where the name has no unit, "a distance of 1,900". `round` is as in `figure`. */
export function distanceOf(distance: number, words: string, round?: (value: number) => number): string {
  const [shown, unit] = [figure(distance, 0, round), UNIT.exec(words)?.[0]];
  return unit ? amountOf(shown, unit) : `a ${words.toLowerCase()} of ${shown}`;
}
