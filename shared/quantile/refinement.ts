import type { Arena } from '../numeric/arena.ts';
import { norm, plusScaled } from '../numeric/vectors.ts';
import { Band } from './band.ts';
import type { Objective } from './objective.ts';
import { onceFor } from './once-for.ts';
import { inMemory, type Passes } from './passes.ts';
import { Rows } from './rows.ts';
import { simplex } from './simplex.ts';
import { smoothed } from './smoothing.ts';
import { type Guess, isContradicted, lessPerturbed, type Solution } from './solution.ts';

export interface Attempt {
  readonly start: Guess;
  /** How many rows the first band keeps. */
  readonly quota: number;
}

export interface RowSupply {
  /** How many rows a pass shows. */
  readonly rows: number;
  readonly storage: Rows;
}

/** Smoothing rounds off the kinks of about this many rows for each column. */
const SMOOTHED_ROWS = 3;

/** The quota of a band that goes straight to the simplex. */
export const coreQuota = (columns: number): number => 60 + 8 * columns;

/** Storage that no band is using. An arena never frees, so every level's inner bands take turns with the same. */
const sparesIn = onceFor((_: Arena): Rows[] => []);

const isSmall = (rows: Rows): boolean => rows.count <= 4 * coreQuota(rows.columns);

/** The exact minimum over rows in memory, or undefined if there is none. */
export function minimise(rows: Rows, objective: Objective, { start, quota }: Attempt): Solution | undefined {
  if (isSmall(rows)) return simplex(rows, objective, start);
  const attempt = { start, quota: Math.max(Math.min(quota, rows.count / 4), coreQuota(rows.columns)) };
  const storage = sparesIn(rows.arena).pop() ?? new Rows(rows.arena, rows);
  const solution = inMemory(
    rows,
    refine({ rows: rows.count, storage }, () => objective, attempt),
  );
  sparesIn(rows.arena).push(storage);
  return solution;
}

/**
 * Solves a band round the guess, then a band round that solution, until one is proved optimal for all the rows.
 * Bands widen, so at worst the last holds every row. `objective` is first called after the first pass.
 */
export function* refine(
  { rows, storage }: RowSupply,
  objective: () => Objective,
  attempt: Attempt,
): Passes<Solution | undefined> {
  let { start, quota } = attempt;
  let previous = start.point;
  for (let round = 0; ; round++) {
    const { point, perturbation } = start;
    // Rows that the last step crossed are kept too: where solutions go back and forth, those are what is missing.
    const to = round < 2 ? point : previous;
    const band = new Band({ from: point, to, perturbation, quota, crossedQuota: quota, rows }, storage);
    yield (block) => band.offer(block);
    const solution = solveBand(band, within(band, objective()), start, start === attempt.start);
    if (band.radius === Infinity) return solution;
    if (!solution) {
      quota *= 3;
      continue;
    }
    const next = yield* certify(band, solution);
    if (!next) return solution;
    [previous, start] = [point, next];
    if (round > 0) quota *= 1.5;
  }
}

function solveBand(
  { rows, radius, request }: Band,
  objective: Objective,
  start: Guess,
  isRough: boolean,
): Solution | undefined {
  if (isSmall(rows) || rows.count > 0.9 * request.rows) return simplex(rows, objective, start);
  // A start that is some band's solution is near enough without it.
  const width = (radius * SMOOTHED_ROWS * rows.columns) / request.quota;
  return minimise(rows, objective, {
    start: isRough && width > 0 ? smoothed(rows, objective, start, width) : start,
    quota: 0,
  });
}

/** The objective for a band's rows, given that for the rows offered to it. */
export function within(band: Band, { linear, flatness }: Objective): Objective {
  return { linear: plusScaled(linear, 1, band.folded.value()), flatness };
}

/** Returns nothing if a band's solution is optimal for all the rows offered to it, or else where to go on from. */
export function* certify(band: Band, solution: Solution): Passes<Guess | undefined> {
  const { radius, request } = band;
  // A row further than the radius from the segment keeps its side for every plane within the radius.
  const largestJitter = request.perturbation * (1 + norm(solution.vertex) + radius);
  if (radius === Infinity || band.distanceOf(solution.vertex) + largestJitter < radius) return undefined;
  if (solution.perturbation !== request.perturbation || !(band.distanceOf(solution.point) < radius)) return solution;
  // On a mass point the jitter decided the folded rows' sides, so they are checked against the true y.
  let contradicted = false;
  yield (block) => {
    contradicted ||= isContradicted(block, solution);
  };
  return contradicted ? lessPerturbed(solution) : undefined;
}
