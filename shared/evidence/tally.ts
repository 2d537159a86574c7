import { addLists, mergeScoreTallies, type ScoreTally } from './calibration.ts';
import { type ClaimTally, mergeClaimTallies } from './claims.ts';
import { type GroupTally, mergeGroupTallies } from './groups.ts';
import { type DriftTally, mergeDriftTallies } from './monitoring/drift.ts';
import type { RejectedTally } from './rejected-drivers.ts';
import { countRejections, type RejectionCount } from './rejection-counts.ts';
import { type CardTally, mergeCardTallies } from './scorecard/card-tally.ts';

/** All that the metrics need to know of some scored rows. The tallies of parts merge into that of the whole. */
export interface Tally {
  readonly scores: ScoreTally;
  readonly rejections?: readonly RejectionCount[];
  readonly rejected?: RejectedTally;
  /** Rows with each set of flags. */
  readonly flags?: readonly number[];
  readonly groups?: readonly GroupTally[];
  readonly claims?: ClaimTally;
  readonly drift?: DriftTally;
  // Of a scorecard, whose other sums are of its overall score. Absent drivers have no row.
  readonly card?: CardTally;
  readonly behaviours?: readonly Tally[];
  readonly tooLittle?: number;
  readonly absent?: number;
}

export function mergeTallies(a: Tally, b: Tally): Tally {
  return {
    scores: mergeScoreTallies(a.scores, b.scores),
    card: a.card && b.card && mergeCardTallies(a.card, b.card),
    behaviours: a.behaviours?.map((own, k) => (b.behaviours ? mergeTallies(own, b.behaviours[k]) : own)),
    tooLittle: (a.tooLittle ?? 0) + (b.tooLittle ?? 0),
    absent: (a.absent ?? 0) + (b.absent ?? 0),
    rejections: countRejections([...(a.rejections ?? []), ...(b.rejections ?? [])]),
    rejected: a.rejected?.map((counts, k) => addLists(counts, b.rejected?.[k] ?? [])),
    flags: a.flags && addLists(a.flags, b.flags ?? []),
    groups: a.groups?.map((tally, k) => (b.groups ? mergeGroupTallies(tally, b.groups[k]) : tally)),
    claims: a.claims && b.claims && mergeClaimTallies(a.claims, b.claims),
    drift: a.drift && b.drift && mergeDriftTallies(a.drift, b.drift),
  };
}
