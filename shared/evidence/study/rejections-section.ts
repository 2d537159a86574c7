import { counted } from '../../wording.ts';
import type { Metrics } from '../metrics.ts';
import type { Content } from '../report/html.ts';
import { formatCount, formatPercent } from '../report/numbers.ts';
import { note, paragraph, section, table } from '../report/parts.ts';

const MOST_REASONS = 20;

interface Rejections extends Pick<Metrics, 'rejections'> {
  readonly rows: Pick<Metrics['rows'], 'read' | 'rejected'>;
}

export function rejectionsSection({ rows, rejections }: Rejections): Content {
  if (rows.rejected === 0)
    return section('Rejections', paragraph(`None of the ${formatCount(rows.read)} rows read was rejected.`));
  return section(
    'Rejections',
    paragraph(`${formatCount(rows.rejected)} of ${counted(rows.read, 'row')}.`),
    table(rejections.slice(0, MOST_REASONS), [
      { heading: 'Column', cell: ({ column }) => column || '(whole row)', text: true },
      { heading: 'Reason', cell: ({ reason }) => reason, text: true },
      { heading: 'Rows', cell: (rejection) => formatCount(rejection.rows) },
      { heading: 'Of all', cell: (rejection) => formatPercent(rejection.rows / rows.read) },
    ]),
    rejections.length > MOST_REASONS && note(`${rejections.length - MOST_REASONS} rarer reasons are left out.`),
  );
}
