import { LEVELS, QUARTILES } from '../../../config/levels.ts';
import { keptTerms } from '../../../model/coefficient-table.ts';
import type { Model } from '../../../model/model.ts';
import type { LevelInference } from '../../../model/stored-evidence.ts';
import { type Point, xyChart } from '../charts.ts';
import { type Content, type Html, html } from '../html.ts';
import { formatCount, formatFixed, formatNumber, formatPValue } from '../numbers.ts';
import { figure, figures, note, paragraph, section, subheading, table } from '../parts.ts';
import { LEVEL_AXIS } from './axes.ts';

const MOST_PATHS = 12;
const MOST_LINES = 40;
const SIGNIFICANT = 0.05;

type Term = ReturnType<typeof keptTerms>[number];

export function coefficientsSection(model: Model): Content {
  const { encoding, inference = [], options } = model;
  const terms = keptTerms(model);
  const drawn = strongest(terms, inference, MOST_PATHS);
  const quartiles = inference.filter(({ percentile }) => QUARTILES.includes(percentile));
  return section(
    'Coefficients',
    paragraph(
      `Each term’s effect on ${model.method.scale} at every level. A flat path shifts all of a driver’s `,
      'peers alike; a sloping one also widens or narrows their spread. Dots are the anchors, which are fitted exactly.',
      encoding.stage?.kind === 'count' &&
        ' They only correct the negative binomial, so a slope near 0 means that it fits.',
      inference.length > 0 && ' Bands are 90% intervals at each anchor, joined up between them.',
      inference.some(({ massPoint }) => massPoint) && ' There is no interval at a level on a mass point.',
    ),
    figures(
      drawn.map((term) => pathFigure(model, term)),
      'small',
    ),
    leftOut(drawn, terms),
    encoding.variables.some(({ spline }) => spline) &&
      note('A spline’s coefficient is its height at one knot over that at the first, so read them together.'),
    quartiles.length > 0 && significance(terms, quartiles),
    options.weights && note(`Standard errors take ${options.weights} as a count of identical rows.`),
  );
}

/** In the formula's order. */
function strongest(terms: readonly Term[], levels: readonly LevelInference[], most: number): Term[] {
  const strengths = terms.map(({ column }) =>
    levels.reduce(
      (total, { terms }) => total + Math.abs(terms[column].estimate / (terms[column].standardError ?? Infinity)),
      0,
    ),
  );
  const order = [...terms.keys()].sort((a, b) => strengths[b] - strengths[a]);
  const kept = new Set(order.slice(0, most));
  return terms.filter((_, k) => kept.has(k));
}

const leftOut = (shown: readonly Term[], all: readonly Term[]): Content =>
  shown.length < all.length &&
  note(`These are the ${shown.length} most significant of ${formatCount(all.length)}. coefficients.csv has them all.`);

function pathFigure({ coefficients, anchors, inference = [] }: Model, { name, column }: Term): Html {
  const path = LEVELS.map((x, k): Point => ({ x, y: coefficients[k][column] }));
  const reaches = anchors.map((anchor) => {
    const term = inference.find(({ percentile }) => percentile === anchor)?.terms[column];
    return term?.upper === undefined ? Number.NaN : term.upper - term.estimate;
  });
  const banded = path.map(({ x, y }, k) => {
    const next = anchors.findIndex((anchor) => anchor > k);
    const share = (anchors[next] - k - 1) / (anchors[next] - anchors[next - 1]);
    const reach = share > 0 ? reaches[next] + share * (reaches[next - 1] - reaches[next]) : reaches[next];
    return { x, y, low: y - reach, high: y + reach };
  });
  const series = [
    { points: banded, colour: 'blue' },
    { points: anchors.map((anchor) => path[anchor - 1]), colour: 'blue', shape: 'dots' },
  ] as const;
  return figure(name, xyChart({ x: LEVEL_AXIS, y: column === 0 ? {} : { reference: 0 }, series, small: true }));
}

function significance(terms: readonly Term[], quartiles: readonly LevelInference[]): Content {
  const heading = subheading('Significance at the quartiles');
  if (quartiles.every(({ massPoint }) => massPoint))
    return [
      heading,
      paragraph('All three quartiles sit on a mass point, where there are no standard errors to test with.'),
    ];
  const listed = strongest(terms, quartiles, MOST_LINES);
  const isSignificant = ({ column }: Term): boolean =>
    quartiles.some((level) => (level.terms[column].pValue ?? 1) < SIGNIFICANT);
  const slopes = terms.filter(({ column }) => column > 0);
  return [
    heading,
    paragraph(
      slopes.length > 0 &&
        `Terms significant at 5% at one quartile or more: ${slopes.filter(isSignificant).length} of ${slopes.length}, besides the intercept. `,
      'Pseudo-R¹, the share of pinball loss that the covariates remove, is ',
      quartiles.map(({ percentile, pseudoR1 }) => `${formatFixed(pseudoR1, 3)} at ${percentile / 100}`).join(', '),
      '.',
    ),
    table(listed, [
      { heading: 'Term', cell: ({ name }) => name, text: true },
      ...quartiles.map((level) => ({
        heading: `Level ${level.percentile / 100}`,
        cell: ({ column }: Term) => estimateCell(level, column),
      })),
    ]),
    note(
      'Each cell is an exact fit, with Powell’s kernel standard error and its p-value. Bold is significant at 5%, ',
      'with no allowance for testing many terms.',
    ),
    leftOut(listed, terms),
  ];
}

function estimateCell({ terms, massPoint }: LevelInference, column: number): Content {
  if (massPoint) return html`<small>mass point</small>`;
  const { estimate, standardError, pValue = Number.NaN } = terms[column];
  const value = pValue < SIGNIFICANT ? html`<b>${formatNumber(estimate)}</b>` : formatNumber(estimate);
  return html`${value} <small>se ${formatNumber(standardError, 2)}</small> <small>p ${formatPValue(pValue)}</small>`;
}
