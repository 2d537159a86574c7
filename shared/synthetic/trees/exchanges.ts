import type { Random } from '../../numeric/random.ts';
import { rowsWhere } from '../../numeric/row-lists.ts';
import { groupRows } from '../ordering.ts';

/** One column as it was drawn for some new rows. */
export interface Drawn {
  readonly leaves: Int32Array;
  readonly places: Int32Array;
  readonly values: Float64Array;
}

const MOST_PARTNERS = 200;

/**
 * A row that breaks a limit exchanges values with another of its leaf, which keeps the column's distribution. Failing
 * that it copies the nearest value that suits it. `give` writes to a row the value drawn for the row `from`, and says
 * whether it then obeys the limits. In the end every row has been given its own.
 */
export function exchangeUntilValid(
  { leaves, places, values }: Drawn,
  leafCount: number,
  give: (row: number, from: number) => boolean,
  random: Random,
): void {
  const mates = groupRows(leaves, leafCount);
  for (const row of rowsWhere(leaves.length, (each) => !give(each, each))) {
    if (give(row, row)) continue;
    const partners = mates.rows.subarray(mates.starts[leaves[row]], mates.starts[leaves[row] + 1]);
    const start = random.below(partners.length);
    const gapTo = (other: number): number => (other === row ? Infinity : Math.abs(places[other] - places[row]));
    let [copied, exchanged] = [row, row];
    for (let i = 0; i < Math.min(partners.length, MOST_PARTNERS); i++) {
      const partner = partners[(start + i) % partners.length];
      if (gapTo(partner) >= gapTo(exchanged) || !give(row, partner)) continue;
      if (gapTo(partner) < gapTo(copied)) copied = partner;
      if (give(partner, row)) exchanged = partner;
      give(partner, partner);
    }
    const giver = exchanged === row ? copied : exchanged;
    for (const drawn of [places, values]) [drawn[exchanged], drawn[row]] = [drawn[row], drawn[giver]];
    give(row, row);
    give(exchanged, exchanged);
  }
}
