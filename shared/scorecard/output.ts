import type { Behaviour } from '../config/scorecard-options.ts';
import { takeValues, valuesOf } from '../model/encoding/cells.ts';
import { FLAG_SETS } from '../model/scoring/batch-scorer.ts';
import type { OutputColumn, OutputValues } from '../table/types.ts';
import { placesAmong } from './behaviour-scorer.ts';
import { MOST_REASONS, type ScoredCard, type Verdict } from './card-scorer.ts';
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
  const all = placesAmong(scored, drivers.rows);
  const places = rows.map((row) => all[row]);
  const numbers = (valueAt: (place: number) => number): Float64Array => {
    const values = new Float64Array(rows.length);
    for (let k = 0; k < rows.length; k++) values[k] = places[k] < 0 ? Number.NaN : valueAt(places[k]);
    return values;
  };
  const ofVerdicts = (pick: (verdict: Verdict) => number | undefined): Float64Array =>
    numbers((place) => pick(scored.verdicts[place]) ?? Number.NaN);
  const labelled = (labels: readonly string[], labelAt: (place: number) => string | undefined): OutputValues => ({
    labels,
    codes: places.map((place) => (place < 0 ? -1 : labels.indexOf(labelAt(place) ?? '\0'))),
  });
  const names = card.behaviours.map(({ column }) => column);

  const habits: OutputColumn[] = [
    ...Object.entries(HABIT_COLUMNS).map(([name, key]) => ({
      name,
      values: whole(ofVerdicts((verdict) => verdict[key])),
    })),
    { name: 'credibility', values: ofVerdicts(({ credibility }) => credibility) },
    { name: 'previous_score', values: whole(ofVerdicts(({ previousScore }) => previousScore)) },
    { name: 'change', values: labelled(CHANGES, (place) => scored.verdicts[place].change) },
  ];
  return [
    { name: 'status', values: { labels: STATUSES, codes: places.map((place) => Number(place < 0)) } },
    { name: 'score', values: whole(ofVerdicts(({ score }) => score)) },
    ...(card.credibility ? habits : []),
    ...REASON_COLUMNS.map((name, k) => ({
      name,
      values: labelled(names, (place) => scored.verdicts[place].reasons[k]),
    })),
    { name: 'distance', values: takeValues(distancesIn(drivers), rows) },
    ...scored.behaviours.flatMap(({ batch: { standings } }, b) => [
      { name: `${names[b]}_observed`, values: takeValues(valuesOf(drivers.cells[b].response), rows) },
      { name: `${names[b]}_score`, values: whole(numbers((place) => standings.score[place])) },
      { name: `${names[b]}_peer_median`, values: numbers((place) => standings.quantiles[0][place]) },
    ]),
    {
      name: 'flags',
      values: { labels: FLAG_SETS, codes: places.map((place) => (place < 0 ? 0 : scored.flags[place])) },
    },
  ];
}

/** NaN is a blank. */
function whole(values: Float64Array): OutputValues {
  const defined = new Uint8Array(values.length);
  for (let k = 0; k < values.length; k++) defined[k] = Number(!Number.isNaN(values[k]));
  return { integers: new Int32Array(values), defined };
}
