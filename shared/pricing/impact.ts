import { inFifths } from '../evidence/ranges.ts';
import { type Cells, compareKeys, type LabelCells } from '../model/encoding/cells.ts';
import { type Book, isTested } from './book.ts';

/** A numeric column with more values than this is cut into fifths. */
const MOST_VALUES = 12;

/** What the table does to some rows of the policy table, scored or not. */
export interface Impact {
  readonly drivers: number;
  readonly scored: number;
  /** The mean, weighted by the premium, or else by the tariff. */
  readonly relativity: number;
  /** The share of the drivers who pay more. */
  readonly surcharged: number;
  /** Over the tested rows: actual claims, and expected ones before and after the table. */
  readonly claims?: number;
  readonly expected?: number;
  readonly expectedAfter?: number;
}

export interface GroupImpacts {
  readonly column: string;
  readonly isProtected: boolean;
  readonly groups: readonly (Impact & { readonly label: string })[];
}

export interface PricedBook extends Book {
  /** One for each row. */
  readonly relativities: Float64Array;
  /** What turns the tariff into expected claims. */
  readonly level: number;
}

/** One for each of `count` groups, and a last one for the code -1. */
function impactsBy(book: PricedBook, codes: Int32Array, count: number): Impact[] {
  const { scores, tariff, premiums = tariff, claims, relativities, level } = book;
  const sums = Array.from({ length: count + 1 }, () => ({
    drivers: 0,
    scored: 0,
    surcharged: 0,
    before: 0,
    after: 0,
    claims: 0,
    expected: 0,
    expectedAfter: 0,
  }));
  for (let row = 0; row < codes.length; row++) {
    const own = sums[codes[row] < 0 ? count : codes[row]];
    const premium = Math.max(premiums[row], 0) || 0;
    own.drivers++;
    own.scored += +(scores[row] > 0);
    own.surcharged += +(relativities[row] > 1);
    own.before += premium;
    own.after += premium * relativities[row];
    if (!claims || !isTested(book, row)) continue;
    own.claims += claims[row];
    own.expected += level * tariff[row];
    own.expectedAfter += level * tariff[row] * relativities[row];
  }
  return sums.map(({ drivers, scored, surcharged, before, after, ...tested }) => ({
    drivers,
    scored,
    relativity: after / before,
    surcharged: surcharged / drivers,
    ...(claims && tested),
  }));
}

export const wholeImpact = (book: PricedBook): Impact => impactsBy(book, new Int32Array(book.scores.length), 1)[0];

function asGroups(cells: Cells): LabelCells {
  if (cells.kind === 'label') return cells;
  const { values } = cells;
  const known = values.filter((value) => !Number.isNaN(value));
  const distinct = new Set<number>();
  for (let row = 0; row < known.length && distinct.size <= MOST_VALUES; row++) distinct.add(known[row]);
  const codes = new Int32Array(values.length);
  if (distinct.size <= MOST_VALUES) {
    const levels = [...distinct];
    for (let row = 0; row < codes.length; row++) codes[row] = levels.indexOf(values[row]);
    return { kind: 'label', codes, keys: levels.map(String), labels: levels.map(String) };
  }
  const fifths = inFifths(known);
  for (let row = 0, k = 0; row < codes.length; row++) codes[row] = Number.isNaN(values[row]) ? -1 : fifths.codes[k++];
  return { ...fifths, codes };
}

export function groupImpacts(book: PricedBook): GroupImpacts[] {
  return book.groups.map(({ column, isProtected, cells }) => {
    const { codes, keys, labels } = asGroups(cells);
    const impacts = impactsBy(book, codes, keys.length);
    const order = [...keys.keys()].sort((a, b) => compareKeys(keys[a], keys[b]));
    const groups = [...order, keys.length].map((k) => ({ label: labels[k] ?? '(missing)', ...impacts[k] }));
    return { column, isProtected, groups: groups.filter(({ drivers }) => drivers > 0) };
  });
}
