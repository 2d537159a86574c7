import type { Random } from '../numeric/random.ts';
import { FeatureSpace } from './feature-space.ts';
import { type Grid, gridOf } from './grid.ts';
import { NeighbourIndex } from './neighbours/neighbour-index.ts';
import { findRelations, type Relations } from './relations.ts';
import { permutation, takeRows } from './sampling.ts';
import { tally } from './summaries.ts';
import { LEAST_GROUP, type SourceColumn, type Table, variablesOf } from './table.ts';

/** The paper's K. */
const NEIGHBOURS = 5;
/** Rounding can break a sum or an order. After this many tries, the source row is taken as it is. */
const TRIES = 50;
/** A value that this share of rows have, such as zero events or a full year, is kept, as blending would smear it. */
const COMMON_SHARE = 0.05;

interface ColumnRule {
  /** Absent for a code, which is never blended. */
  readonly grid?: Grid;
  readonly common: readonly number[];
}

function ruleOf({ code, values }: SourceColumn, isInEquation: boolean): ColumnRule {
  const { distinct, counts } = tally(values);
  const least = isInEquation ? Infinity : Math.max(LEAST_GROUP, COMMON_SHARE * values.length);
  return { grid: code ? undefined : gridOf(distinct), common: [...distinct.filter((_, i) => counts[i] >= least)] };
}

/** Each row's nearest others, `NEIGHBOURS` to a row. */
function neighboursOf(source: Table): Int32Array {
  const space = new FeatureSpace(source);
  const points = space.placeAll(source);
  const index = new NeighbourIndex(points, space.width);
  const found = index.nearest(takeRows(points, space.width, index.order), NEIGHBOURS + 1).rows;
  const neighbours = new Int32Array(source.rows * NEIGHBOURS);
  index.order.forEach((row, i) => {
    const others = found.subarray(i * (NEIGHBOURS + 1), (i + 1) * (NEIGHBOURS + 1)).filter((other) => other !== row);
    neighbours.set(others.subarray(0, NEIGHBOURS), row * NEIGHBOURS);
  });
  return neighbours;
}

/** Extended SMOTE (So, Boucher and Valdez, 2021). Each row lies close to one real row, so it is not for sharing. */
export class Smote {
  readonly relations: Relations;
  readonly warnings: readonly string[] = [];
  readonly #source: Table;
  readonly #rules: readonly ColumnRule[];
  readonly #neighbours: Int32Array;
  readonly #random: Random;
  #queue: Int32Array = new Int32Array(0);
  #queued = 0;

  /** The source's rows must be in random order. */
  constructor(source: Table, random: Random) {
    this.relations = findRelations(source);
    const summed = this.relations.equations.flatMap(({ columns }) => columns);
    this.#rules = variablesOf(source).map((variable, j) => ruleOf(variable, summed.includes(j)));
    [this.#source, this.#neighbours, this.#random] = [source, neighboursOf(source), random];
  }

  draw(rows: number): Table {
    const { fields, cells: real } = this.#source;
    const relations = [...this.relations.equations, ...this.relations.limits];
    const cells = new Float64Array(rows * fields.length);
    for (let at = 0; at < cells.length; at += fields.length) {
      const row = this.#nextRow();
      const [from, made] = [row * fields.length, cells.subarray(at, at + fields.length)];
      let isValid = false;
      for (let tries = 0; tries < TRIES && !isValid; tries++) {
        this.#blend(row, made);
        isValid = relations.every(({ isBroken }) => !isBroken(made, 0) || isBroken(real, from));
      }
      if (!isValid) made.set(real.subarray(from, from + fields.length));
    }
    return { fields, rows, cells };
  }

  /** Every source row takes its turn, in random order, before any takes another. */
  #nextRow(): number {
    if (this.#queued === 0) {
      this.#queue = permutation(this.#source.rows, this.#random);
      this.#queued = this.#source.rows;
    }
    return this.#queue[--this.#queued];
  }

  #blend(row: number, out: Float64Array): void {
    const [{ cells }, random] = [this.#source, this.#random];
    const neighbour = this.#neighbours[row * NEIGHBOURS + random.below(NEIGHBOURS)];
    // Beta(1/2, 1/2), measured from the nearer end. That end is `row`, so that shares are kept exactly.
    const weight = Math.sin((Math.PI / 4) * random.uniform()) ** 2;
    // One chance of rounding up for all the columns keeps their order.
    const chance = random.uniform();
    this.#rules.forEach(({ grid, common }, j) => {
      const value = cells[row * out.length + j];
      const gap = cells[neighbour * out.length + j] - value;
      out[j] = grid && gap && !common.includes(value) ? grid.round(value + weight * gap, chance) : value;
    });
  }
}
