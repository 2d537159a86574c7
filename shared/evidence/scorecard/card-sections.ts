import { Z_90 } from '../../numeric/normal.ts';
import { sum } from '../../numeric/vectors.ts';
import { CHANGES, credibilityAt, steppedUp } from '../../scorecard/credibility.ts';
import type { Scorecard } from '../../scorecard/scorecard.ts';
import { counted } from '../../wording.ts';
import { xyChart } from '../report/charts.ts';
import type { Content } from '../report/html.ts';
import { formatCount, formatFixed, formatNumber, formatPercent } from '../report/numbers.ts';
import { figure, figures, note, paragraph, section, type TableColumn, table } from '../report/parts.ts';
import { percentTick } from '../report/scoring/axes.ts';
import { type CardEvidence, RELIABLE } from './card-evidence.ts';
import { type DistanceBand, FAR } from './card-tally.ts';

const CURVE_POINTS = 60;
const FIFTHS = ['1–20', '21–40', '41–60', '61–80', '81–99'];

export function credibilitySection(
  { credibility: curve, options }: Scorecard,
  { distanceNeeded = [] }: CardEvidence,
): Content {
  if (!curve) return false;
  const seen = curve.halves.map(({ distance }) => distance);
  const [from, to] = [Math.min(...seen) / 3, 3 * Math.max(...seen)];
  const line = Array.from({ length: CURVE_POINTS + 1 }, (_, k) => from * (to / from) ** (k / CURVE_POINTS));
  const dots = curve.halves.map(({ distance, correlation, drivers }) => {
    // Fisher's interval for a correlation.
    const [low, high] = [-1, 1].map((side) =>
      Math.tanh(Math.atanh(correlation) + (side * Z_90) / Math.sqrt(drivers - 3)),
    );
    return { x: distance, y: steppedUp(correlation), low: steppedUp(low), high: steppedUp(high) };
  });
  const chart = xyChart({
    x: { label: options.distance, log: true },
    y: { label: 'Credibility', zero: true, format: percentTick, reference: RELIABLE },
    series: [
      { name: 'Fitted', points: line.map((x) => ({ x, y: credibilityAt(curve, x) })) },
      { name: 'Agreement of the halves', points: dots, shape: 'dots' },
    ],
  });
  const needed = table(distanceNeeded, [
    {
      heading: 'Credibility',
      cell: ({ credibility }) => formatPercent(credibility, 0) + (credibility === RELIABLE ? ' (reliable)' : ''),
      text: true,
    },
    { heading: `${options.distance} in the window`, cell: ({ distance }) => formatNumber(distance, 2) },
  ]);
  return section(
    'How far to trust a score',
    paragraph(
      'Credibility is the share of a score’s variance that is lasting habit and not chance. The habit column pulls ' +
        'each score towards 50 by as much as its credibility asks, and gives a 90% interval.',
    ),
    figures([
      figure(
        'Credibility by distance',
        chart,
        'For each dot, drivers of about one distance were scored on two halves of the window apart. The dot is the credibility that their correlation implies. Whiskers are 90% intervals.',
      ),
      figure('The distance that a reliable score needs', needed, 'A distance far beyond the dots is an extrapolation.'),
    ]),
  );
}

export function distanceSection({ credibility, options }: Scorecard, { bands }: CardEvidence): Content {
  if (bands.length === 0) return false;
  const nameOf = ({ from, to }: DistanceBand): string => {
    const least = formatNumber(Math.max(from, options.minimumDistance ?? 0), 2);
    return to === undefined ? `${least} or more` : `${least} to ${formatNumber(to, 2)}`;
  };
  const habits: TableColumn<DistanceBand>[] = [
    { heading: 'Credibility', cell: (band) => formatPercent(band.credibility, 0) },
    { heading: 'Width of habit’s interval', cell: ({ width }) => formatCount(width) },
  ];
  return section(
    'The overall score by distance',
    table(bands, [
      { heading: options.distance, cell: nameOf, text: true },
      { heading: 'Drivers', cell: ({ drivers }) => formatCount(drivers) },
      { heading: 'Mean score', cell: ({ meanScore }) => formatFixed(meanScore, 1) },
      { heading: 'Over 90', cell: ({ shareOver90 }) => formatPercent(shareOver90) },
      ...(credibility ? habits : []),
    ]),
    note('A true percentile has a mean of 50, and 9.5% of drivers over 90, however far they drove.'),
  );
}

export function correlationSection({ behaviours, correlations }: Scorecard): Content {
  const total = sum(behaviours.map(({ weight }) => weight));
  return section(
    'How the behaviours go together',
    table(
      [...behaviours.keys()],
      [
        { heading: 'Behaviour', cell: (row) => behaviours[row].column, text: true },
        { heading: 'Weight', cell: (row) => formatPercent(behaviours[row].weight / total, 0) },
        ...behaviours.map(({ column }, k) => ({
          heading: column,
          cell: (row: number) => formatFixed(correlations[row][k], 2),
        })),
      ],
    ),
    note(
      'Correlations of the behaviours’ normal scores in training. Two that are near 1 measure one thing, which then counts twice.',
    ),
  );
}

export function movementSection(_: Scorecard, { movement, window }: CardEvidence): Content {
  if (!movement || !window) return false;
  const { drivers, changes, fifths } = movement;
  const calls = table(CHANGES, [
    { heading: 'Change', cell: (change) => change, text: true },
    { heading: 'Drivers', cell: (change) => formatCount(changes[change]) },
    { heading: 'Of those compared', cell: (change) => change !== 'new' && formatPercent(changes[change] / drivers) },
  ]);
  const moves = table(
    [...FIFTHS.keys()],
    [
      { heading: 'Before', cell: (row) => FIFTHS[row], text: true },
      ...FIFTHS.map((heading, k) => ({
        heading,
        cell: (row: number) => formatPercent(fifths[row][k] / sum(fifths[row]), 0),
      })),
    ],
  );
  return section(
    'Movement between windows',
    paragraph(
      `${counted(drivers, 'driver')} also had a score from ${window.previousFrom} to ${window.previousTo}. The score of ` +
        `${formatPercent(movement.movedOver10, 0)} of them moved by over ${FAR} points.`,
    ),
    figures([
      figure(
        'Changes beyond chance',
        calls,
        'Of drivers who have not changed, chance alone calls about 2% better and 2% worse.',
      ),
      figure('Where each fifth of the scores went', moves),
    ]),
  );
}

export function tripsSection({ options }: Scorecard, { trips }: CardEvidence): Content {
  if (!trips) return false;
  const { read, used, inWindow, outside, rejections, unread, maximumDistance } = trips;
  const lines: [string, number][] = [
    ['Used in the window', inWindow],
    ['Used in the window before', used - inWindow],
    ['Outside both windows', outside],
    ...rejections.map(({ column, reason, rows }): [string, number] => [
      `Rejected: ${column || 'row'}: ${reason}`,
      rows,
    ]),
    ['Read', read],
  ];
  return section(
    options.trips ? 'What became of the trips' : 'What became of the input’s rows',
    table(
      lines.filter(([, count]) => count > 0),
      [
        { heading: 'Outcome', cell: ([name]) => name, text: true },
        { heading: 'Rows', cell: ([, count]) => formatCount(count) },
        { heading: 'Of all', cell: ([, count]) => formatPercent(count / read) },
      ],
    ),
    note(
      'rejected.csv lists each rejected row. ',
      maximumDistance !== undefined &&
        `A trip is absurd when its ${options.distance} is over ${formatNumber(maximumDistance, 2)}. `,
      unread.files + unread.rows > 0 &&
        `${counted(unread.files, 'file')} and ${counted(unread.rows, 'other row')} were not read, as they lie outside both windows.`,
    ),
  );
}
