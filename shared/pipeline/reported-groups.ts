import { groupedBySize } from '../evidence/ranges.ts';
import type { Cells } from '../model/encoding/cells.ts';
import type { Encoding } from '../model/encoding/encoding.ts';
import type { ByRole } from '../model/encoding/observations.ts';
import type { ColumnPlan } from './column-plan.ts';
import type { InputSchema } from './workspace/records.ts';
import type { DriverRows } from './workspace/training.ts';

/** Gives the columns that a model's scores are reported by, from some of its rows. */
export function groupReader(
  { requests, groups: asked }: ColumnPlan,
  places: ByRole<number>,
  { groups }: InputSchema,
  { variables }: Encoding,
): (rows: DriverRows) => { column: string; cells: Cells }[] {
  const readers = groups.map((place) => {
    const variable = variables[places.covariates.indexOf(place)];
    const isBySize = variable?.kind === 'category' && variable.coded && !asked.includes(place);
    return { place, regroup: isBySize ? groupedBySize(variable) : (cells: Cells) => cells };
  });
  return ({ extraColumns }) =>
    readers.map(({ place, regroup }) => ({ column: requests[place].name, cells: regroup(extraColumns[place]) }));
}
