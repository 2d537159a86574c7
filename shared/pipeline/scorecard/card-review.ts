import type { Options } from '../../config/options.ts';
import { type Comparison, Migration, scoresOrZero } from '../../evidence/monitoring/comparison.ts';
import { type Gate, gateOf } from '../../evidence/quality/finding.ts';
import { refitFindings } from '../../evidence/quality/refit-checks.ts';
import { byBehaviour, fittedFindings } from '../../evidence/scorecard/card-checks.ts';
import type { TripCounts } from '../../evidence/scorecard/card-evidence.ts';
import { type ByRole, takeObservations } from '../../model/encoding/observations.ts';
import { CardScorer } from '../../scorecard/card-scorer.ts';
import { overallModel, type Scorecard, type StoredModel } from '../../scorecard/scorecard.ts';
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
  private readonly migrations: readonly Migration[];

  constructor(before: Scorecard, after: Scorecard, { models, card }: ColumnPlan) {
    this.before = before;
    this.after = after;
    this.sides = [
      { scorer: new CardScorer(before), places: card?.incumbent ?? [] },
      { scorer: new CardScorer(after), places: models },
    ];
    this.matches = after.behaviours.map(({ column }) =>
      before.behaviours.findIndex((other) => looseKey(other.column) === looseKey(column)),
    );
    this.migrations = this.matches.map(() => new Migration());
  }

  add(typed: Pick<TypedBlock, 'block' | 'cells'>): void {
    const [before, after] = this.sides.map(({ scorer, places }) => {
      const { accepted, standings, behaviours } = scorer.rank(cardRowsAt(typed, places));
      const scores = new Int32Array(typed.block.rows);
      for (const [k, row] of accepted.entries()) scores[row] = standings.score[k];
      return { scores, accepted, behaviours, places };
    });
    const first = scoresOrZero(this.before.behaviours[0].model, before.behaviours[0].rows);
    this.overall.add({ ...first, scores: before.scores }, { ...first, scores: after.scores });
    for (const [k, match] of this.matches.entries()) {
      if (match < 0) continue;
      const theirs = takeObservations(observationsAt(typed.cells, before.places[match]), after.accepted);
      this.migrations[k].add(
        scoresOrZero(this.before.behaviours[match].model, theirs),
        scoresOrZero(this.after.behaviours[k].model, after.behaviours[k].rows),
      );
    }
  }

  compare(leastDrift: number): { overall: Comparison; behaviours: (Comparison | undefined)[] } {
    const behaviours = this.matches.map((match, k) =>
      match < 0
        ? undefined
        : this.migrations[k].compare(this.before.behaviours[match].model, this.after.behaviours[k].model, leastDrift),
    );
    return {
      overall: this.overall.compare(this.before.behaviours[0].model, this.after.behaviours[0].model, leastDrift),
      behaviours,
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
  const ofOverall = incumbent
    ? refitFindings(overallModel(card), gate, { model: overallModel(incumbent), comparison: compared?.overall })
    : [];
  const findings = [...fittedFindings(card, gate, trips), ...ofOverall.filter(({ topic }) => topic === 'Stability')];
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
