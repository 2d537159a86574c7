import { trainingEncoder } from '../../model/fitting/training-encoder.ts';
import type { Arena } from '../../numeric/arena.ts';
import { rowLoader } from '../../quantile/frame.ts';
import type { Rows } from '../../quantile/rows.ts';
import { readAhead } from '../workspace/blocks.ts';
import type { BlockEntry, FitPlan, InputSchema } from '../workspace/records.ts';
import { readObservations } from '../workspace/training.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Growing an arena is slow, and what is not touched costs nothing. */
export const ARENA_BYTES = 8 * 2 ** 20;

/** One model's fit, as the earlier steps have planned it. */
export interface FitJob {
  readonly run: Workspace;
  readonly model: number;
  readonly schema: InputSchema;
  readonly plan: FitPlan;
}

/** The rows of some blocks that the anchors are fitted to, in the solver's frame. Each piece replaces the one before. */
export async function* anchorRowsOf(
  { run, model, plan }: FitJob,
  blocks: readonly BlockEntry[],
  arena: Arena,
): AsyncIterable<Rows> {
  const encoder = trainingEncoder(plan);
  const load = rowLoader(plan.frame, arena);
  const read = async ({ index, rowsBefore }: BlockEntry) => ({
    rowsBefore,
    observations: await readObservations(run.ofModel(model, plan.rows), index, plan.draws),
  });
  for await (const { rowsBefore, observations } of readAhead(blocks, read)) {
    let before = rowsBefore;
    for (const piece of encoder.anchorPieces(observations)) {
      yield load(piece, before);
      before += piece.y.length;
    }
  }
}
