import type { Random } from '../../numeric/random.ts';
import { joinArrays } from '../../numeric/vectors.ts';
import { codeGroups } from '../codes.ts';
import { columnValues } from '../column-values.ts';
import { groupRows } from '../ordering.ts';
import { permutation, takeRows } from '../sampling.ts';
import { mean, tally } from '../summaries.ts';
import { columnOf, subtable, type Table } from '../table.ts';
import { areaUnderCurve, type Evidence, gatherEvidence, learntScores } from './attacks.ts';

/** One way of telling who was in the source. Its value is 0.5 where it does no better than a coin. */
export interface Attack {
  readonly name: string;
  readonly value: number;
  readonly met: boolean;
}

export interface MembershipTest {
  /** The real rows held out in each trial, and the number of trials. */
  readonly heldOut: number;
  readonly trials: number;
  /** How far from 0.5 an attack may be. */
  readonly tolerance: number;
  readonly attacks: readonly Attack[];
}

/** More synthetic rows than this for each real one are not tried. */
export const MOST_REUSE = 4;

/** A half has at most this many rows, and in a wide table fewer, which bounds the time spent on neighbours. */
const [MOST_HALF_ROWS, MOST_HALF_CELLS] = [20_000, 200_000];
/** A small source is split again and again, until this many people of each kind are measured. */
const [MEASURED, MOST_TRIALS] = [4000, 10];
const MANY_CODES = 100;
const LEAST_TOLERANCE = 0.035;

/** Rows in a random order that keeps together those with the same value. */
function shuffledBy(values: Float64Array, random: Random): Int32Array {
  const { places, counts } = columnValues(values);
  return groupRows(takeRows(permutation(counts.length, random), 1, places), counts.length).rows;
}

/**
 * As much of the source as a trial takes. It takes whole people, or else whole values of a code that has many, as a
 * few rows of each would be far easier to pick out than they are in the source.
 */
function partOf(source: Table, random: Random): Table {
  const { rows, people, fields } = source;
  const most = 2 * Math.min(MOST_HALF_ROWS, MOST_HALF_CELLS / fields.length);
  if (rows <= most) return source;
  const codes = codeGroups(fields).map(([j]) => columnOf(source, j));
  const sizes = codes.map((values) => tally(values).distinct.length);
  const units = people ? Float64Array.from(people) : codes[sizes.indexOf(Math.max(MANY_CODES, ...sizes))];
  return subtable(source, (units ? shuffledBy(units, random) : permutation(rows, random)).subarray(0, most));
}

/** Two equally large random sets of rows, with no person in both. */
function halvesOf(part: Table, random: Random): Table[] {
  const order = permutation(part.rows, random);
  const people = part.people ?? order;
  const everyone = Int32Array.from(new Set(people));
  const isFirst = new Set(takeRows(everyone, 1, permutation(everyone.length, random).subarray(everyone.length >> 1)));
  const halves = [true, false].map((side) => order.filter((row) => isFirst.has(people[row]) === side));
  return halves.map((half) => subtable(part, half.subarray(0, Math.min(halves[0].length, halves[1].length))));
}

function pooled(all: readonly Evidence[]): Evidence {
  const join = (key: 'isNearer' | 'distances' | 'clues'): Float64Array[] =>
    all[0][key].map((_, k) =>
      joinArrays(
        Float64Array,
        all.map((evidence) => evidence[key][k]),
      ),
    );
  const isMember = joinArrays(
    Float64Array,
    all.map((evidence) => evidence.isMember),
  );
  return { isNearer: join('isNearer'), isMember, distances: join('distances'), clues: join('clues') };
}

/**
 * Has `synthesize` make rows from half of the source, `reuse` for each real one, and asks whether they show which half
 * that was.
 */
export function testMembership(
  source: Table,
  synthesize: (members: Table, rows: number) => Table,
  reuse: number,
  random: Random,
): MembershipTest {
  const found: Evidence[] = [];
  let [measured, heldOut] = [0, 0];
  while (measured < MEASURED && found.length < MOST_TRIALS) {
    const [members, strangers] = halvesOf(partOf(source, random), random);
    const synthetic = synthesize(members, Math.round(members.rows * Math.min(Math.max(reuse, 1), MOST_REUSE)));
    found.push(gatherEvidence({ members, strangers, synthetic }, MEASURED));
    heldOut = strangers.rows;
    measured += Math.min(MEASURED, strangers.people ? new Set(strangers.people).size : heldOut);
  }
  const evidence = pooled(found);
  // Three standard errors of a share.
  const tolerance = Math.max(LEAST_TOLERANCE, 1.5 / Math.sqrt(measured));
  // Rows that shun the members give them away as surely as rows that hug them.
  const furthest = (values: number[]): number =>
    values.reduce((a, b) => (Math.abs(b - 0.5) > Math.abs(a - 0.5) ? b : a));
  const values = {
    'Synthetic rows nearer the source than the held-out rows': furthest(evidence.isNearer.map(mean)),
    'Members told by their distance from a synthetic row (AUC)': furthest(
      evidence.distances.map((distances) => 1 - areaUnderCurve(distances, evidence.isMember)),
    ),
    'Members told by a trained classifier (AUC)': areaUnderCurve(learntScores(evidence, random), evidence.isMember),
  };
  const attacks = Object.entries(values).map(([name, value]) => ({
    name,
    value,
    met: Math.abs(value - 0.5) <= tolerance,
  }));
  return { heldOut, trials: found.length, tolerance, attacks };
}
