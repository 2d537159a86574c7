import { allRows, rowsWhere } from '../numeric/row-lists.ts';
import { present } from '../numeric/vectors.ts';
import { type ColumnValues, columnValues } from './column-values.ts';
import { type Equation, findEquations, findShares } from './equations.ts';
import { columnOf, numericColumns, subtable, type Table } from './table.ts';

/** Something that the source's rows obey, but for a few errors. */
export interface Relation {
  readonly columns: readonly number[];
  /** For the row that starts at `at`. */
  isBroken(cells: Float64Array, at: number): boolean;
}

export interface Relations {
  readonly equations: readonly Equation[];
  /** Each limits what one column can be, given another. */
  readonly limits: readonly Relation[];
}

const SAMPLE_ROWS = 2000;
/** A relation may fail in this share of the source. */
const ERROR_SHARE = 0.01;
/** A relation that fails this often between unrelated rows is no accident. */
const TELLING_SHARE = 0.05;
/** A number with so few values may stand for bands, as a label can. */
const MOST_BANDS = 20;

/** How often `a - b` is under `least`, with `b` taken `shift` rows further on. */
function shareUnder(a: Float64Array, b: Float64Array, least: number, shift: number): number {
  let count = 0;
  for (let i = 0; i < a.length; i++) if (a[i] - b[(i + shift) % a.length] < least) count++;
  return count / a.length;
}

/** That one column is at least another, as counts over rising thresholds are, or exceeds it by some gap. */
function differences(sample: Table): Relation[] {
  const columns = numericColumns(sample).map((j) => {
    const values = columnOf(sample, j);
    return { j, values, low: Math.min(...present(values)), high: Math.max(...present(values)) };
  });
  const relations: Relation[] = [];
  for (const a of columns) {
    for (const b of columns.filter((other) => other !== a)) {
      const add = (least: number): void => {
        relations.push({ columns: [a.j, b.j], isBroken: (cells, at) => cells[at + a.j] - cells[at + b.j] < least });
      };
      const byChance = (least: number): number => shareUnder(a.values, b.values, least, 1);
      // A column that is merely smaller than another breaks the order as often as unrelated rows do.
      const errors = a.low < b.high ? shareUnder(a.values, b.values, 0, 0) : 1;
      if (errors <= ERROR_SHARE && errors <= byChance(0) / 3) add(0);
      let gap = Infinity;
      for (let i = 0; i < sample.rows; i++) if (a.values[i] - b.values[i] < gap) gap = a.values[i] - b.values[i];
      if (gap !== 0 && Number.isInteger(gap) && byChance(gap) > TELLING_SHARE + 5 / sample.rows) add(gap);
    }
  }
  return relations;
}

interface Novelty {
  /** Whether a value was never seen with a label. */
  isNovel(label: number, value: number): boolean;
  /** How many of the source's rows would be novel if they had been left out. */
  readonly loners: number;
}

function newPairs(labels: Float64Array, others: Float64Array, count: number): Novelty {
  const seen = new Map<number, number>();
  for (const pair of labels.map((label, row) => label + count * others[row])) seen.set(pair, (seen.get(pair) ?? 0) + 1);
  return {
    isNovel: (label, value) => !Number.isNaN(label + value) && !seen.has(label + count * value),
    loners: [...seen.values()].filter((rows) => rows === 1).length,
  };
}

function newExtremes({ distinct, places }: ColumnValues, values: Float64Array): Novelty {
  const ranges = Array.from(distinct, () => ({ low: Infinity, high: -Infinity, atLow: 0, atHigh: 0 }));
  for (let row = 0; row < values.length; row++) {
    const range = ranges[places[row]];
    if (!range) continue;
    if (values[row] <= range.low) range.atLow = values[row] < range.low ? 1 : range.atLow + 1;
    if (values[row] >= range.high) range.atHigh = values[row] > range.high ? 1 : range.atHigh + 1;
    if (values[row] < range.low) range.low = values[row];
    if (values[row] > range.high) range.high = values[row];
  }
  const byLabel = new Map(ranges.map((range, place) => [distinct[place], range]));
  return {
    isNovel(label, value) {
      const range = byLabel.get(label);
      return range !== undefined && (value < range.low || value > range.high);
    },
    loners: ranges.reduce((total, { atLow, atHigh }) => total + Number(atLow === 1) + Number(atHigh === 1), 0),
  };
}

/** Labels that confine another column, as an age band does an age, or a make its kinds of body. */
function confinements(source: Table, sample: Table): Relation[] {
  const { fields, rows, cells } = sample;
  const width = fields.length;
  const isLabel = (j: number): boolean => fields[j].type === 'label';
  const confining = [...fields.keys()].filter((j) => isLabel(j) || new Set(columnOf(sample, j)).size <= MOST_BANDS);
  const columns = confining.length > 0 ? fields.map((_, j) => columnOf(source, j)) : [];
  return confining.flatMap((a) => {
    const bands = columnValues(columns[a]);
    return fields.flatMap(({ code }, b): Relation[] => {
      const isTied = a === b || (code !== undefined && code === fields[a].code);
      if (isTied || (isLabel(b) && (b < a || !isLabel(a)))) return [];
      const { isNovel, loners } = isLabel(b)
        ? newPairs(columns[a], columns[b], fields[a].labels.length)
        : newExtremes(bands, columns[b]);
      const novel = rowsWhere(rows, (row) => isNovel(cells[row * width + a], cells[((row + 1) % rows) * width + b]));
      // Where real rows are often novel too, the source is only sparse, and its holes would show who is in it.
      if (novel.length / rows < TELLING_SHARE + (5 * loners) / source.rows) return [];
      return [{ columns: [a, b], isBroken: (row, at) => isNovel(row[at + a], row[at + b]) }];
    });
  });
}

/** Columns that are missing in just the same rows. */
function sharedGaps(source: Table): Relation[] {
  const { fields, rows, cells } = source;
  const firstWith = new Map<string, number>();
  return fields.flatMap((_, b): Relation[] => {
    const gaps = rowsWhere(rows, (row) => Number.isNaN(cells[row * fields.length + b])).join();
    const a = firstWith.get(gaps) ?? b;
    firstWith.set(gaps, a);
    if (a === b || gaps === '') return [];
    return [{ columns: [a, b], isBroken: (row, at) => Number.isNaN(row[at + a]) !== Number.isNaN(row[at + b]) }];
  });
}

/** The source's rows must be in random order. */
export function findRelations(source: Table): Relations {
  const sample = subtable(source, allRows(Math.min(source.rows, SAMPLE_ROWS)));
  const found = findEquations(sample, ERROR_SHARE);
  const isNew = (j: number): boolean => found.every(({ columns }) => !columns.includes(j));
  return {
    equations: [...found, ...findShares(sample).filter(({ columns }) => columns.every(isNew))],
    limits: [...confinements(source, sample), ...differences(sample), ...sharedGaps(source)],
  };
}
