import type { Arena } from '../numeric/arena.ts';
import { VectorSum } from '../numeric/vectors.ts';
import { pinballObjective, quotaFor } from './objective.ts';
import type { Passes } from './passes.ts';
import { coreQuota, refine } from './refinement.ts';
import { Rows, type Shape } from './rows.ts';
import { PERTURBATION, type Solution } from './solution.ts';

export interface Population {
  /** Where the rows will be. */
  readonly arena: Arena;
  readonly shape?: Shape;
  readonly rows: number;
  readonly tilt: readonly number[];
  /** The size of the sample that guesses come from. */
  readonly sampleRows: number;
  /** The most rows that one level's band should keep. */
  readonly maxQuota: number;
}

/** The exact solution on all the rows, from that on a sample. Holds a band, never the rows. */
export function* polish(
  level: number,
  guess: readonly number[],
  { arena, shape, rows, tilt, sampleRows, maxQuota }: Population,
): Passes<Solution> {
  const columns = guess.length;
  const needed = quotaFor(
    rows,
    shape ?? { columns, indicators: [] },
    level * (1 - level) * (1 / sampleRows - 1 / rows),
  );
  const total = new VectorSum(columns);
  const search = refine(
    { rows, storage: new Rows(arena, shape ?? { columns, indicators: [] }) },
    () => pinballObjective(level, rows, total.value(), tilt),
    {
      start: { point: Float64Array.from(guess), perturbation: PERTURBATION },
      quota: Math.max(Math.min(needed, maxQuota), coreQuota(columns)),
    },
  );
  // The first pass also sums the rows, which the objective needs.
  const first = search.next().value as (block: Rows) => void;
  yield (block) => {
    total.add(block.total());
    first(block);
  };
  const solution = yield* search;
  if (!solution) throw new Error(`No optimum was found at level ${level}.`);
  return solution;
}
