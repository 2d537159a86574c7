import type { Metrics } from '../../model/metrics.ts';
import type { Model } from '../../model/model.ts';
import { counted } from '../../model/wording.ts';
import type { Content } from '../html.ts';
import { formatCount, formatPercent } from '../numbers.ts';
import { code, note, paragraph, section, table } from '../parts.ts';

const MOST_REASONS = 20;

export function rejectionsSection(_: Model, { rows, rejections }: Metrics): Content {
  if (rows.rejected === 0)
    return section('Rejections', paragraph(`None of the ${formatCount(rows.read)} rows read was rejected.`));
  return section(
    'Rejections',
    paragraph(
      `${formatCount(rows.rejected)} of ${counted(rows.read, 'row')}. rejected.csv lists each, with its first fault.`,
    ),
    table(rejections.slice(0, MOST_REASONS), [
      { heading: 'Column', cell: ({ column }) => column || '(whole row)', text: true },
      { heading: 'Reason', cell: ({ reason }) => reason, text: true },
      { heading: 'Rows', cell: (rejection) => formatCount(rejection.rows) },
      { heading: 'Of all', cell: (rejection) => formatPercent(rejection.rows / rows.read) },
    ]),
    rejections.length > MOST_REASONS && note(`metrics.json has ${rejections.length - MOST_REASONS} rarer reasons.`),
  );
}

/** What a reviewer needs to tie the page to a model, and to fit it again. */
export function modelSection({ options, training, dataHash }: Model): Content {
  const settings: [string, Content][] = [
    ['Formula', code(options.formula ?? '')],
    ['Training rows', `${formatCount(training.rows)} fitted, of ${formatCount(training.read)} read`],
    ['Hash of the training data', code(dataHash)],
    ['Weights', options.weights ?? 'none'],
    ['Protected columns', options.protected?.join(', ') ?? 'none'],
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
