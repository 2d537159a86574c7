import { counted, periodText } from '../../../wording.ts';
import type { Metrics } from '../../metrics.ts';
import { originText } from '../../provenance.ts';
import type { RejectedBy } from '../../rejected-drivers.ts';
import type { Content } from '../html.ts';
import { formatCount, formatPercent } from '../numbers.ts';
import { facts, note, paragraph, section, subheading, table } from '../parts.ts';

const MOST_REASONS = 20;

/** Who has a score and who has none, and why. The reports of a formula and of a scorecard both open with it. */
export function bookSection({ task, rows, rejections, rejectedBy = [], scorecard, provenance }: Metrics): Content {
  const { read, scored, rejected, tooLittleDriving } = rows;
  const idle = tooLittleDriving ? [{ why: 'Too little driving to judge', rows: tooLittleDriving }] : [];
  const faults = rejections.map(({ column, reason, rows }) => ({
    why: `Rejected for ${column || 'the row'}: ${reason}`,
    rows,
  }));
  const unscored = [...idle, ...faults.slice(0, MOST_REASONS)];
  return section(
    'The book',
    paragraph(
      scorecard?.window && `Driving from ${periodText(scorecard.window)}. `,
      provenance && originText(provenance),
    ),
    facts([
      ['Drivers read', formatCount(read)],
      [task === 'fit' ? 'Usable' : 'Scored', formatCount(scored)],
      ...(tooLittleDriving === undefined ? [] : [['Drove too little', formatCount(tooLittleDriving)] as const]),
      ['Rejected', formatCount(rejected)],
    ]),
    unscored.length > 0 &&
      table(unscored, [
        { heading: task === 'fit' ? 'Why not used' : 'Why no score', cell: ({ why }) => why, text: true },
        { heading: 'Drivers', cell: ({ rows }) => formatCount(rows) },
        { heading: 'Of all', cell: ({ rows }) => formatPercent(rows / read) },
      ]),
    rejected > 0 &&
      note(
        'rejected.csv lists each rejected driver, with their first fault.',
        faults.length > MOST_REASONS && ` ${counted(faults.length - MOST_REASONS, 'rarer reason')} are left out here.`,
      ),
    rejectedPart(rejectedBy.filter(({ groups }) => groups.length > 1)),
  );
}

function rejectedPart(columns: readonly RejectedBy[]): Content {
  if (columns.length === 0) return false;
  const lines = columns.map(({ column, groups }) => {
    const byRate = groups.toSorted((a, b) => b.rejected / b.rows - a.rejected / a.rows);
    return { column, ends: [byRate[0], byRate[byRate.length - 1]] };
  });
  const rateOf = ({ label, rows, rejected }: RejectedBy['groups'][number]): string =>
    `${formatPercent(rejected / rows)} (${label})`;
  return [
    subheading('Who was rejected'),
    table(lines, [
      { heading: 'Column', cell: ({ column }) => column, text: true },
      { heading: 'Most often', cell: ({ ends }) => rateOf(ends[0]), text: true },
      { heading: 'Least often', cell: ({ ends }) => rateOf(ends[1]), text: true },
    ]),
    note(
      'Each is the share of a group that was rejected. Where the two are far apart, the scored drivers do not stand for the whole book.',
    ),
  ];
}
