import { tallyCard } from '../../evidence/scorecard/card-tally.ts';
import { rowsBut } from '../../numeric/row-lists.ts';
import { CardScorer } from '../../scorecard/card-scorer.ts';
import { cardColumns } from '../../scorecard/output.ts';
import type { Scorecard } from '../../scorecard/scorecard.ts';
import { type BlockScorer, type Run, reportedRows, tallier } from '../block-scores.ts';
import type { Inputs } from '../workspace/records.ts';
import { absentRows, cardRowsAt } from './card-blocks.ts';

export function cardBlockScorer(run: Run, inputs: Inputs, card: Scorecard): BlockScorer {
  const { models, card: periods } = run.plan.columns;
  const scorer = new CardScorer(card);
  const talliers = card.behaviours.map(({ model }, k) => tallier(run, model, models[k]));
  return (typed) => {
    const drivers = cardRowsAt(typed, models);
    const scored = scorer.score(drivers, periods?.previous && cardRowsAt(typed, periods.previous));
    const { accepted, rejections } = scored;
    const absent = absentRows(run.plan, inputs, typed);
    const tooLittle = scored.tooLittle.filter((row) => !absent.has(row));
    const written = rowsBut(typed.block.rows, [
      ...rejections.map(({ row }) => row),
      ...scored.tooLittle.filter((row) => absent.has(row)),
    ]);

    const reported = reportedRows(run, typed, models[0], accepted);
    const behaviours = scored.behaviours.map(({ rows, batch }, k) => ({
      ...talliers[k]({ ...reported, ...rows }, batch),
      claims: undefined,
    }));
    const overall = { ...talliers[0](reported, scored), drift: undefined };
    const tally = {
      ...overall,
      behaviours,
      card: tallyCard(card.bands, scored),
      tooLittle: tooLittle.length,
      absent: absent.size,
    };
    return { written, accepted, rejections, columns: cardColumns(card, drivers, scored, written), tally };
  };
}
