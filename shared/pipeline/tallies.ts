import { addLists, mergeScoreTallies, type ScoreTally } from '../model/evidence/calibration.ts';
import { type ClaimTally, mergeClaimTallies } from '../model/evidence/claims.ts';
import { type GroupTally, mergeGroupTallies } from '../model/evidence/groups.ts';
import type { RejectionCount } from '../model/metrics.ts';
import type { DriftTally } from '../model/monitoring/drift.ts';
import { countRejections } from './rejections.ts';

/** All that the metrics need to know of some scored rows. */
export interface Tally {
  readonly scores: ScoreTally;
  readonly rejections: readonly RejectionCount[];
  /** Rows with each set of flags. */
  readonly flags: readonly number[];
  readonly groups: readonly GroupTally[];
  readonly claims?: ClaimTally;
  readonly drift?: DriftTally;
}

/** A shard's. */
export interface Tallies extends Tally {
  readonly idOffsets?: readonly number[];
}

export function mergeTallies(a: Tally, b: Tally): Tally {
  return {
    scores: mergeScoreTallies(a.scores, b.scores),
    rejections: countRejections([...a.rejections, ...b.rejections]),
    flags: addLists(a.flags, b.flags),
    groups: a.groups.map((tally, k) => mergeGroupTallies(tally, b.groups[k])),
    claims: a.claims && b.claims && mergeClaimTallies(a.claims, b.claims),
    drift: a.drift?.map((counts, k) => addLists(counts, b.drift?.[k] ?? [])),
  };
}
