import { countUpTo } from '../numeric/order-statistics.ts';
import type { Random } from '../numeric/random.ts';
import { boundGroups, type Relation } from './relations.ts';
import { type Stretch, stretchOf } from './stretching.ts';
import { stepsPerUnit, tally } from './summaries.ts';
import { columnOf, LEAST_GROUP, subtable, type Table } from './table.ts';

/**
 * `line` is the paper's: one weight for the whole row. `box` draws one for each group of related columns, which gets
 * further from both parents. `loose` is `box` with common values no longer kept.
 */
export type Blend = 'line' | 'box' | 'loose';

/** A value that this share of rows have, such as zero events or a full year, is common. */
const COMMON_SHARE = 0.05;
const MOST_LEVELS = 100;

interface ColumnRule {
  readonly isLabel: boolean;
  /** Values are rounded as the source's are. */
  readonly perUnit: number;
  readonly mayStretch: boolean;
  /** Kept as they are, since blending would smear them. */
  readonly common: readonly number[];
  /** For a column of a few repeated values, such as codes: the only ones that it may take. */
  readonly levels?: Float64Array;
}

export interface ContinuousColumn extends Pick<ColumnRule, 'common'> {
  readonly j: number;
}

function ruleOf(source: Table, j: number, relations: readonly Relation[]): ColumnRule {
  const { type } = source.fields[j];
  const { distinct, counts } = tally(columnOf(source, j));
  const isInEquation = relations.some(({ kind, columns }) => kind === 'equation' && columns.includes(j));
  const least = isInEquation ? Infinity : Math.max(LEAST_GROUP, COMMON_SHARE * source.rows);
  const isDiscrete = distinct.length <= Math.min(MOST_LEVELS, source.rows / LEAST_GROUP);
  return {
    isLabel: type === 'label',
    // Rounding each part would spoil a sum.
    perUnit: isInEquation && type === 'real' ? Infinity : stepsPerUnit(distinct),
    mayStretch: type !== 'label' && !isInEquation,
    common: [...distinct.filter((_, i) => counts[i] >= least)],
    levels: isDiscrete ? distinct : undefined,
  };
}

/** Rounds up with the chance that keeps the mean. One `chance` for related columns keeps their order. */
function settle(value: number, { perUnit, levels }: ColumnRule, chance: number): number {
  if (!levels) return perUnit < Infinity ? Math.floor(value * perUnit + chance) / perUnit : value;
  const above = Math.max(1, countUpTo(levels, value));
  const [lower, upper] = [levels[above - 1], levels[Math.min(above, levels.length - 1)]];
  return value + chance * (upper - lower) >= upper ? upper : lower;
}

/** Makes valid rows that lie between two of the source's. */
export class Blender {
  /** The columns that take too many values for whole rows to repeat by chance. */
  readonly continuous: readonly ContinuousColumn[];
  readonly #source: Table;
  readonly #cells: Float64Array;
  readonly #rules: readonly ColumnRule[];
  readonly #relations: readonly Relation[];
  readonly #whole: readonly number[][];
  readonly #groups: readonly number[][];
  readonly #random: Random;
  #stretches: { j: number; stretch: Stretch }[] = [];

  constructor(source: Table, relations: readonly Relation[], random: Random) {
    [this.#source, this.#cells] = [source, source.cells];
    this.#rules = source.fields.map((_, j) => ruleOf(source, j, relations));
    this.#relations = relations;
    this.#whole = [[...source.fields.keys()]];
    this.#groups = boundGroups(source.fields.length, relations);
    this.#random = random;
    this.continuous = this.#rules.flatMap(({ isLabel, levels, common }, j) => (isLabel || levels ? [] : { j, common }));
  }

  /** Writes to `out` a row between `row` and `neighbour`, at least `leastWeight` of the way from either. */
  blend(row: number, neighbour: number, how: Blend, leastWeight: number, out: Float64Array): void {
    const [cells, random] = [this.#cells, this.#random];
    for (const group of how === 'line' ? this.#whole : this.#groups) {
      // Beta(1/2, 1/2), measured from the nearer end. On a line that end is `row`, so that shares are kept exactly.
      const weight = Math.max(Math.sin((Math.PI / 4) * random.uniform()) ** 2, leastWeight);
      const isSwapped = how !== 'line' && random.uniform() < 0.5 && this.#lackTheSame(row, neighbour, group);
      const near = (isSwapped ? neighbour : row) * out.length;
      const far = (isSwapped ? row : neighbour) * out.length;
      const chance = random.uniform();
      for (const j of group) {
        const rule = this.#rules[j];
        const value = cells[near + j];
        const gap = cells[far + j] - value;
        const isKept = !gap || rule.isLabel || (how !== 'loose' && rule.common.includes(value));
        out[j] = isKept ? value : settle(value + weight * gap, rule, chance);
      }
    }
  }

  /** Finds the columns that need stretching, from trial blends of the source's `rows`, and returns them. */
  learnStretches(rows: Int32Array, blends: Table): number[] {
    const parents = subtable(this.#source, rows);
    const chances = Float64Array.from(rows, this.#random.uniform);
    this.#stretches = this.#rules.flatMap(({ mayStretch }, j) => {
      const stretch = mayStretch && stretchOf(parents, blends, j, chances);
      return stretch ? { j, stretch } : [];
    });
    return this.#stretches.map(({ j }) => j);
  }

  /** Gives a `blend` of the source's `row` back the spread that blending took. */
  stretch(blend: Float64Array, row: number): void {
    const chance = this.#random.uniform();
    for (const { j, stretch } of this.#stretches) {
      const hasMoved = Math.abs(blend[j] - this.#cells[row * blend.length + j]) > 0;
      if (hasMoved) blend[j] = settle(stretch(blend[j], chance), this.#rules[j], 0.5);
    }
  }

  /** Missing values keep their rate by staying with the source row. */
  #lackTheSame(row: number, neighbour: number, columns: readonly number[]): boolean {
    const [cells, width] = [this.#cells, this.#rules.length];
    return columns.every((j) => Number.isNaN(cells[row * width + j]) === Number.isNaN(cells[neighbour * width + j]));
  }

  /** Whether `candidate` breaks a relation that the source's `row` obeys. */
  breaksRelation(candidate: Float64Array, row: number): boolean {
    const at = row * candidate.length;
    return this.#relations.some(({ isBroken }) => isBroken(candidate, 0) && !isBroken(this.#cells, at));
  }
}
