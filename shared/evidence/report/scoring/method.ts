import { columnNames, type Encoding } from '../../../model/encoding/encoding.ts';
import type { CountStage } from '../../../model/first-stage/stage.ts';
import type { Model } from '../../../model/model.ts';
import { Z_90 } from '../../../numeric/normal.ts';
import type { Content } from '../html.ts';
import { formatNumber } from '../numbers.ts';
import { list, note, paragraph, section, subheading, table } from '../parts.ts';

const MOST_TERMS = 40;

/** How the model differs from the formula as written, and for counts what the first stage found. */
export function methodSection({ method, encoding }: Model): Content {
  if (method.adjustments.length === 0) return false;
  const { stage } = encoding;
  return section(
    'Method',
    paragraph(
      'The formula was adapted to this data, so that scores stay true percentiles. --method plain fits it as written.',
    ),
    list(method.adjustments),
    stage?.kind === 'count' && rateRatios(encoding, stage),
  );
}

function rateRatios(encoding: Encoding, { mean, standardErrors }: CountStage): Content {
  const names = columnNames(encoding);
  const terms = mean.coefficients.flatMap((estimate, column) =>
    column > 0 && standardErrors[column] > 0
      ? [{ name: names[column], estimate, reach: Z_90 * standardErrors[column] }]
      : [],
  );
  const ratio = (logRatio: number): string => formatNumber(Math.exp(logRatio), 5);
  return (
    terms.length > 0 && [
      subheading(`What moves the mean of ${encoding.response.column}`),
      table(terms.slice(0, MOST_TERMS), [
        { heading: 'Term', cell: ({ name }) => name, text: true },
        { heading: 'Rate ratio', cell: ({ estimate }) => ratio(estimate) },
        {
          heading: '90% interval',
          cell: ({ estimate, reach }) => `${ratio(estimate - reach)} to ${ratio(estimate + reach)}`,
        },
      ]),
      note(
        'A rate ratio multiplies the mean for one more unit of its term, or against the baseline category. ',
        'For a log, one unit is 2.718 times as much, so 2.718 means in proportion. The intervals use White’s standard errors.',
        terms.length > MOST_TERMS && ` model.json has the other ${terms.length - MOST_TERMS} terms.`,
      ),
    ]
  );
}
