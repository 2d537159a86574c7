import { intervalChart, type Series, xyChart } from '../evidence/report/charts.ts';
import type { Content, Html } from '../evidence/report/html.ts';
import { formatCount, formatNumber, formatPercent } from '../evidence/report/numbers.ts';
import { page } from '../evidence/report/page.ts';
import {
  badge,
  facts,
  figure,
  figures,
  list,
  note,
  paragraph,
  section,
  subheading,
  table,
  verdict,
} from '../evidence/report/parts.ts';
import { counted } from '../wording.ts';
import type { ClaimsComparison, Regression } from './comparison/claim-regressions.ts';
import type { Distribution, Pair } from './comparison/distributions.ts';
import type { OneWay } from './comparison/one-ways.ts';
import type { QuantileComparison } from './comparison/quantile-regressions.ts';
import type { Synthesis } from './comparison/synthesis.ts';
import { chanceRange, privacyHeadline } from './membership/wording.ts';

const SIDES = [
  { side: 'real', name: 'Real', colour: 'blue', shape: 'line' },
  { side: 'synthetic', name: 'Synthetic', colour: 'orange', shape: 'dashed' },
] as const;

const FEATURES_SHOWN = 6;
const wholePercent = (share: number): string => formatPercent(share, 0);
const percentile = (level: number): number => Math.round(100 * level);

function privacySection({ privacy, method }: Synthesis): Content {
  const { shareable, attacks, tolerance, heldOut, trials, smoothing } = privacy;
  return [
    verdict(shareable ? 'good' : 'bad', privacyHeadline(shareable), []),
    table(attacks, [
      { heading: 'Attack', text: true, cell: ({ name }) => name },
      { heading: 'Found', cell: ({ value }) => formatPercent(value) },
      { heading: 'Chance', cell: () => chanceRange(tolerance) },
      { heading: 'Result', cell: ({ met }) => (met ? badge('good', 'Chance') : badge('bad', 'Leaks')) },
    ]),
    note(
      `The method (${method.name}) was run on part of the source, with ${counted(heldOut, 'real row')} held out, in ` +
        `${counted(trials, 'trial')}. Each attack tried to tell the rows used from those held out. ` +
        (smoothing > 0 ? `The trees had to be smoothed further ${counted(smoothing, 'time')} to pass. ` : '') +
        'The portfolio was then made in the same way from the whole source. This is no formal privacy guarantee.',
    ),
  ];
}

function checksSection({ checks, warnings, rows }: Synthesis): Content {
  const missed = checks.filter(({ met }) => !met).length;
  const headline =
    missed > 0
      ? `Differs from the real portfolio in ${missed} of ${checks.length} checks`
      : 'Close to the real portfolio in every check';
  return [
    verdict(missed > 0 || warnings.length > 0 ? 'caution' : 'good', headline, warnings),
    facts([
      ['Real rows', formatCount(rows.source)],
      ['Synthetic rows', formatCount(rows.synthetic)],
    ]),
    table(checks, [
      { heading: 'Check', text: true, cell: ({ name }) => name },
      { heading: 'Largest difference', cell: ({ difference }) => formatPercent(difference) },
      { heading: 'Aim', cell: ({ limit }) => wholePercent(limit) },
      { heading: 'Result', cell: ({ met }) => (met ? badge('good', 'Close') : badge('caution', 'Differs')) },
    ]),
    note('The aims suit tens of thousands of rows. Smaller portfolios differ by more through chance alone.'),
  ];
}

function againstReal(what: string, pairs: readonly Pair[]): Html {
  const points = pairs.map(({ real, synthetic }) => ({ x: real, y: synthetic }));
  const [x, y] = SIDES.map(({ name }) => ({ label: `${name} ${what}` }));
  return xyChart({ x, y, diagonal: true, series: [{ points, shape: 'dots' }] });
}

function oneWayFigure({ column, groups }: OneWay, label: string): Html {
  const places = groups.map(({ value }, i) => (typeof value === 'number' ? value : i));
  const letters = Math.floor(26 / groups.length);
  const named = { ticks: places, format: (i: number) => [...String(groups[i].value)].slice(0, letters).join('') };
  const series = SIDES.flatMap(({ side, ...style }): Series[] => {
    const points = (key: 'observed' | 'predicted') => groups.map((group, i) => ({ x: places[i], y: group[side][key] }));
    return [
      { ...style, points: points('predicted') },
      { colour: style.colour, shape: 'dots', points: points('observed') },
    ];
  });
  const x = typeof groups[0].value === 'number' ? {} : named;
  return figure(column, xyChart({ x, y: { label, zero: true }, series, small: true }));
}

function regressionFigures(title: string, label: string, regression?: Regression): Content {
  if (!regression) return [subheading(title), paragraph('There are too few claims to fit this regression.')];
  const swing = ({ groups }: OneWay): number => {
    const predictions = groups.map(({ real }) => real.predicted);
    return Math.max(...predictions) - Math.min(...predictions);
  };
  const shown = regression.byFeature.toSorted((a, b) => swing(b) - swing(a)).slice(0, FEATURES_SHOWN);
  return [
    subheading(title),
    note('Dots are observed and lines predicted, for the features that matter most. synthesis.json has them all.'),
    figures(
      shown.map((oneWay) => oneWayFigure(oneWay, label)),
      'small',
    ),
  ];
}

function claimsSection(claims: ClaimsComparison): Html {
  const { frequency, meanSeverity, severityQuantiles, zeroAmounts, premiumQuantiles } = claims;
  const lines: [string, Pair | undefined, (value: number) => string][] = [
    ['Claims per unit of exposure', frequency, formatNumber],
    ['Mean severity', meanSeverity, formatNumber],
    ...severityQuantiles.map((q): (typeof lines)[number] => [`${percentile(q.level)}th percentile`, q, formatNumber]),
    ['Zero amounts, left out of severity', zeroAmounts, formatCount],
  ];
  const totals = table(
    lines.flatMap(([name, pair, format]) => (pair ? { name, pair, format } : [])),
    [
      { heading: 'Measure', text: true, cell: ({ name }) => name },
      { heading: 'Real', cell: ({ pair, format }) => format(pair.real) },
      { heading: 'Synthetic', cell: ({ pair, format }) => format(pair.synthetic) },
    ],
  );
  const premiums =
    premiumQuantiles.length > 0 &&
    figure(
      'Percentiles of predicted pure premium',
      againstReal('premium', premiumQuantiles),
      "Frequency times severity, by each portfolio's own regressions.",
    );
  return section(
    'Claims',
    figures([totals, premiums]),
    regressionFigures('Frequency: Poisson regression', 'Claims per exposure', claims.poisson),
    meanSeverity && regressionFigures('Severity: gamma regression', 'Amount per claim', claims.gamma),
  );
}

function quantileSection({ response, levels }: QuantileComparison): Html {
  const slopes = levels.flatMap(({ coefficients }) => coefficients.slice(1));
  return section(
    'Quantile regression',
    paragraph(
      `The quantiles of ${response} were fitted on the other features in each portfolio, and judged on real rows.`,
    ),
    figures([
      table(levels, [
        { heading: 'Level', cell: ({ level }) => wholePercent(level) },
        { heading: 'Under the real fit', cell: ({ coverage }) => formatPercent(coverage.real) },
        { heading: 'Under the synthetic fit', cell: ({ coverage }) => formatPercent(coverage.synthetic) },
        {
          heading: 'Extra loss',
          cell: ({ pinballLoss }) => formatPercent(pinballLoss.synthetic / pinballLoss.real - 1),
        },
      ]),
      slopes.length > 0 && figure('Coefficients at all five levels', againstReal('coefficient', slopes)),
    ]),
  );
}

function distributionFigure({ column, distance, missing, shares, quantiles = [] }: Distribution): Html {
  const chart = shares
    ? intervalChart({
        x: { label: 'Share of rows', zero: true, format: wholePercent },
        labels: shares.map(({ label }) => label),
        series: SIDES.map(({ side, name }) => ({ name, values: shares.map((share) => ({ value: share[side] })) })),
        small: true,
      })
    : xyChart({
        x: { label: 'Percentile' },
        y: {},
        series: SIDES.map((s) => ({ ...s, points: quantiles.map((q) => ({ x: percentile(q.level), y: q[s.side] })) })),
        small: true,
      });
  return figure(column, chart, [
    `Largest difference ${formatPercent(distance)}.`,
    missing.real > 0 && ` Missing: ${formatPercent(missing.real)} real, ${formatPercent(missing.synthetic)} synthetic.`,
  ]);
}

function methodSection({ method: { networks, equations, codes, derivedColumns } }: Synthesis): Content {
  const rules = [
    ...derivedColumns.map((name) => `${name} is derived from the synthetic claims.`),
    ...equations.map((columns) => `An equation is kept among ${columns.join(', ')}.`),
    ...codes.map(
      ([code, ...others]) =>
        `${code} takes only real values${others.length > 0 ? `, each with its own ${others.join(', ')}` : ''}.`,
    ),
  ];
  const trained = networks.filter(({ epochs }) => epochs[0] > 0);
  if (rules.length + trained.length === 0) return false;
  return section(
    'Method',
    list(rules),
    trained.length > 0 &&
      table(trained, [
        { heading: 'Network for', text: true, cell: ({ predicts }) => predicts },
        { heading: 'Rows', cell: ({ rows }) => formatCount(rows) },
        { heading: 'Hidden units', cell: ({ hidden }) => hidden.join(', ') },
        { heading: 'Learning rate', cell: ({ learningRate }) => learningRate },
        { heading: 'Epochs', cell: ({ epochs }) => epochs.join(', ') },
      ]),
  );
}

export function synthesisReport(synthesis: Synthesis): string {
  const { claims, quantileRegression, columns, rows } = synthesis;
  return page({
    title: 'Synthetic portfolio',
    subtitle: `How ${formatCount(rows.compared)} of its rows compare with the real portfolio`,
    body: [
      section('Privacy', privacySection(synthesis)),
      section('Likeness', checksSection(synthesis)),
      claims && claimsSection(claims),
      quantileRegression && quantileSection(quantileRegression),
      section('Columns', figures(columns.map(distributionFigure), 'small')),
      methodSection(synthesis),
    ],
    footer:
      'Made by tauscore synth, after So, Boucher and Valdez (2021), Synthetic Dataset Generation of Driver Telematics.',
  });
}
