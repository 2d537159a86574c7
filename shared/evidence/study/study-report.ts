import { LEVELS } from '../../config/levels.ts';
import { TARGET_RMSE } from '../../model/anchors/audit.ts';
import { methodLines } from '../../model/method.ts';
import { counted } from '../../wording.ts';
import { type Point, type Series, xyChart } from '../report/charts.ts';
import { type Content, type Html, html } from '../report/html.ts';
import { formatCount, formatFixed, formatNumber } from '../report/numbers.ts';
import { page } from '../report/page.ts';
import { code, facts, figure, figures, list, note, paragraph, section, table, verdict } from '../report/parts.ts';
import { LEVEL_AXIS, SCORE_AXIS } from '../report/scoring/axes.ts';
import type { Colour } from '../report/style.ts';
import {
  COUNTS,
  type Method,
  type MethodTrials,
  PAPER_METHOD,
  PATH_COUNT,
  type Placement,
  type Study,
  trialOf,
} from './experiment.ts';
import { rejectionsSection } from './rejections-section.ts';

const MOST_PATHS = 9;
const METHOD_COLOURS: Readonly<Record<Placement, Record<Method['interpolation'], Colour>>> = {
  even: { linear: 'orange', shaped: 'red' },
  ecdf: { linear: 'green', shaped: 'purple' },
  placed: { linear: 'sky', shaped: 'blue' },
};

const methodName = ({ placement, interpolation }: Method): string => `${placement}, ${interpolation}`;

const overLevels = (values: readonly number[]): Point[] => LEVELS.map((x, k) => ({ x, y: values[k] }));
const atAnchors = (values: readonly number[], anchors: readonly number[]): Point[] =>
  anchors.map((anchor) => ({ x: anchor / 100, y: values[anchor - 1] }));
/** A log axis has no place for an error of 0. */
const positive = (value: number): number => (value > 0 ? value : Number.NaN);
const milliseconds = (seconds = Number.NaN): number => 1000 * seconds;

/** The fewest anchors with which a method meets the default's target, if any that were tried do. */
const fewestAnchors = ({ trials }: MethodTrials): number | undefined =>
  trials.find(({ rmse }) => rmse <= TARGET_RMSE)?.anchors.length;

/** The content of a study's report.html. */
export function studyReport(study: Study): string {
  return page({
    title: 'How few quantile regressions are enough?',
    subtitle: html`Scores from a few fitted levels, the anchors, against those from all 99.<br>${code(study.formula)}<br>${methodLines(study.method).join(' ').replaceAll('  - ', '')}`,
    body: [
      summary(study),
      responseSection(study),
      spreadsSection(study),
      methodsSection(study),
      errorsSection(study),
      pathsSection(study, 'even', 'Figure 4. Coefficients from evenly spaced anchors'),
      pathsSection(study, 'ecdf', 'Figure 5. Coefficients from anchors chosen on the response'),
      rejectionsSection(study),
    ],
    footer:
      'Written by tauscore. Tables and figures are numbered as in “Interpolation of Quantile Regression to Estimate ' +
      'Driver’s Risk of Traffic Accident Based on Excess Speed”, and drawn from your data. Their numbers are in ' +
      'study.json and errors.csv.',
  });
}

function summary(study: Study): Content {
  const { auto, exact, rows, terms, scoreRule } = study;
  const paper = trialOf(study, PAPER_METHOD, PATH_COUNT);
  return [
    verdict(
      'good',
      `By default, ${auto.anchors.length} anchors give scores ${formatFixed(auto.rmse, 2)} points RMSE from the exact ones.`,
      [`The paper’s method, with ${PATH_COUNT} evenly spaced anchors, gives ${formatFixed(paper.rmse, 2)}.`],
    ),
    facts([
      ['Rows studied', formatCount(rows.studied)],
      ['Coefficients', formatCount(terms.length)],
      [`Time for ${auto.anchors.length} anchors`, `${formatNumber(milliseconds(auto.seconds), 2)} ms`],
      ['Time for all 99 levels', `${formatNumber(milliseconds(exact.seconds), 2)} ms`],
    ]),
    note(
      rows.studied < rows.usable && `The rows studied are a sample of the ${counted(rows.usable, 'usable row')}. `,
      `Errors are in score points, under the ${scoreRule} rule. Times are for fitting and scoring on one thread. `,
      'Neighbouring levels share most of their work here, so fewer anchors save less time than they did in the paper.',
    ),
  ];
}

function methodSeries(
  { methods }: Study,
  shape: Series['shape'],
  pointsOf: (method: MethodTrials) => Point[],
): Series[] {
  return methods.map((method) => ({
    name: methodName(method),
    colour: METHOD_COLOURS[method.placement][method.interpolation],
    shape,
    points: pointsOf(method),
  }));
}

function methodsSection(study: Study): Html {
  const byCount = methodSeries(study, 'line', ({ trials }) =>
    trials.map(({ anchors, mse }) => ({ x: anchors.length, y: positive(mse) })),
  );
  const byTime = methodSeries(study, 'dots', ({ trials }) =>
    trials.flatMap(({ seconds, mse }) =>
      seconds === undefined ? [] : [{ x: milliseconds(seconds), y: positive(mse) }],
    ),
  );
  const y = { label: 'Mean square error', log: true };
  const time = { label: 'Milliseconds', zero: true, reference: milliseconds(study.exact.seconds) };
  const at = (method: Method) => trialOf(study, method, PATH_COUNT);
  return section(
    'Figure 3. Ways of choosing anchors and interpolating',
    list([
      [code('even'), ' anchors are evenly spaced; ', code('ecdf'), ' ones follow the bends of Figure 1.'],
      [code('placed'), ' anchors are the best for these rows, found from 99 exact fits to them.'],
      [code('linear'), ' interpolation is in the level; ', code('shaped'), ' follows the residuals’ quantiles.'],
    ]),
    figures([
      figure(
        'Error against the number of anchors',
        xyChart({ x: { label: 'Anchors', ticks: [2, 6, 11, 16, 21] }, y, series: byCount }),
        'Lower is better. The scale is logarithmic, so an error of 0 is left out.',
      ),
      figure(
        'Error against time',
        xyChart({ x: time, y, series: byTime }),
        'The dotted line is the time for all 99 levels. Placed anchors need those 99 fits first, which is not ' +
          'counted: they save time only on a book larger than the 50,000 rows that place them.',
      ),
    ]),
    table(study.methods, [
      { heading: 'Method', cell: methodName, text: true },
      { heading: `MSE at ${PATH_COUNT}`, cell: (method) => formatFixed(at(method).mse, 3) },
      { heading: `Largest error at ${PATH_COUNT}`, cell: (method) => at(method).maxError },
      { heading: `Time at ${PATH_COUNT}, ms`, cell: (method) => formatNumber(milliseconds(at(method).seconds), 2) },
      {
        heading: `Anchors for an RMSE of ${TARGET_RMSE}`,
        cell: (method) => fewestAnchors(method) ?? `over ${COUNTS.at(-1)}`,
      },
    ]),
  );
}

function errorsSection(study: Study): Html {
  const best: Method = { placement: 'placed', interpolation: 'shaped' };
  const measure = (heading: string, method: Method, key: 'mse' | 'rmse' | 'mae') => ({
    heading,
    cell: (count: number) => formatFixed(trialOf(study, method, count)[key], 3),
  });
  return section(
    'Table 3. Error with m anchors',
    paragraph(
      'The paper’s method, evenly spaced and linear, beside the default’s, placed and shaped. errors.csv has every method.',
    ),
    table(COUNTS, [
      { heading: 'm', cell: (count) => count },
      measure('MSE', PAPER_METHOD, 'mse'),
      measure('RMSE', PAPER_METHOD, 'rmse'),
      measure('MAE', PAPER_METHOD, 'mae'),
      measure('Default’s MSE', best, 'mse'),
    ]),
  );
}

function responseSection(study: Study): Html {
  const { response, responseQuantiles } = study;
  const { anchors } = trialOf(study, { placement: 'ecdf', interpolation: 'linear' }, PATH_COUNT);
  const series: Series[] = [
    { points: overLevels(responseQuantiles) },
    {
      name: `${PATH_COUNT} ecdf anchors`,
      colour: 'green',
      shape: 'dots',
      points: atAnchors(responseQuantiles, anchors),
    },
  ];
  return section(
    'Figure 1. The response’s quantile function',
    figures([
      figure(`Quantiles of ${response}`, xyChart({ x: LEVEL_AXIS, y: {}, series })),
      paragraph(
        'Where this curve bends, the coefficients often bend too, and a straight line between two anchors fits them ',
        'badly. The paper suggests more anchors there. The dots are those that follow the curve best, and Figure 5 ',
        'shows whether they help on these rows.',
      ),
    ]),
  );
}

function spreadsSection({ spreads }: Study): Html {
  const charts = spreads.map(({ count, scores }) => {
    const points = scores.map(({ score, mean, least, most }) => ({ x: score, y: mean, low: least, high: most }));
    const [x, y] = ['Interpolated score', 'Exact score'].map((label) => ({ ...SCORE_AXIS, label }));
    return figure(`${count} anchors`, xyChart({ x, y, series: [{ points, shape: 'dots' }], small: true }));
  });
  const gaps = spreads.map(({ count, scores }) => {
    const points = scores.map(({ score: x, mean, least, most }) => ({
      x,
      y: mean - x,
      low: least - x,
      high: most - x,
    }));
    const [x, y] = [
      { ...SCORE_AXIS, label: 'Interpolated score' },
      { label: 'Exact less interpolated', reference: 0 },
    ];
    return figure(`${count} anchors, magnified`, xyChart({ x, y, series: [{ points }], small: true }));
  });
  return section(
    'Figure 2. Exact against interpolated scores',
    paragraph(
      'By the paper’s method. A dot is the mean exact score of the drivers at one interpolated score, and a whisker or band their whole range.',
    ),
    figures(charts, 'small'),
    figures(gaps, 'small'),
  );
}

function pathsSection(study: Study, placement: 'even' | 'ecdf', title: string): Html {
  const { terms, paths } = study;
  const { anchors, mse } = trialOf(study, { placement, interpolation: 'linear' }, PATH_COUNT);
  const colour = METHOD_COLOURS[placement].linear;
  const charts = terms.slice(0, MOST_PATHS).map((term, k) => {
    const series: Series[] = [
      { colour: 'grey', points: overLevels(paths.exact[k]) },
      { colour, points: overLevels(paths[placement][k]) },
      { colour, shape: 'dots', points: atAnchors(paths.exact[k], anchors) },
    ];
    return figure(term, xyChart({ x: LEVEL_AXIS, y: {}, series, small: true }));
  });
  return section(
    title,
    paragraph(
      `Grey lines are the 99 exact fits. Straight lines join the anchors, at percentiles ${anchors.join(', ')}. `,
      `The scores’ mean square error is ${formatFixed(mse, 3)}.`,
    ),
    figures(charts, 'small'),
    terms.length > MOST_PATHS && note(`These are the first ${MOST_PATHS} terms. study.json has all ${terms.length}.`),
  );
}
