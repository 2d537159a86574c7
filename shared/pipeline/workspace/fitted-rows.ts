import type { Encoder } from '../../model/encoding/encoder.ts';
import type { Observations } from '../../model/encoding/observations.ts';
import type { Arena } from '../../numeric/arena.ts';
import { type Frame, rowLoader } from '../../quantile/frame.ts';
import type { Rows } from '../../quantile/rows.ts';

export interface RowSource {
  readonly blocks: () => AsyncIterable<Observations>;
  readonly encoder: Encoder;
  readonly frame: Frame;
}

/** Each call of the result shows every training row, in the solver's frame. With `keeps`, only the first reads them. */
export function rowReader(
  { blocks, encoder, frame }: RowSource,
  arena: Arena,
  keeps: boolean,
): () => AsyncIterable<Rows> {
  const load = rowLoader(frame, arena, keeps);
  const kept: Rows[] = [];
  return async function* () {
    if (kept.length > 0) return yield* kept;
    let before = 0;
    for await (const observations of blocks()) {
      for (const piece of encoder.anchorPieces(observations)) {
        const rows = load(piece, before);
        if (keeps) kept.push(rows);
        before += rows.count;
        yield rows;
      }
    }
  };
}
