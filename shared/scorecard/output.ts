import type { Behaviour } from '../config/scorecard-options.ts';
import { valuesOf } from '../model/encoding/cells.ts';
import { FLAG_SETS } from '../model/scoring/batch-scorer.ts';
import { takeCodes, takeValues } from '../numeric/row-lists.ts';
import { definedIn } from '../table/gaps.ts';
import type { OutputColumn, OutputValues } from '../table/types.ts';
import { placesAmong } from './behaviour-scorer.ts';
import { MOST_REASONS, type ScoredCard } from './card-scorer.ts';
import { CHANGES } from './credibility.ts';
import type { Scorecard } from './scorecard.ts';
import { type CardRows, distancesIn } from './screening.ts';

const STATUSES = ['scored', 'too_little_driving'];
const HABIT_COLUMNS = { habit: 'habit', habit_low: 'habitLow', habit_high: 'habitHigh' } as const;
const REASON_COLUMNS = Array.from({ length: MOST_REASONS }, (_, k) => `reason_${k + 1}`);

/** Every column that the scores can have, but for the id. */
export const outputNames = (behaviours: readonly Behaviour[]): string[] => [
  ...['status', 'score', 'credibility', 'previous_score', 'change', 'distance', 'flags'],
  ...Object.keys(HABIT_COLUMNS),
  ...REASON_COLUMNS,
  ...behaviours.flatMap(({ column }) => ['observed', 'score', 'peer_median'].map((what) => `${column}_${what}`)),
];

/** The scores of some of a block's rows, ascending. Those that were not scored have blanks. */
export function cardColumns(card: Scorecard, drivers: CardRows, scored: ScoredCard, rows: Int32Array): OutputColumn[] {
  const places = takeCodes(placesAmong(scored, drivers.rows), rows);
  const whole = (values: Int32Array): OutputValues => withGaps(takeCodes(values, places));
  const labelled = (labels: readonly string[], codes: Int32Array, missing = -1): OutputValues => ({
    labels,
    codes: takeCodes(codes, places, missing),
  });
  const names = card.behaviours.map(({ column }) => column);
  const { habits } = scored;
  return [
    { name: 'status', values: labelled(STATUSES, new Int32Array(scored.accepted.length), 1) },
    { name: 'score', values: whole(scored.standings.score) },
    ...(habits
      ? [
          ...Object.entries(HABIT_COLUMNS).map(([name, key]) => ({ name, values: whole(habits[key]) })),
          { name: 'credibility', values: takeValues(habits.credibility, places) },
          { name: 'previous_score', values: whole(scored.previousScores) },
          { name: 'change', values: labelled(CHANGES, scored.changes) },
        ]
      : []),
    ...REASON_COLUMNS.map((name, k) => ({ name, values: labelled(names, scored.reasons[k]) })),
    { name: 'distance', values: takeValues(distancesIn(drivers), rows) },
    ...scored.behaviours.flatMap(({ batch: { standings } }, b) => [
      { name: `${names[b]}_observed`, values: takeValues(valuesOf(drivers.cells[b].response), rows) },
      { name: `${names[b]}_score`, values: whole(standings.score) },
      { name: `${names[b]}_peer_median`, values: takeValues(standings.quantiles[0], places) },
    ]),
    { name: 'flags', values: labelled(FLAG_SETS, scored.flags, 0) },
  ];
}

/** -1 is a blank. */
const withGaps = (integers: Int32Array): OutputValues => ({ integers, defined: definedIn(integers) });
