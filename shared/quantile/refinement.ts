import { distanceToSegment, norm, plusScaled } from '../numeric/vectors.ts';
import { Band } from './band.ts';
import { inMemory, type Passes } from './passes.ts';
import type { Rows } from './rows.ts';
import { type Objective, simplex } from './simplex.ts';
import { smoothed } from './smoothing.ts';
import { type Guess, isContradicted, lessPerturbed, type Solution } from './solution.ts';

export interface Attempt {
  readonly start: Guess;
  /** How many rows the first band keeps. */
  readonly quota: number;
}

const SMOOTHING_COLUMNS = +(process.env.SC ?? 1);
const CORE = +(process.env.CORE ?? 8),
  SHRINK = +(process.env.SHRINK ?? 8),
  WIN = +(process.env.WIN ?? 3);

/** The quota of a band that goes straight to the simplex. */
export const coreQuota = (columns: number): number => 60 + CORE * columns;

/** The exact minimum over rows in memory, or undefined if there is none. */
export function minimise(rows: Rows, objective: Objective, attempt: Attempt): Solution | undefined {
  if (rows.count <= 4 * coreQuota(rows.columns)) return simplex(rows, objective, attempt.start);
  const quota = Math.max(Math.min(attempt.quota, rows.count / 4), coreQuota(rows.columns));
  return inMemory(
    rows,
    refine(rows.count, () => objective, { start: attempt.start, quota }),
  );
}

/**
 * Solves a band round the guess, then a band round that solution, until one is proved optimal for all the rows.
 * Bands widen, so at worst the last holds every row. `objective` is first called after the first pass.
 */
export function* refine(rows: number, objective: () => Objective, attempt: Attempt): Passes<Solution | undefined> {
  let { start, quota } = attempt;
  let previous = start.point;
  for (let round = 0; ; round++) {
    const { point, perturbation } = start;
    // Rows that the last step crossed are kept too: where solutions go back and forth, those are what is missing.
    const band = new Band({
      from: point,
      to: round < 2 ? point : previous,
      perturbation,
      quota,
      crossedQuota: quota,
      rows,
    });
    yield (block) => band.offer(block);
    const bandObjective = within(band, objective());
    const { columns } = band.rows;
    if (band.radius === Infinity) return simplex(band.rows, bandObjective, start);
    const smooth =
      columns >= SMOOTHING_COLUMNS &&
      start === attempt.start &&
      band.rows.count > 4 * coreQuota(columns) &&
      band.radius > 0;
    const solution =
      band.rows.count > 0.9 * rows
        ? simplex(band.rows, bandObjective, start)
        : minimise(band.rows, bandObjective, {
            start: smooth ? smoothed(band.rows, bandObjective, start, (band.radius * WIN * columns) / quota) : start,
            quota: smooth || start !== attempt.start ? 0 : quota / SHRINK,
          });
    if (process.env.TRACE)
      console.log(
        'rows',
        rows,
        'round',
        round,
        'quota',
        quota,
        'band',
        band.rows.count,
        'radius',
        band.radius,
        'moved',
        solution && distanceToSegment(solution.point, point, point),
        solution?.perturbation,
      );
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

/** The objective for a band's rows, given that for the rows offered to it. */
export function within(band: Band, { linear, flatness }: Objective): Objective {
  return { linear: plusScaled(linear, 1, band.folded.value()), flatness };
}

/** Returns nothing if a band's solution is optimal for all the rows offered to it, or else where to go on from. */
export function* certify(band: Band, solution: Solution): Passes<Guess | undefined> {
  const { from, to, perturbation } = band.request;
  // A row further than the radius from the segment keeps its side for every plane within the radius.
  const largestJitter = perturbation * (1 + norm(solution.vertex) + band.radius);
  if (band.radius === Infinity || distanceToSegment(solution.vertex, from, to) + largestJitter < band.radius) return;
  if (solution.perturbation !== perturbation || !(distanceToSegment(solution.point, from, to) < band.radius))
    return solution;
  // On a mass point the jitter decided the folded rows' sides, so they are checked against the true y.
  let contradicted = false;
  yield (block) => {
    contradicted ||= isContradicted(block, solution);
  };
  return contradicted ? lessPerturbed(solution) : undefined;
}
