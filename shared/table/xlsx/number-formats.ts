import type { Cell } from '../decoded-cells.ts';
import { Shape } from '../raw-block.ts';
import { DAY_MS } from '../times/days.ts';
import { elementsOf } from './xml.ts';

/** What a cell's format makes of its number. `time` is a time of day, and `elapsed` may run past a day. */
export type NumberKind = 'number' | 'percent' | 'date' | 'time' | 'elapsed';

/** The formats that workbooks name by number alone, from ECMA-376 part 1, 18.8.30. The first match counts. */
const BUILT_IN: readonly [first: number, last: number, kind: NumberKind][] = [
  [9, 10, 'percent'],
  [18, 21, 'time'],
  [14, 22, 'date'],
  [32, 33, 'time'],
  [27, 36, 'date'],
  [46, 46, 'elapsed'],
  [45, 47, 'time'],
  [50, 58, 'date'],
];

function kindOfCode(code: string): NumberKind {
  // Quoted and escaped text, padding such as `_M`, colours and currencies are shown, and say nothing of the number.
  const [signs] = code.replace(/"[^"]*"|[\\_*].|\[(?!(h+|m+|s+)\])[^\]]*\]|general/gi, '').split(';');
  if (signs.includes('[')) return 'elapsed';
  if (signs.includes('%')) return 'percent';
  // Some writers leave a unit unquoted, as in `0.0 km`. A date has no place for digits, but in its seconds.
  if (/[0#?]/.test(signs.replace(/s[.,]0+/i, 's'))) return 'number';
  if (/[dy]/i.test(signs)) return 'date';
  if (/[hs]/i.test(signs)) return 'time';
  return /m/i.test(signs) ? 'date' : 'number';
}

/** The kind of each cell style in styles.xml. */
export function styleKinds(xml: string): NumberKind[] {
  const elements = elementsOf(xml);
  const childrenOf = (name: string) => elements.filter(({ parent }) => parent === name).map((each) => each.attributes);
  const codes = new Map(childrenOf('numFmts').map(({ numFmtId, formatCode }) => [Number(numFmtId), formatCode]));
  return childrenOf('cellXfs').map(({ numFmtId }) => {
    const id = Number(numFmtId);
    const code = codes.get(id);
    return code ? kindOfCode(code) : (BUILT_IN.find(([first, last]) => id >= first && id <= last)?.[2] ?? 'number');
  });
}

/** The serial number of 1970-01-01, in workbooks that count from 1900 and from 1904. */
const EPOCH = { 1900: 25_569, 1904: 24_107 };
/** A time of day whose number is past this has a date that its format hides. */
const YEAR_DAYS = 366;

export function numberCell(text: string, kind: NumberKind, firstYear: keyof typeof EPOCH): Cell {
  const value = Number(text);
  // A long id keeps its digits.
  if (kind === 'number' || !Number.isFinite(value)) return /^-?\d{16,}$/.test(text) ? text : value;
  if (kind === 'percent') return { value, shape: Shape.Percent };
  if (kind === 'elapsed' || (kind === 'time' && value < YEAR_DAYS))
    return { value: Math.round(value * DAY_MS) / 1000, shape: Shape.Duration };
  return new Date(Math.round((value - EPOCH[firstYear]) * DAY_MS));
}
