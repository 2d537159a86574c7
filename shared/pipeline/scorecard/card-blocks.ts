import { valuesOf } from '../../model/encoding/cells.ts';
import { type ByRole, mapRoles } from '../../model/encoding/observations.ts';
import type { CardRows } from '../../scorecard/screening.ts';
import type { TypedBlock } from '../workspace/blocks.ts';
import type { Inputs, Plan } from '../workspace/records.ts';

/** A block's drivers over one period, which `places` picks. */
export const cardRowsAt = (
  { block, cells }: Pick<TypedBlock, 'block' | 'cells'>,
  places: readonly ByRole<number>[],
): CardRows => ({
  rows: block.rows,
  malformed: block.malformed,
  cells: places.map((own) => mapRoles(own, (place) => cells[place])),
});

/**
 * Where the trips alone say who the drivers are, one who has not driven in either window is no driver. Otherwise the
 * result would depend on how much of the past happened to be read.
 */
export function absentRows({ columns, join }: Plan, { drivers }: Inputs, { cells }: TypedBlock): Set<number> {
  if (!join || drivers || !columns.card?.previous) return new Set();
  const [now, before] = [columns.models, columns.card.previous].map(([{ covariates }]) =>
    valuesOf(cells[covariates[0]]),
  );
  return new Set([...now.keys()].filter((row) => now[row] === 0 && before[row] === 0));
}
