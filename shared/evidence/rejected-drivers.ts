import { type Cells, takeCells } from '../model/encoding/cells.ts';
import { THIN_CATEGORY } from '../model/encoding/encoding.ts';
import { countsOver } from '../numeric/column-sweeps.ts';
import { countInto, sum } from '../numeric/vectors.ts';
import { isScorecard, type StoredModel } from '../scorecard/scorecard.ts';
import { significant } from '../wording.ts';

const MOST_COLUMNS = 12;
const MOST_CATEGORIES = 50;

/** How the values of one of a model's columns are grouped: a factor by category, and a number at training's quartiles. */
interface Grouper {
  readonly column: string;
  /** Among the response and then the variables. */
  readonly place: number;
  readonly labels: readonly string[];
  readonly keys: readonly string[];
  readonly cuts: readonly number[];
}

/** For each column, each group's rows read and then each group's rows rejected. The lists of blocks add up. */
export type RejectedTally = readonly (readonly number[])[];

/** Whether the drivers who were rejected are like the rest. A row with no usable value in a column is in no group of it. */
export interface RejectedBy {
  readonly column: string;
  readonly groups: readonly { readonly label: string; readonly rows: number; readonly rejected: number }[];
}

/** A scorecard's behaviours share their drivers and peers, so the first speaks for all. */
function groupersOf(stored: StoredModel): Grouper[] {
  const { encoding, reference } = isScorecard(stored) ? stored.behaviours[0].model : stored;
  const groupers = [encoding.response, ...encoding.variables].map((variable, place): Grouper => {
    const { column } = variable;
    if (variable.kind === 'category') {
      const { categories } = variable;
      return {
        column,
        place,
        labels: categories.map(({ label }) => label),
        keys: categories.map(({ key }) => key),
        cuts: [],
      };
    }
    const cuts = [...new Set(reference.columns[place]?.percentiles.slice(1, 4))];
    const texts = cuts.map(significant);
    const upTo = texts.map((text, k) => (k === 0 ? `up to ${text}` : `over ${texts[k - 1]}, up to ${text}`));
    return { column, place, labels: [...upTo, `over ${texts.at(-1)}`], keys: [], cuts };
  });
  return groupers
    .filter(
      ({ column, labels }, k) =>
        labels.length <= MOST_CATEGORIES && groupers.findIndex((other) => other.column === column) === k,
    )
    .slice(0, MOST_COLUMNS);
}

/** How many rows are in each group. */
function countGroups({ keys, cuts, labels }: Grouper, cells: Cells): number[] {
  if (cells.kind === 'number') {
    const over = countsOver(cells.values, [-Infinity, ...cuts]);
    return labels.map((_, k) => (over[k] ?? 0) - (over[k + 1] ?? 0));
  }
  const byCode = countInto(new Float64Array(cells.keys.length), cells.codes);
  return keys.map((key) => byCode[cells.keys.indexOf(key)] ?? 0);
}

/** `columns` are a block's response and then its covariates. */
export function tallyRejected(
  model: StoredModel,
  columns: readonly Cells[],
  rejections: readonly { row: number }[],
): RejectedTally {
  const rejected = Int32Array.from(rejections, ({ row }) => row);
  return groupersOf(model).map((grouper) => {
    const cells = columns[grouper.place];
    return [...countGroups(grouper, cells), ...countGroups(grouper, takeCells(cells, rejected))];
  });
}

/** Only the columns in which enough rejected drivers have a value to say anything, and to name no one. */
export function rejectedByOf(model: StoredModel, tally: RejectedTally): RejectedBy[] {
  return groupersOf(model).flatMap(({ column, labels }, k) => {
    const groups = labels.map((label, g) => ({ label, rows: tally[k][g], rejected: tally[k][labels.length + g] }));
    const isTelling = sum(groups.map(({ rejected }) => rejected)) >= THIN_CATEGORY;
    return isTelling ? { column, groups: groups.filter(({ rows }) => rows >= THIN_CATEGORY) } : [];
  });
}
