import type { Random } from '../numeric/random.ts';
import { findEquations, findShares } from './equations.ts';
import { permutation, rowsWhere } from './sampling.ts';
import { present } from './summaries.ts';
import { columnOf, numericColumns, subtable, type Table } from './table.ts';

/** Something that the source's rows obey, but for a few errors. Missing values break nothing. */
export interface Relation {
  readonly kind: 'equation' | 'order' | 'gap' | 'label';
  readonly columns: readonly number[];
  /** Whether the columns must take one weight, as independent ones would often break it. */
  readonly binds: boolean;
  /** For the row that starts at `at`. */
  isBroken(cells: Float64Array, at: number): boolean;
}

const SAMPLE_ROWS = 2000;
/** A relation may fail in this share of the source. */
const ERROR_SHARE = 0.01;
/** A relation that fails this often between unrelated rows is no accident. */
const TELLING_SHARE = 0.05;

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
      const add = (kind: Relation['kind'], least: number, binds: boolean): void => {
        const isBroken = (cells: Float64Array, at: number): boolean => cells[at + a.j] - cells[at + b.j] < least;
        relations.push({ kind, columns: [a.j, b.j], binds, isBroken });
      };
      const isTelling = (least: number): boolean =>
        shareUnder(a.values, b.values, least, 1) > TELLING_SHARE + 5 / sample.rows;
      if (a.low < b.high && shareUnder(a.values, b.values, 0, 0) <= ERROR_SHARE) add('order', 0, isTelling(0));
      let gap = Infinity;
      for (let i = 0; i < sample.rows; i++) if (a.values[i] - b.values[i] < gap) gap = a.values[i] - b.values[i];
      if (gap !== 0 && Number.isInteger(gap) && isTelling(gap)) add('gap', gap, false);
    }
  }
  return relations;
}

/** Whether a label was never seen with such a value: outside its range of numbers, or with another label. */
function noveltyTest(source: Table, labelColumn: number, other: number): (label: number, value: number) => boolean {
  const [labels, values] = [columnOf(source, labelColumn), columnOf(source, other)];
  const count = source.fields[labelColumn].labels.length;
  if (source.fields[other].type === 'label') {
    const seen = new Set(labels.map((label, row) => label + count * values[row]));
    return (label, value) => !Number.isNaN(label + value) && !seen.has(label + count * value);
  }
  const [low, high] = [new Float64Array(count).fill(Infinity), new Float64Array(count).fill(-Infinity)];
  labels.forEach((label, row) => {
    if (values[row] < low[label]) low[label] = values[row];
    if (values[row] > high[label]) high[label] = values[row];
  });
  return (label, value) => value < low[label] || value > high[label];
}

/** Labels that confine another column, as an age band does an age, or a make its models. */
function confinements(source: Table, sample: Table): Relation[] {
  const { fields, rows, cells } = sample;
  const width = fields.length;
  const labelColumns = [...fields.keys()].filter((j) => fields[j].type === 'label');
  return labelColumns.flatMap((a) =>
    [...numericColumns(sample), ...labelColumns.filter((b) => b > a)].flatMap((b): Relation[] => {
      const isNovel = noveltyTest(source, a, b);
      const novel = rowsWhere(rows, (row) => isNovel(cells[row * width + a], cells[((row + 1) % rows) * width + b]));
      // By chance alone, about two rows of each label lie outside the others' range.
      if (novel.length / rows < TELLING_SHARE + (3 * fields[a].labels.length) / source.rows) return [];
      return [
        { kind: 'label', columns: [a, b], binds: true, isBroken: (row, at) => isNovel(row[at + a], row[at + b]) },
      ];
    }),
  );
}

export function findRelations(source: Table, random: Random): Relation[] {
  const sample = subtable(source, permutation(source.rows, random).subarray(0, SAMPLE_ROWS));
  const found = findEquations(sample, ERROR_SHARE);
  const isNew = (j: number): boolean => found.every(({ columns }) => !columns.includes(j));
  const equations = [...found, ...findShares(sample).filter(({ columns }) => columns.every(isNew))].map(
    (equation) => ({ ...equation, kind: 'equation', binds: true }) as const,
  );
  return [...equations, ...confinements(source, sample), ...differences(sample)];
}

/** Splits the columns into groups that no binding relation crosses. */
export function boundGroups(width: number, relations: readonly Relation[]): number[][] {
  let groups = Array.from({ length: width }, (_, j) => [j]);
  for (const { columns } of relations.filter(({ binds }) => binds)) {
    const isTouched = (group: number[]): boolean => group.some((j) => columns.includes(j));
    groups = [...groups.filter((group) => !isTouched(group)), groups.filter(isTouched).flat()];
  }
  return groups;
}
