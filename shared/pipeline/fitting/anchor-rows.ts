import { cellsOf, inOrder } from '../../model/encoding/observations.ts';
import { trainingEncoder } from '../../model/fitting/training-encoder.ts';
import type { Arena } from '../../numeric/arena.ts';
import { joinArrays } from '../../numeric/vectors.ts';
import { rowLoader } from '../../quantile/frame.ts';
import type { Rows } from '../../quantile/rows.ts';
import { discardCells, readAhead } from '../workspace/blocks.ts';
import type { BlockEntry, FitPlan, InputSchema } from '../workspace/records.ts';
import { readObservations, readStaged, writeStaged } from '../workspace/training.ts';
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

/**
 * The rows of some blocks that the anchors are fitted to, in the solver's frame. Each piece replaces the one before.
 * Putting counts on the anchors' scale is half of a scan's work, so a fit's first `round` keeps them for the others.
 */
export async function* anchorRowsOf(
  { run, model, plan }: FitJob,
  blocks: readonly BlockEntry[],
  arena: Arena,
  round?: number,
): AsyncIterable<Rows> {
  const space = run.ofModel(model, plan.rows);
  const encoder = trainingEncoder(plan);
  const load = rowLoader(plan.frame, arena);
  const keeps = round !== undefined && plan.encoding.stage?.kind === 'count';
  async function read({ index, rowsBefore }: BlockEntry) {
    const [observations, staged] = await Promise.all([
      readObservations(space, index, plan.draws),
      keeps && round > 0 ? readStaged(space, index) : undefined,
    ]);
    return { index, rowsBefore, observations: { ...observations, staged } };
  }
  for await (const { index, rowsBefore, observations } of readAhead(blocks, read)) {
    const responses: Float64Array[] = [];
    let before = rowsBefore;
    for (const piece of encoder.anchorPieces(observations)) {
      responses.push(piece.y);
      yield load(piece, before);
      before += piece.y.length;
    }
    if (keeps && round === 0) await writeStaged(space, index, joinArrays(Float64Array, responses));
    discardCells(inOrder(cellsOf(observations)));
  }
}
