import { PERCENTILES } from '../../../config/levels.ts';
import { variableName } from '../../../config/variable.ts';
import type { Model } from '../../../model/model.ts';
import type { LevelCalibration, Validation } from '../../../model/stored-evidence.ts';
import { counted } from '../../../wording.ts';
import { signedMissOf } from '../../calibration.ts';
import { isUneven } from '../../groups.ts';
import type { Metrics } from '../../metrics.ts';
import { barChart, type Point, type Series, xyChart } from '../charts.ts';
import type { Content, Html } from '../html.ts';
import { formatFixed, formatPercent } from '../numbers.ts';
import { figure, figures, note, paragraph, section, subheading, table } from '../parts.ts';
import { LEVEL_AXIS } from './axes.ts';
import { groupTable } from './groups.ts';

const MOST_COVARIATES = 8;

export function calibrationSection({ validation, encoding }: Model, { task, calibration }: Metrics): Content {
  const batch = task === 'score' ? calibration : [];
  if (!validation) return batch.length > 0 && section('Calibration', figures([coverageFigure([], batch)]));
  const { rows, folds, levels, crossingRate, covariates, tie } = validation;
  const ranges = covariates.toSorted((a, b) => Number(isUneven(b)) - Number(isUneven(a)));
  const losses = (name: string, key: 'pinballLoss' | 'baselineLoss', shape: Series['shape']): Series => ({
    name,
    shape,
    points: levels.map((level) => ({ x: level.tau, y: level[key] })),
  });
  return section(
    'Calibration',
    paragraph(
      `At level 0.9, 90% of drivers should lie under their predicted quantile. ${counted(rows, 'training row')} were `,
      `each judged by a fit that had not seen them, in ${folds} folds. The model itself is fitted on all rows. `,
      `For ${formatPercent(crossingRate)} of those rows some fitted quantiles cross; they are sorted before scoring.`,
    ),
    figures([
      coverageFigure(levels, batch),
      figure(
        'Held-out pinball loss',
        xyChart({
          x: LEVEL_AXIS,
          y: {
            label: `Loss, in ${encoding.stage ? `sqrt(${encoding.response.column})` : variableName(encoding.response)}`,
            zero: true,
          },
          series: [losses('This model', 'pinballLoss', 'line'), losses('No covariates', 'baselineLoss', 'dashed')],
        }),
        'Lower is better. The gap between the lines is what knowing a driver’s circumstances adds.',
      ),
    ]),
    covariates.length > 0 && [
      subheading('Over the range of each covariate'),
      paragraph(
        'True percentiles average 50 in every range, however many drivers tie. Where held-out drivers score too high ',
        'or too low, the formula’s shape does not fit, and a spline, ns(x, 4), often mends that.',
      ),
      ranges.slice(0, MOST_COVARIATES).map(({ column, groups }) => groupTable(column, groups, true, tie)),
      ranges.length > MOST_COVARIATES && note(`metrics.json has ${ranges.length - MOST_COVARIATES} more.`),
    ],
  );
}

function coverageFigure(heldOut: Validation['levels'], batch: readonly LevelCalibration[]): Html {
  const miss = (level: LevelCalibration): Point => ({ x: level.tau, y: 100 * signedMissOf(level) });
  const chance = heldOut.map(({ tau, samplingError }) => ({
    x: tau,
    y: 0,
    low: -100 * samplingError,
    high: 100 * samplingError,
  }));
  const series: Series[] = [
    { name: 'Sampling error', colour: 'grey', shape: 'band', points: chance },
    { name: 'Held-out rows', colour: 'blue', points: heldOut.map(miss) },
    { name: 'This batch', colour: 'orange', points: batch.map(miss) },
  ];
  return figure(
    'Coverage error at each level',
    xyChart({
      x: LEVEL_AXIS,
      y: { label: 'Percentage points', reference: 0 },
      series: series.filter(({ points }) => points.length > 0),
    }),
    'With ties, a level has no miss when P(y < q) ≤ level ≤ P(y ≤ q). Almost any formula passes over its whole ' +
      'training book, so the checks by group and by range are the harder test.',
  );
}

export function interpolationSection({ anchors, interpolation, options, training }: Model): Content {
  if (anchors.length === PERCENTILES.length) return false;
  const { mse, rmse, mae, maxError, mseByDecile, rows } = interpolation;
  const measures = [
    ['Root mean square error', formatFixed(rmse, 2)],
    ['Mean absolute error', formatFixed(mae, 2)],
    ['Mean square error', formatFixed(mse, 2)],
    ['Largest error', maxError],
  ];
  const chart = barChart({
    x: { label: 'Scores from' },
    y: { label: 'RMSE, in points' },
    labels: mseByDecile.map((_, decile) => String(10 * decile + 1)),
    // A decile that holds no driver carries the overall error.
    series: [{ values: mseByDecile.map((own) => (own === mse ? 0 : Math.sqrt(own))) }],
  });
  return section(
    'Interpolation error',
    paragraph(
      `The anchors are percentiles ${anchors.join(', ')}, with ${options.interpolation} interpolation between them. `,
      `To measure what that costs, all 99 levels were fitted on ${rows < training.rows ? 'a sample of' : 'all'} `,
      `${counted(rows, 'training row')}, and the two scores of each compared.`,
      /^(auto|\d+)$/.test(options.anchors) && ' The anchors were chosen on those same rows.',
    ),
    figures([
      figure('Error by decile of score', chart),
      figure(
        'Over all drivers',
        table(measures, [
          { heading: 'Measure', cell: ([name]) => name, text: true },
          { heading: 'Score points', cell: ([, value]) => value },
        ]),
      ),
    ]),
  );
}
