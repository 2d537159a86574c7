import { PERCENTILES } from '../../../config/levels.ts';
import type { Model } from '../../../model/model.ts';
import { FLAGS } from '../../../model/scoring/batch-scorer.ts';
import { FLAG_MEANINGS } from '../../../model/scoring/explanation.ts';
import { sum } from '../../../numeric/vectors.ts';
import type { Metrics } from '../../metrics.ts';
import { histogram } from '../charts.ts';
import type { Content } from '../html.ts';
import { formatCount, formatPercent } from '../numbers.ts';
import { code, figure, figures, section, table } from '../parts.ts';
import { percentTick, SCORE_AXIS } from './axes.ts';

const BANDS = [
  [1, 10],
  [11, 25],
  [26, 50],
  [51, 75],
  [76, 90],
  [91, 99],
] as const;

/** The share of a continuous response that is nearest to each level: the end levels take the tails too. */
const EXPECTED = PERCENTILES.map((score) => (score === 1 || score === 99 ? 0.015 : 0.01));

export function scoresSection(_: Model, { scoreCounts, flags, rows }: Metrics): Content {
  if (sum(scoreCounts) === 0) return false;
  const chart = histogram({
    x: SCORE_AXIS,
    y: { label: 'Share of drivers', format: percentTick, reference: 0.01 },
    first: 1,
    values: scoreCounts.map((count) => count / rows.scored),
  });
  const within = (values: readonly number[], [from, to]: readonly number[]): number => sum(values.slice(from - 1, to));
  const bands = table(BANDS, [
    { heading: 'Scores', cell: ([from, to]) => `${from} to ${to}`, text: true },
    { heading: 'Drivers', cell: (band) => formatCount(within(scoreCounts, band)) },
    { heading: 'Share', cell: (band) => formatPercent(within(scoreCounts, band) / rows.scored) },
    { heading: 'Without ties', cell: (band) => formatPercent(within(EXPECTED, band)) },
  ]);
  const raised = FLAGS.filter((flag) => flags[flag] > 0);
  return section(
    'Score distribution',
    figures([
      figure(
        'Drivers at each score',
        chart,
        'Percentiles should be flat: 1% at each score, and 1.5% at 1 and at 99, which take the tails. ' +
          'Drivers who tie, as at zero, share the middle score of their tie, which makes a spike.',
      ),
      figure('Drivers by band', bands),
    ]),
    raised.length > 0 &&
      table(raised, [
        { heading: 'Flag', cell: code, text: true },
        { heading: 'Meaning', cell: (flag) => FLAG_MEANINGS[flag], text: true },
        { heading: 'Drivers', cell: (flag) => formatCount(flags[flag]) },
      ]),
  );
}
