import type { Options } from '../../config/options.ts';
import { type Comparison, Migration, ModelComparer, scoresOrZero } from '../../evidence/monitoring/comparison.ts';
import { type Gate, gateOf } from '../../evidence/quality/finding.ts';
import { forReview, refitFindings, stability } from '../../evidence/quality/refit-checks.ts';
import { byBehaviour, fittedFindings } from '../../evidence/scorecard/card-checks.ts';
import type { TripCounts } from '../../evidence/scorecard/card-evidence.ts';
import { type ByRole, takeObservations } from '../../model/encoding/observations.ts';
import { CardScorer } from '../../scorecard/card-scorer.ts';
import type { Scorecard, StoredModel } from '../../scorecard/scorecard.ts';
import { looseKey } from '../../table/names.ts';
import type { ColumnPlan } from '../column-plan.ts';
import type { TypedBlock } from '../workspace/blocks.ts';
import type { CardJudgement } from '../workspace/records.ts';
import { observationsAt } from '../workspace/training.ts';
import { cardRowsAt } from './card-blocks.ts';

/** Scores the same drivers with two scorecards, a block at a time. */
export class CardComparer {
  readonly before: Scorecard;
  private readonly after: Scorecard;
  private readonly sides: readonly { readonly scorer: CardScorer; readonly places: readonly ByRole<number>[] }[];
  private readonly overall = new Migration();
  /** For each behaviour of the second: its place in the first, or -1. */
  readonly matches: readonly number[];
  private readonly comparers: readonly (ModelComparer | undefined)[];

  constructor(before: Scorecard, after: Scorecard, { models, card }: ColumnPlan, rows: number) {
    this.before = before;
    this.after = after;
    this.sides = [
      { scorer: new CardScorer(before), places: card?.incumbent ?? [] },
      { scorer: new CardScorer(after), places: models },
    ];
    this.matches = after.behaviours.map(({ column }) =>
      before.behaviours.findIndex((other) => looseKey(other.column) === looseKey(column)),
    );
    this.comparers = this.matches.map((match, k) =>
      match < 0 ? undefined : new ModelComparer(before.behaviours[match].model, after.behaviours[k].model, rows),
    );
  }

  add(typed: Pick<TypedBlock, 'block' | 'cells'>): void {
    const [before, after] = this.sides.map(({ scorer, places }) => {
      const { accepted, standings, behaviours } = scorer.rank(cardRowsAt(typed, places));
      return { scores: scoresOrZero(typed.block.rows, accepted, standings), accepted, behaviours, places };
    });
    this.overall.add(before.scores, after.scores);
    for (const [k, match] of this.matches.entries()) {
      if (match < 0) continue;
      const theirs = takeObservations(observationsAt(typed.cells, before.places[match]), after.accepted);
      this.comparers[k]?.add(theirs, after.behaviours[k].rows);
    }
  }

  compare(driftLimit: number): { overall: Comparison; behaviours: (Comparison | undefined)[] } {
    return {
      overall: this.overall.compare(this.before.behaviours[0].model, this.after.behaviours[0].model),
      behaviours: this.comparers.map((comparer) => comparer?.compare(driftLimit)),
    };
  }
}

export interface Circumstances {
  readonly trips?: TripCounts;
  readonly incumbent?: StoredModel;
  /** Absent where the incumbent is no scorecard, or cannot read these rows. */
  readonly comparer?: CardComparer;
}

/** All that is known of a new scorecard: from its own training, and beside the one that it would replace. */
export function reviewOf(
  card: Scorecard,
  { gate, hold }: Options,
  { trips, incumbent, comparer }: Circumstances,
): CardJudgement {
  const compared = comparer?.compare(hold.drift);
  const behaviours = card.behaviours.map(({ model }, k) => {
    const [earlier, comparison] = [comparer?.before.behaviours[comparer.matches[k]]?.model, compared?.behaviours[k]];
    return { findings: refitFindings(model, gate, earlier && { model: earlier, comparison }), comparison };
  });
  const findings = [
    ...fittedFindings(card, gate, trips),
    ...(incumbent ? stability(gate, compared?.overall).map(forReview) : []),
  ];
  return { findings, comparison: compared?.overall, behaviours };
}

/** Whether a scorecard may become current by itself. */
export function cardGate(card: Scorecard, { findings, behaviours = [] }: CardJudgement): Gate {
  const columns = card.behaviours.map(({ column }) => column);
  const reasons = [
    ...gateOf(findings).reasons,
    ...byBehaviour(
      columns,
      behaviours.map((own) => gateOf(own.findings).reasons),
    ),
  ];
  return { passed: reasons.length === 0, reasons };
}
