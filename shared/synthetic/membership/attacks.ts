import { countUpTo } from '../../numeric/order-statistics.ts';
import type { Random } from '../../numeric/random.ts';
import { allRows } from '../../numeric/row-lists.ts';
import { joinArrays, present, sum } from '../../numeric/vectors.ts';
import { FeatureSpace } from '../feature-space.ts';
import { NeighbourIndex } from '../neighbours/neighbour-index.ts';
import { BERNOULLI, trainNetwork } from '../networks/network-training.ts';
import { permutation, takeRows } from '../sampling.ts';
import { midRanks } from '../summaries.ts';
import { columnOf, joinTables, numericColumns, subtable, type Table } from '../table.ts';
import { DEFAULT_SETTINGS } from '../tuning.ts';

/** Synthetic rows, the real rows that they were made from, and as many real rows that were held out. */
export interface Trial {
  readonly members: Table;
  readonly strangers: Table;
  readonly synthetic: Table;
}

/** What someone who holds the synthetic rows can work out. Each list has an entry for each way of measuring distance. */
export interface Evidence {
  /** For some synthetic rows: 1 where the nearest real row is a member, 0 where a stranger, and a half for a tie. */
  readonly isNearer: readonly Float64Array[];
  /** For some real rows: 1 for a member, the distance to the nearest synthetic row, and further clues. */
  readonly isMember: Float64Array;
  readonly distances: readonly Float64Array[];
  readonly clues: readonly Float64Array[];
}

/** Distances that differ by less are tied: the index works in single precision. */
const RESOLUTION = 1e-5;
const CROWD = 5;

/** The tables with each number replaced by its rank among the `real` rows. */
function ranked(tables: readonly Table[], real: Table): Table[] {
  const all = joinTables(tables);
  for (const j of numericColumns(all)) {
    const ranks = midRanks(columnOf(all, j), columnOf(real, j));
    for (let row = 0; row < all.rows; row++) all.cells[row * all.fields.length + j] = ranks[row];
  }
  let end = 0;
  return tables.map((table) => {
    end += table.cells.length;
    return { ...table, cells: all.cells.subarray(end - table.cells.length, end) };
  });
}

/** For each k up to `wanted`, the distance from each query to its kth nearest point. */
function distancesTo(points: Float32Array, width: number, queries: Float32Array, wanted: number): Float64Array[] {
  const { distances } = new NeighbourIndex(points, width).nearest(queries, wanted);
  return Array.from({ length: wanted }, (_, k) =>
    Float64Array.from({ length: distances.length / wanted }, (_, i) =>
      Math.round(distances[i * wanted + k] / RESOLUTION),
    ),
  );
}

/** `asked` holds the real rows to be judged. */
function neighbourEvidence([members, strangers, synthetic, asked]: readonly Table[], count: number) {
  const space = new FeatureSpace(joinTables([members, strangers]));
  const [inside, outside, made, people] = [members, strangers, synthetic, asked].map((table) => space.placeAll(table));
  const [toMember, toStranger] = [inside, outside].map(
    (points) => distancesTo(points, space.width, made.subarray(0, count * space.width), 1)[0],
  );
  const [first, second, third] = distancesTo(made, space.width, people, 3);
  // Being near a synthetic row says more where real rows are sparse.
  const crowding = distancesTo(joinArrays(Float32Array, [inside, outside]), space.width, people, CROWD + 1)[CROWD];
  const over = (other: Float64Array): Float64Array => first.map((distance, i) => (distance + 1) / (other[i] + 1));
  return {
    isNearer: toMember.map((distance, i) => (1 + Math.sign(toStranger[i] - distance)) / 2),
    distance: first,
    clues: [first, third, crowding, over(crowding), over(second)],
  };
}

/** How far each of a column's real values is from any synthetic one, which shows values that were copied. */
function valueGaps(real: Float64Array, synthetic: Float64Array): Float64Array {
  const sorted = present(synthetic).sort();
  return real.map((value) => {
    const above = countUpTo(sorted, value);
    return Math.min(value - (sorted[above - 1] ?? -Infinity), (sorted[above] ?? Infinity) - value) || 0;
  });
}

/** Measures `count` rows of each kind, by standardised numbers and again by ranks, with labels one-hot. */
export function gatherEvidence(trial: Trial, count: number): Evidence {
  const { members, strangers, synthetic } = trial;
  const [inside, outside] = [members, strangers].map((table) => subtable(table, allRows(Math.min(count, table.rows))));
  const [asked, real] = [joinTables([inside, outside]), joinTables([members, strangers])];
  const tables = [members, strangers, synthetic, asked];
  const found = [tables, ranked(tables, real)].map((each) => neighbourEvidence(each, count));
  const gaps = numericColumns(real).map((j) => valueGaps(columnOf(asked, j), columnOf(synthetic, j)));
  return {
    isNearer: found.map(({ isNearer }) => isNearer),
    isMember: new Float64Array(asked.rows).fill(1, 0, inside.rows),
    distances: found.map(({ distance }) => distance),
    clues: [...found.flatMap(({ clues }) => clues), ...gaps],
  };
}

/** The chance that a member scores higher than a stranger, ties counting half. */
export function areaUnderCurve(scores: Float64Array, isMember: Float64Array): number {
  const ofStrangers = scores.filter((_, i) => !isMember[i]);
  const ofMembers = scores.filter((_, i) => isMember[i]);
  return sum(midRanks(ofMembers, ofStrangers)) / ofMembers.length;
}

/** A network learns from the clues of half the people who is a member, and scores the other half. Then they swap. */
export function learntScores({ clues, isMember }: Evidence, random: Random): Float64Array {
  const x = new Float32Array(isMember.length * clues.length);
  clues.forEach((clue, k) => {
    for (const [i, rank] of midRanks(clue).entries()) x[i * clues.length + k] = 4 * rank - 2;
  });
  const order = permutation(isMember.length, random);
  const halves = [order.subarray(0, order.length >> 1), order.subarray(order.length >> 1)];
  const inputsOf = (rows: Int32Array) => ({
    x: takeRows(x, clues.length, rows),
    offsets: new Float64Array(rows.length),
  });
  const scores = new Float64Array(isMember.length);
  halves.forEach((taught, h) => {
    const examples = { ...inputsOf(taught), y: takeRows(isMember, 1, taught), likelihood: BERNOULLI };
    const chances = trainNetwork(examples, DEFAULT_SETTINGS, random, 1).predict(inputsOf(halves[1 - h]));
    // As ranks, or the two halves' different shares of members would count as a clue.
    for (const [i, rank] of midRanks(chances).entries()) scores[halves[1 - h][i]] = rank;
  });
  return scores;
}
