import type { Model } from '../../../model/model.ts';
import { sum } from '../../../numeric/vectors.ts';
import { counted } from '../../../wording.ts';
import type { Metrics } from '../../metrics.ts';
import type { Content } from '../html.ts';
import { formatFixed, formatPercent } from '../numbers.ts';
import { badge, facts, note, paragraph, section, table } from '../parts.ts';

const MOST_COLUMNS = 20;
const KINDS = { units: 'Units?', lost: 'Lost', mix: 'Mix' };

const decileName = (decile: number): string => `${10 * decile + 1}–${Math.min(10 * decile + 10, 99)}`;

export function driftSection(_: Model, { drift }: Metrics): Content {
  if (!drift || drift.columns.length === 0) return false;
  const ordered = drift.columns.toSorted(
    (a, b) => Number(a.kind === 'mix') - Number(b.kind === 'mix') || b.distance - a.distance,
  );
  return section(
    'Drift from training',
    paragraph(
      'The gap is the widest between this batch’s distribution and training’s, in points on the arcsine scale. A new ',
      'mix of drivers is no fault in itself, as each is compared with their own peers. A change of units is a guess.',
    ),
    table(ordered.slice(0, MOST_COLUMNS), [
      {
        heading: 'Kind',
        cell: ({ kind }) => badge(drift.alarm && kind !== 'mix' ? 'bad' : 'caution', KINDS[kind]),
        text: true,
      },
      { heading: 'Finding', cell: ({ message }) => message, text: true },
      { heading: 'Gap', cell: ({ distance }) => formatFixed(distance, 1) },
    ]),
    ordered.length > MOST_COLUMNS && note(`metrics.json has ${ordered.length - MOST_COLUMNS} more.`),
  );
}

export function comparisonSection(_: Model, { comparison }: Metrics): Content {
  if (!comparison || comparison.rows === 0) return false;
  const { rows, onlyBefore, onlyAfter, migration } = comparison;
  const deciles = [...migration.keys()];
  const shareText = (from: number, to: number): string =>
    migration[from][to] === 0 ? '' : formatPercent(migration[from][to] / sum(migration[from]), 0);
  return section(
    'Against the earlier model',
    paragraph(
      `Both models scored the same ${counted(rows, 'training row')}.`,
      onlyAfter + onlyBefore > 0 &&
        ` Only this one can score another ${onlyAfter}, and only the earlier one ${onlyBefore}.`,
    ),
    facts([
      ['Mean absolute change', formatFixed(comparison.meanAbsoluteChange, 1)],
      ['Expected by chance', formatFixed(comparison.expectedChange, 1)],
      ['Moved over 10 points', formatPercent(comparison.movedOver10)],
      ['Largest change', comparison.maxChange],
    ]),
    table(deciles, [
      { heading: 'Before', cell: decileName, text: true },
      ...deciles.map((to) => ({ heading: decileName(to), cell: (from: number) => shareText(from, to) })),
    ]),
    note('Each line shows where the drivers of one earlier decile score now.'),
  );
}
