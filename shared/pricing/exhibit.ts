import { barChart, xyChart } from '../evidence/report/charts.ts';
import { type Content, html } from '../evidence/report/html.ts';
import { formatCount, formatFixed, formatNumber, formatPercent } from '../evidence/report/numbers.ts';
import { page } from '../evidence/report/page.ts';
import {
  code,
  facts,
  figure,
  figures,
  list,
  note,
  paragraph,
  section,
  subheading,
  type TableColumn,
  table,
  verdict,
} from '../evidence/report/parts.ts';
import { provenanceSettings, type Setting, settingsTable } from '../evidence/report/provenance.ts';
import { percentTick } from '../evidence/report/scoring/axes.ts';
import { THIN_CATEGORY } from '../model/encoding/encoding.ts';
import { counted } from '../wording.ts';
import type { Band } from './bands.ts';
import { FOLDS } from './book.ts';
import { conclusionOf, exceptionLines, formatChange } from './conclusion.ts';
import type { GroupImpacts } from './impact.ts';
import type { PriceMetrics } from './price-metrics.ts';

const MOST_GROUPS = 30;
const EXAMPLE_SCORES = [10, 50, 90];
const EXAMPLE_PREMIUM = 1000;

const BASELINES: Readonly<Record<PriceMetrics['baseline'], string>> = {
  tariff: 'the tariff',
  exposure: 'exposure alone',
  policies: 'the number of policies alone',
};

const scoresOf = ({ from, to }: Band): string => (from === to ? `${from}` : `${from}–${to}`);
const SCORES: TableColumn<Band> = { heading: 'Scores', cell: scoresOf, text: true };
const quotient = (claims?: number, expected?: number): string => formatFixed(Number(claims) / Number(expected), 2);

function opening(metrics: PriceMetrics): Content {
  const { tone, headline, reasons } = conclusionOf(metrics);
  const { impact, lift, warnings } = metrics;
  return [
    verdict(tone, headline, reasons),
    facts([
      ['Policies', formatCount(impact.drivers)],
      ['With a score', formatCount(impact.scored)],
      ...(lift ? [['Claims tested', formatCount(lift.claims)] as const] : []),
      ['Paying more', formatPercent(impact.surcharged, 0)],
    ]),
    list(warnings),
  ];
}

function tableSection({ bands, measure, impact }: PriceMetrics): Content {
  return section(
    'The table',
    paragraph(
      html`A policy’s premium is multiplied by the relativity of the band that its driver’s ${code(measure)} falls in. `,
      impact.scored < impact.drivers &&
        `Policies with no score have 1: there are ${formatCount(impact.drivers - impact.scored)}.`,
    ),
    table(bands, [
      SCORES,
      { heading: 'Policies', cell: ({ drivers }) => formatCount(drivers) },
      { heading: 'Relativity', cell: ({ relativity }) => html`<b>${formatFixed(relativity, 4)}</b>` },
      { heading: 'Change', cell: ({ relativity }) => formatChange(relativity) },
    ]),
  );
}

function experienceSection({ bands, curve = [], lift, baseline }: PriceMetrics): Content {
  if (!lift?.claims) return false;
  const middle = ({ from, to }: Band): number => (from + to) / 2;
  const points = bands.map((band) => ({
    x: middle(band),
    y: Number(band.ratio),
    low: band.ratioLow,
    high: band.ratioHigh,
  }));
  const steps = bands.flatMap(({ from, to, relativity }) => [from - 0.5, to + 0.5].map((x) => ({ x, y: relativity })));
  const shareAxis = (label: string) => ({ label, domain: [0, 1] as const, format: percentTick });
  return section(
    'Actual against expected claims',
    paragraph(
      `Claims are expected from ${BASELINES[baseline]}, scaled so that the scored drivers’ total is the actual one.`,
    ),
    figures([
      figure(
        'By band',
        xyChart({
          x: { label: 'Score', domain: [0, 100], ticks: [1, 25, 50, 75, 99] },
          y: { label: 'Actual ÷ expected', reference: 1 },
          series: [
            { name: 'Relativity', points: steps, colour: 'orange' },
            { name: 'Actual ÷ expected', points, shape: 'dots', colour: 'blue' },
          ],
        }),
        'Whiskers are 90% intervals. If the score added nothing, they would straddle 1.',
      ),
      figure(
        'Lift curve',
        xyChart({
          x: shareAxis('Expected claims, from the highest score down'),
          y: shareAxis('Actual claims'),
          series: [{ points: curve.map(({ expected, actual }) => ({ x: expected, y: actual })) }],
          diagonal: true,
        }),
        'The further the curve lies above the diagonal, the more the score adds. Nothing in it is fitted to the claims.',
      ),
    ]),
    table(bands, [
      SCORES,
      { heading: 'Actual', cell: ({ claims }) => formatCount(claims) },
      { heading: 'Expected', cell: ({ expected }) => formatFixed(expected, 1) },
      { heading: 'Ratio', cell: ({ ratio }) => formatFixed(ratio, 3) },
      {
        heading: '90% interval',
        cell: ({ ratioLow, ratioHigh }) => `${formatFixed(ratioLow, 2)} to ${formatFixed(ratioHigh, 2)}`,
      },
    ]),
    lift.shown && [
      subheading('From ratio to relativity'),
      table(bands, [
        SCORES,
        { heading: 'Credibility', cell: ({ credibility }) => formatFixed(credibility, 3) },
        { heading: 'Indicated', cell: ({ indicated }) => formatFixed(indicated, 3) },
        { heading: 'Relativity', cell: ({ relativity }) => formatFixed(relativity, 3) },
      ]),
    ],
  );
}

function lossSection({ bands, columns }: PriceMetrics): Content {
  if (!columns.claimAmount) return false;
  return section(
    'Loss ratios',
    table(bands, [
      SCORES,
      { heading: 'Claim amount', cell: ({ claimAmount }) => formatCount(claimAmount) },
      { heading: 'Before', cell: ({ lossRatio }) => formatPercent(lossRatio) },
      { heading: 'After', cell: ({ lossRatioAfter }) => formatPercent(lossRatioAfter) },
    ]),
    note(
      !columns.premium &&
        'No premiums were given, so each loss ratio is relative to the book’s, which counts as 100%. ',
      'A few large claims can move a band’s loss ratio far. The relativities rest on claim counts alone.',
    ),
  );
}

function changesSection({ bands, impact }: PriceMetrics): Content {
  const unscored = { relativity: 1, drivers: impact.drivers - impact.scored };
  const shares = new Map<string, number>();
  for (const { relativity, drivers } of [...bands, unscored].sort((a, b) => a.relativity - b.relativity)) {
    const change = formatChange(relativity);
    if (drivers > 0) shares.set(change, (shares.get(change) ?? 0) + drivers / impact.drivers);
  }
  const examples = EXAMPLE_SCORES.map((score) => ({ score, band: bands.find(({ to }) => score <= to) as Band }));
  const chart = barChart({
    x: { label: 'Change in premium' },
    y: { label: 'Share of policies', format: percentTick },
    labels: [...shares.keys()],
    series: [{ values: [...shares.values()] }],
  });
  return section(
    'Premium changes',
    figures([
      figure('Their spread', chart, `All policies together change by ${formatChange(impact.relativity)}.`),
      figure(
        'Three worked examples',
        table(examples, [
          { heading: 'Score', cell: ({ score }) => score, text: true },
          { heading: 'Band', cell: ({ band }) => scoresOf(band) },
          {
            heading: 'Premium × relativity',
            cell: ({ band }) => `${formatCount(EXAMPLE_PREMIUM)} × ${formatFixed(band.relativity, 4)}`,
          },
          { heading: 'New premium', cell: ({ band }) => formatFixed(EXAMPLE_PREMIUM * band.relativity, 1) },
        ]),
        `Each is a driver whom the tariff charges ${formatCount(EXAMPLE_PREMIUM)}.`,
      ),
    ]),
  );
}

function groupTable({ column, isProtected, groups }: GroupImpacts): Content {
  // A tiny group's figures say nothing, and come near to naming a driver.
  const large = groups.filter(({ drivers }) => drivers >= THIN_CATEGORY);
  const largest = new Set(large.toSorted((a, b) => b.drivers - a.drivers).slice(0, MOST_GROUPS));
  const shown = groups.filter((group) => largest.has(group));
  const tested: TableColumn<(typeof groups)[number]>[] = [
    { heading: 'A/E', cell: ({ claims, expected }) => quotient(claims, expected) },
    { heading: 'A/E after', cell: ({ claims, expectedAfter }) => quotient(claims, expectedAfter) },
  ];
  return [
    shown.length > 0 &&
      table(shown, [
        { heading: column + (isProtected ? ' (protected)' : ''), cell: ({ label }) => label, text: true },
        { heading: 'Policies', cell: ({ drivers }) => formatCount(drivers) },
        { heading: 'Average relativity', cell: ({ relativity }) => formatFixed(relativity, 3) },
        ...(shown[0].claims === undefined ? [] : tested),
      ]),
    shown.length < groups.length &&
      note(`Of ${column}, only metrics.json has ${counted(groups.length - shown.length, 'smaller group')}.`),
  ];
}

function groupsSection({ groups, lift, columns, baseline }: PriceMetrics): Content {
  if (groups.length === 0) return false;
  const weight = columns.premium ? 'premium' : baseline;
  return section(
    'Groups',
    paragraph(
      `Only the score sets a relativity, but a group that scores higher pays more. Averages are over all policies${weight === 'policies' ? '' : `, weighted by ${weight}`}.`,
      lift && ' A/E is the scored drivers’ actual over expected claims, before the table and after it.',
    ),
    groups.map(groupTable),
  );
}

function methodSection({ lift, fit, limits, tableGain, baseline }: PriceMetrics): Content {
  if (!lift || !fit || !limits) return false;
  return section(
    'Method',
    list([
      html`<b>Lift.</b> Claim counts are fitted by Poisson regression on the score’s normal quantile, with the log of
the claims expected from ${BASELINES[baseline]} as an offset. The slope is ${formatNumber(fit.slope)}, with a standard error of
${formatNumber(fit.standardError, 2)}. Drivers are split into ${FOLDS} folds by id, and each fold is predicted from the
others. Lift is shown when the whole 90% interval of the gain in deviance is above 0.`,
      html`<b>Intervals.</b> Drivers’ claims vary ${formatFixed(fit.dispersion, 2)} times as much as Poisson counts would (the dispersion, which is never taken as under 1). Every interval and credibility allows for that.`,
      html`<b>Bands.</b> They hold about equal expected claims, and never split a score.`,
      html`<b>Relativities.</b> A band’s indicated relativity is 1 + credibility × (actual ÷ expected − 1), with Bühlmann
and Straub’s credibility. Bands that are out of order are pooled. All are then scaled by one factor, so that the
total is unchanged once they are capped at ${limits.min} and ${limits.max}. Where lift is not shown, they are all 1.`,
      ...(lift.shown
        ? [
            html`<b>The table on held-out drivers.</b> Made afresh without each fold, the banded and capped table gains
${formatFixed(tableGain, 1)} in deviance, against the regression’s ${formatFixed(lift.gain, 1)}.`,
          ]
        : []),
    ]),
    note(
      'The test is of claim frequency, not cost. It speaks for future claims only if the claims tested came after the driving that was scored.',
    ),
  );
}

function recordSection(metrics: PriceMetrics): Content {
  const { provenance, columns, fit } = metrics;
  const names = {
    claims: 'Claims',
    tariff: 'Tariff',
    exposure: 'Exposure',
    claimAmount: 'Claim amounts',
    premium: 'Premiums',
  };
  const used = Object.entries(names).flatMap(([key, name]): Setting[] => {
    const column = columns[key as keyof typeof names];
    return column ? [[name, code(column)]] : [];
  });
  const level: Setting[] = fit ? [['Claims for each unit of the baseline', formatNumber(fit.level, 4)]] : [];
  const exceptions = exceptionLines(metrics);
  return section(
    'Data',
    settingsTable([...provenanceSettings(provenance), ...used, ...level]),
    paragraph(
      exceptions.length > 0 ? 'exceptions.csv lists these rows:' : 'Every id was matched, and none is repeated.',
    ),
    list(exceptions),
  );
}

const SECTIONS = [
  opening,
  tableSection,
  experienceSection,
  lossSection,
  changesSection,
  groupsSection,
  methodSection,
  recordSection,
];

/** The content of a price result's report.html. */
export function exhibit(metrics: PriceMetrics): string {
  return page({
    title: 'Premium relativities by driving score',
    subtitle: 'A score is a percentile, 1 to 99, among drivers in the same circumstances. Higher is riskier.',
    body: SECTIONS.map((part) => part(metrics)),
    footer:
      'Written by tauscore. This page holds totals only, and no driver’s id. Its figures are in bands.csv and metrics.json, at full precision.',
  });
}
