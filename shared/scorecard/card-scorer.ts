import { takeCodes } from '../numeric/row-lists.ts';
import { BehaviourScorer, type Measured, placesAmong, type ScoredBehaviour } from './behaviour-scorer.ts';
import { changesOf, type Habits, habitsOf } from './credibility.ts';
import { OverallRanker, type Ranks } from './overall.ts';
import type { Scorecard } from './scorecard.ts';
import type { CardRows } from './screening.ts';

const MEDIAN = 50;
export const MOST_REASONS = 2;

export type RankedPeriod = Measured & Ranks;

/** Each array has one value for each accepted row, and -1 for none. Without credibility there is no habit, and no change. */
export interface ScoredCard extends RankedPeriod {
  readonly habits?: Habits;
  readonly previousScores: Int32Array;
  /** Places among CHANGES. */
  readonly changes: Int32Array;
  /** The places of the behaviours that raise the score most, of those scored over 50: the first reason, then the second. */
  readonly reasons: readonly Int32Array[];
  /** Those that any behaviour raised. */
  readonly flags: Int32Array;
}

/** Gives drivers all that a scorecard has to say of each. The batch and the scorer of single drivers both use it. */
export class CardScorer {
  readonly card: Scorecard;
  readonly behaviours: BehaviourScorer;
  private readonly overall: OverallRanker;

  constructor(card: Scorecard) {
    this.card = card;
    this.behaviours = new BehaviourScorer(card.behaviours, card.options.minimumDistance);
    this.overall = new OverallRanker(card.overall);
  }

  rank(drivers: CardRows, isReported = false): RankedPeriod {
    const measured = this.behaviours.measure(drivers, isReported);
    const ranks = this.overall.rank(measured);
    const { score } = ranks.standings;
    const own = measured.behaviours.map(({ batch }) => batch.standings.score);
    // One behaviour is its own percentile. With more, a score over 50 must have a behaviour over 50 to show for it.
    if (own.length === 1) score.set(own[0]);
    else holdToMedian(score, own);
    return { ...measured, ...ranks };
  }

  /** `before` has the same drivers, over the window before. */
  score(drivers: CardRows, before?: CardRows): ScoredCard {
    const curve = this.card.credibility;
    const current = this.rank(drivers, true);
    const previous = before && this.rank(before);
    const none = new Int32Array(current.accepted.length).fill(-1);
    const places = previous ? takeCodes(placesAmong(previous, drivers.rows), current.accepted) : none;
    const flags = new Int32Array(none.length);
    for (const { batch } of current.behaviours) addFlags(flags, batch.flags);
    return {
      ...current,
      habits: curve && habitsOf(curve, current),
      previousScores: previous ? takeCodes(previous.standings.score, places) : none,
      changes: curve && previous ? changesOf(curve, current, previous, places) : none,
      reasons: this.reasonsOf(current),
      flags,
    };
  }

  private reasonsOf({ behaviours, accepted }: Measured): Int32Array[] {
    const pushes = behaviours.map((own, b) => pushesOf(own, this.card.behaviours[b].weight));
    return Array.from({ length: MOST_REASONS }, () => takeStrongest(pushes, accepted.length));
  }
}

function holdToMedian(score: Int32Array, own: readonly Int32Array[]): void {
  for (let k = 0; k < score.length; k++) {
    let highest = 0;
    for (let b = 0; b < own.length; b++) highest = Math.max(highest, own[b][k]);
    if (highest <= MEDIAN && score[k] > MEDIAN) score[k] = MEDIAN;
  }
}

function addFlags(flags: Int32Array, more: Int32Array): void {
  for (let k = 0; k < flags.length; k++) flags[k] |= more[k];
}

/** How far a behaviour raises each driver's score, or -Infinity where it is no reason. */
function pushesOf({ z, batch }: ScoredBehaviour, weight: number): Float64Array {
  const { score } = batch.standings;
  const pushes = new Float64Array(z.length);
  for (let k = 0; k < z.length; k++) pushes[k] = score[k] > MEDIAN ? weight * z[k] : -Infinity;
  return pushes;
}

/** Each driver's strongest push, which is then struck out. */
function takeStrongest(pushes: readonly Float64Array[], drivers: number): Int32Array {
  const strongest = new Int32Array(drivers).fill(-1);
  for (let k = 0; k < drivers; k++) {
    for (let b = 0, most = -Infinity; b < pushes.length; b++) {
      if (pushes[b][k] <= most) continue;
      most = pushes[b][k];
      strongest[k] = b;
    }
    if (strongest[k] >= 0) pushes[strongest[k]][k] = -Infinity;
  }
  return strongest;
}
