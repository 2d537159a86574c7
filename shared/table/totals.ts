import { cellText, isBlank } from './column-builders.ts';
import type { Cell } from './decoded-cells.ts';
import { nameKey } from './names.ts';
import { writtenNumber } from './schema/spellings.ts';

type Row = readonly Cell[];

export const TOTALS_ROW = 'a totals row';
/** How many of a file's last rows `totalsAmong` needs to see. */
export const TAIL_ROWS = 50;
const FOOTER_ROWS = 5;
const TOTAL =
  /^((grand |sub-?)?totals?( general| général)?|totale|totaal|sum|summe|gesamt|gesamtergebnis|average|mean):?$/;

const numberIn = (cell: Cell): number | undefined => writtenNumber(cellText(cell))?.value;
const wordCount = (row: Row): number =>
  row.filter((cell) => /\p{L}/u.test(cellText(cell)) && numberIn(cell) === undefined).length;
const firstWord = (row: Row): string => nameKey(cellText(row.find((cell) => !isBlank(cell))));

/** It starts with a word such as Total, which no row near it does, and goes on in numbers alone. */
function isNamedTotal(row: Row, tail: readonly Row[]): boolean {
  const word = firstWord(row);
  return TOTAL.test(word) && wordCount(row) === 1 && tail.every((other) => other === row || firstWord(other) !== word);
}

/** It alone lacks a first cell, and most of its numbers are as large as those above it put together. */
function isBareTotal(row: Row, above: readonly Row[]): boolean {
  if (!isBlank(row[0]) || wordCount(row) > 0 || above.length < FOOTER_ROWS) return false;
  if (above.some((other) => isBlank(other[0]))) return false;
  const reachesSum = row.flatMap((cell, j) => {
    const sum = above.reduce((total, other) => total + (numberIn(other[j]) ?? 0), 0);
    return isBlank(cell) ? [] : sum > 0 && (numberIn(cell) ?? 0) >= 0.999 * sum;
  });
  return 2 * reachesSum.filter(Boolean).length > reachesSum.length;
}

/** The rows at the very end of a file that sum it up. As drivers, they would pass for the riskiest. */
export function totalsAmong(tail: readonly Row[]): Row[] {
  return tail.filter(
    (row, i) => i >= tail.length - FOOTER_ROWS && (isNamedTotal(row, tail) || isBareTotal(row, tail.slice(0, i))),
  );
}

const SAMPLE_ROWS = 200;
const TOTAL_WORD = '((sub-?|sous-)?totals?|totale|totaal|(zwischen)?summe|(gesamt|teil)?ergebnis):?';
const SUBTOTAL = new RegExp(`(^| )${TOTAL_WORD}$|^${TOTAL_WORD} \\S+$`);

/** A label such as `East Total` in a row's first filled cell, or after the name of a group. */
function subtotalLabel(row: Row): string | undefined {
  const [first, second] = row.filter((cell) => !isBlank(cell));
  const leading = numberIn(first) === undefined ? [first, second] : [];
  return leading.map((cell) => nameKey(cellText(cell))).find((key) => SUBTOTAL.test(key));
}

/** Finds a group's totals in the body of a table: they have a label that no full row has, and gaps where others have none. */
export function subtotalCheck(firstRows: readonly Row[]): (row: Row) => boolean {
  const sample = firstRows.slice(0, SAMPLE_ROWS).filter((row) => !row.every(isBlank));
  const plain = sample.filter((row) => !subtotalLabel(row));
  const isFilled = (j: number): boolean => plain.filter((row) => isBlank(row[j])).length <= plain.length / 20;
  const filled = [...(plain[0] ?? []).keys()].filter(isFilled);
  const hasGap = (row: Row): boolean => filled.some((j) => (row[j] ?? '') === '');
  const categories = new Set(sample.flatMap((row) => (hasGap(row) ? [] : row.map((cell) => nameKey(cellText(cell))))));
  return (row) => {
    const label = hasGap(row) && subtotalLabel(row);
    return !!label && !categories.has(label);
  };
}
