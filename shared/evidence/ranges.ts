import type { Cells, LabelCells } from '../model/encoding/cells.ts';
import { categoryFinder } from '../model/encoding/encoder.ts';
import { type CategoryVariable, codedCategories, THIN_CATEGORY } from '../model/encoding/encoding.ts';
import { ascending, binsOf } from '../numeric/column-sweeps.ts';
import { countUpTo } from '../numeric/order-statistics.ts';
import { takeCodes } from '../numeric/row-lists.ts';
import { significant } from '../wording.ts';
import { asLabels, MAX_VALUES } from './groups.ts';

/** Fifths, with the outer few percent apart: a wrong shape shows there first, and a whole fifth would hide it. */
const CUTS = [0.03, 0.2, 0.4, 0.6, 0.8, 0.97];

/** Cuts a covariate's values into ranges, fewer where they tie, or gives each of a few whole values its own. */
export function rangesOf(values: Float64Array, shares = CUTS): { cells: LabelCells; isDiscrete: boolean } {
  const sorted = ascending(values);
  /** The least value over one. */
  const after = (value: number): number => sorted[countUpTo(sorted, value)] ?? Infinity;
  const distinct: number[] = [];
  for (let next = sorted[0]; next < Infinity && distinct.length <= MAX_VALUES; next = after(next)) distinct.push(next);
  if (distinct.length <= MAX_VALUES && distinct.every(Number.isInteger)) {
    const own = asLabels(Float64Array.from(distinct));
    const codes = takeCodes(own.codes, binsOf(values, distinct.slice(1)));
    return { cells: { kind: 'label', ...own, codes }, isDiscrete: true };
  }
  // The least value cannot start a second range, so the next one does.
  const cuts = shares.map((share) => Math.max(sorted[Math.floor(share * values.length)], after(sorted[0])));
  const starts = [...new Set(cuts)].filter(Number.isFinite);
  const codes = binsOf(values, starts);
  const texts = starts.map((start) => significant(start));
  const labels = [
    texts.length > 0 ? `under ${texts[0]}` : 'all',
    ...texts.map((text, k) => (k + 1 < texts.length ? `${text} to under ${texts[k + 1]}` : `${text} and over`)),
  ];
  return { cells: { kind: 'label', codes, keys: labels.map((_, k) => String(k)), labels }, isDiscrete: false };
}

const SIZES = [THIN_CATEGORY, 10 * THIN_CATEGORY];
const BY_SIZE = [
  '(categories not seen in training)',
  `(categories of under ${SIZES[0]} rows)`,
  `(categories of ${SIZES[0]} to ${SIZES[1] - 1} rows)`,
  '(other categories)',
];

/** A variable with shifts can have thousands of categories, so all but its largest are grouped by their size. */
export function groupedBySize(variable: CategoryVariable): (cells: Cells) => LabelCells {
  const indicesOf = categoryFinder(variable);
  const large = codedCategories(variable);
  const keys = [...BY_SIZE, ...large.map(({ key }) => key)];
  const labels = [...BY_SIZE, ...large.map(({ label }) => label)];
  const groupOf = variable.categories.map(({ rows }) => 1 + countUpTo(SIZES, rows));
  variable.coded?.forEach((index, k) => {
    groupOf[index] = BY_SIZE.length + k;
  });
  return (cells) => ({ kind: 'label', codes: indicesOf(cells).map((index) => groupOf[index] ?? 0), keys, labels });
}

export const inFifths = (values: Float64Array): LabelCells => rangesOf(values, CUTS.slice(1, -1)).cells;
