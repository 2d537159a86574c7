import { BehaviourScorer, type Measured, placesAmong } from './behaviour-scorer.ts';
import { type Change, changeOf, type Habit, habitOf, type Measurement } from './credibility.ts';
import { OverallRanker, type Ranks } from './overall.ts';
import type { Scorecard } from './scorecard.ts';
import type { CardRows } from './screening.ts';

const MEDIAN = 50;
export const MOST_REASONS = 2;

export type RankedPeriod = Measured & Ranks;

/** What a scorecard says of one driver as a whole. Without credibility there is no habit, and no change. */
export interface Verdict extends Partial<Habit> {
  readonly score: number;
  /** The behaviours that raise the score most, of those scored over 50. */
  readonly reasons: readonly string[];
  readonly previousScore?: number;
  readonly change?: Change;
}

export interface ScoredCard extends RankedPeriod {
  /** One for each accepted row. */
  readonly verdicts: readonly Verdict[];
  /** Those that any behaviour raised. */
  readonly flags: Int32Array;
}

const measurementAt = ({ z, distances }: RankedPeriod, k: number): Measurement => ({ z: z[k], distance: distances[k] });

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
    for (let k = 0; k < score.length; k++) {
      if (own.length === 1) score[k] = own[0][k];
      else if (score[k] > MEDIAN && own.every((scores) => scores[k] <= MEDIAN)) score[k] = MEDIAN;
    }
    return { ...measured, ...ranks };
  }

  /** `before` has the same drivers, over the window before. */
  score(drivers: CardRows, before?: CardRows): ScoredCard {
    const curve = this.card.credibility;
    const current = this.rank(drivers, true);
    const previous = before && this.rank(before);
    const places = previous && placesAmong(previous, drivers.rows);
    const verdicts = Array.from(current.accepted, (row, k): Verdict => {
      const place = places?.[row] ?? -1;
      const [now, then] = [
        measurementAt(current, k),
        previous && place >= 0 ? measurementAt(previous, place) : undefined,
      ];
      return {
        score: current.standings.score[k],
        ...(curve && habitOf(curve, now)),
        previousScore: then && previous?.standings.score[place],
        change: curve && previous && changeOf(curve, now, then),
        reasons: this.reasonsAt(current, k),
      };
    });
    const flags = current.accepted.map((_, k) =>
      current.behaviours.reduce((bits, { batch }) => bits | batch.flags[k], 0),
    );
    return { ...current, verdicts, flags };
  }

  private reasonsAt({ behaviours }: Measured, k: number): string[] {
    return this.card.behaviours
      .map(({ column, weight }, b) => ({ column, push: weight * behaviours[b].z[k] }))
      .filter((_, b) => behaviours[b].batch.standings.score[k] > MEDIAN)
      .sort((a, b) => b.push - a.push)
      .slice(0, MOST_REASONS)
      .map(({ column }) => column);
  }
}
