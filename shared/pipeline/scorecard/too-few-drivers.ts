import { InputError } from '../../errors.ts';
import { countRejections } from '../../evidence/rejection-counts.ts';
import { sum } from '../../numeric/vectors.ts';
import { counted, whole } from '../../wording.ts';
import type { InputSchema, Plan } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { tripCountsOf } from './trip-counts.ts';

/** Percentiles among fewer drivers than this would be guesses. */
const FEWEST_DRIVERS = 20;

/** A scorecard can lose its drivers in several ways, so the message says where they went. */
export async function refuseTooFewDrivers(space: Workspace, plan: Plan, { shards, rows }: InputSchema): Promise<void> {
  const filtered = await space.ofModel(0).getEach('filtered', shards.keys());
  const usable = sum(filtered.map((shard) => shard.rows));
  if (usable >= FEWEST_DRIVERS) return;
  const { distance, minimumDistance } = plan.options;
  const [ofDrivers] = countRejections(filtered.flatMap((shard) => shard.rejections));
  const [ofTrips] = (await tripCountsOf(space, plan))?.rejections ?? [];
  const causes = [
    `A driver needs ${minimumDistance ? `${minimumDistance} or more` : 'some'} "${distance}"${plan.options.trips ? ' in the window' : ''}.`,
    ofDrivers &&
      `Rejected: ${counted(ofDrivers.rows, 'driver')}, for ${ofDrivers.column || 'the row'}: ${ofDrivers.reason}.`,
    ofTrips && `Rejected: ${counted(ofTrips.rows, 'trip')}, for ${ofTrips.column || 'the row'}: ${ofTrips.reason}.`,
  ];
  throw new InputError(
    `${whole(usable)} of ${counted(rows, 'driver')} can be scored, and a scorecard needs ${FEWEST_DRIVERS}. ${causes.filter(Boolean).join(' ')}`,
  );
}
