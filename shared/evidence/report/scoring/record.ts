import type { Model } from '../../../model/model.ts';
import { counted } from '../../../wording.ts';
import type { Metrics } from '../../metrics.ts';
import type { Content } from '../html.ts';
import { formatCount, formatPercent } from '../numbers.ts';
import { code, note, paragraph, section, table } from '../parts.ts';

const MOST_REASONS = 20;

interface Rejections extends Pick<Metrics, 'rejections'> {
  readonly rows: Pick<Metrics['rows'], 'read' | 'rejected'>;
}

/** `detail` says where to find each row. */
export function rejectionsSection({ rows, rejections }: Rejections, detail = ''): Content {
  if (rows.rejected === 0)
    return section('Rejections', paragraph(`None of the ${formatCount(rows.read)} rows read was rejected.`));
  return section(
    'Rejections',
    paragraph(`${formatCount(rows.rejected)} of ${counted(rows.read, 'row')}. ${detail}`),
    table(rejections.slice(0, MOST_REASONS), [
      { heading: 'Column', cell: ({ column }) => column || '(whole row)', text: true },
      { heading: 'Reason', cell: ({ reason }) => reason, text: true },
      { heading: 'Rows', cell: (rejection) => formatCount(rejection.rows) },
      { heading: 'Of all', cell: (rejection) => formatPercent(rejection.rows / rows.read) },
    ]),
    rejections.length > MOST_REASONS && note(`${rejections.length - MOST_REASONS} rarer reasons are left out.`),
  );
}

/** What a reviewer needs to tie the page to a model, and to fit it again. */
export function modelSection({ options, method, training, dataHash }: Model): Content {
  const settings: [string, Content][] = [
    ['Formula', code(options.formula ?? '')],
    ['Training rows', `${formatCount(training.rows)} fitted, of ${formatCount(training.read)} read`],
    ['Hash of the training data', code(dataHash)],
    ['Weights', options.weights ?? 'none'],
    ['Protected columns', options.protected?.join(', ') ?? 'none'],
    ['Method', method.name],
    ['Anchors', options.anchors.replaceAll(',', ', ')],
    ['Interpolation', options.interpolation],
    ['Score rule', options.scoreRule],
  ];
  return section(
    'The model',
    table(settings, [
      { heading: 'Setting', cell: ([name]) => name, text: true },
      { heading: 'Value', cell: ([, value]) => value, text: true },
    ]),
  );
}
