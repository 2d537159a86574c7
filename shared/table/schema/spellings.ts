import { nameKey, tidy } from '../names.ts';
import { Shape } from '../raw-block.ts';

const MISSING_LABELS = new Set(['', 'n/a', 'n.a.', '#n/a', '#na', '<na>', 'nan', 'nat', 'null', '(null)', '#null!']);
for (const sign of ['\\n', '-', '--', '–', '—', '.', '..', '?']) MISSING_LABELS.add(sign);
// These can name a category, but never a number.
const MISSING_NUMBERS = new Set([...MISSING_LABELS, 'na', 'none', 'nil', 'missing', 'unknown']);

export const isMissingLabel = (key: string): boolean => MISSING_LABELS.has(key);
export const isMissingNumber = (key: string): boolean => MISSING_NUMBERS.has(key);

/** What a failed calculation leaves in a column of numbers. */
export const isFailedNumber = (key: string): boolean =>
  /^([-+]?inf(inity)?|#(div\/0!|value!|num!|ref!|name\?))$/.test(key);

export interface WrittenNumber {
  /** With an unsure mark taken as decimal, and a percent sign ignored. */
  readonly value: number;
  readonly shape: number;
  /** A percent or currency sign, or empty. */
  readonly unit: string;
}

const DECORATED = /^([-+]?) ?([\p{Sc}%]?) ?([-+]?)([\d.,](?:[\d.,' ]*[\d.,])?)(e[-+]?\d+)? ?([\p{Sc}%]?)(-?)$/iu;
const UNSURE = /^[1-9]\d{0,2}[.,]\d{3}$/;
// Groups of two are the Indian way: 12,34,567.
const WITH_POINT = /^(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?$/;
const WITH_COMMA = /^(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?$/;

function shapeOf(digits: string, hasExponent: boolean): number {
  if (!hasExponent && UNSURE.test(digits)) return digits.includes('.') ? Shape.UnsurePoint : Shape.UnsureComma;
  if (hasExponent && /^\d+,\d+$/.test(digits)) return Shape.Comma;
  if (WITH_POINT.test(digits)) return /[.,]/.test(digits) ? Shape.Point : Shape.Plain;
  return WITH_COMMA.test(digits) ? Shape.Comma : Shape.Text;
}

/** Not NFKC throughout, which would turn 10² into 102. */
function inAscii(text: string): string {
  return tidy(text)
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC'))
    .replace(/\s/g, ' ')
    .replace(/[−–]/g, '-')
    .replace(/’/g, "'");
}

/** Reads a number as people write it: `1 234,5`, `$1,200`, `45%`, `(3.50)`, `−2`, `1e-5`. */
export function writtenNumber(text: string): WrittenNumber | undefined {
  const plain = /^[ -~]*$/.test(text) ? text.trim() : inAscii(text);
  const match = DECORATED.exec(plain.replace(/^(\p{Sc}?) *\((.*)\)$/u, '-$1$2').replace(/ {2,}/g, ' '));
  if (!match) return undefined;
  const [, first, prefix, second, digits, exponent = '', suffix, last] = match;
  const sign = first + second + last;
  const shape = shapeOf(digits, exponent !== '');
  if (shape === Shape.Text || sign.length > 1 || (prefix && suffix)) return undefined;
  const bare =
    shape === Shape.Comma || shape === Shape.UnsureComma
      ? digits.replace(/[.' ]/g, '').replace(',', '.')
      : digits.replace(/[,' ]/g, '');
  const value = Number(sign + bare + exponent);
  return Number.isFinite(value) ? { value, shape, unit: prefix + suffix } : undefined;
}

/**
 * The same for every spelling of a label: `North` and `north `, `11`, `011` and `11.0`, a date and its midnight.
 * Codes such as `1.1` and `1.10` stay apart.
 */
export function labelKey(text: string): string {
  // A full stop after a word does not make another category.
  const key = nameKey(text).replace(/(?<=\p{L}{2})\.$/u, '');
  // The sign is needed: R writes 1e+05, whereas 1E5 is somebody's code.
  if (/^-?\d+(\.\d+)?e[-+]\d+$/.test(key)) return String(Number(key));
  const number = /^(-?)(\d+)(?:[.,](\d+))?$/.exec(key);
  if (!number || /^-?[1-9]\d{0,2},\d{3}$/.test(key)) {
    return key.replace(/^(\d{4}-\d\d-\d\d)[t ]00:00(:00(\.0+)?)?(z|\+00(:00)?)?$/, '$1');
  }
  // By digits and not through a double, so that long codes stay apart.
  const [, sign, whole, fraction = ''] = number;
  return sign + `${whole.replace(/^0+(?=\d)/, '')}.${fraction}`.replace(/\.0*$/, '');
}

/** A label's key, or nothing for a missing value. */
export function usableKey(text: string, naIsLabel: boolean): string | undefined {
  const key = labelKey(text);
  return isMissingLabel(key) || (key === 'na' && !naIsLabel) ? undefined : key;
}
