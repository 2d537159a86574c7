import type { Model } from '../../../model/model.ts';
import type { Metrics } from '../../metrics.ts';
import { claimsFinding } from '../../quality/run-checks.ts';
import { xyChart } from '../charts.ts';
import type { Content } from '../html.ts';
import { formatCount, formatFixed } from '../numbers.ts';
import { figure, figures, paragraph, section, table } from '../parts.ts';
import { SCORE_AXIS } from './axes.ts';

export function claimsSection(model: Model, metrics: Metrics): Content {
  const { claims } = metrics;
  if (!claims) return false;
  const finding = paragraph(claimsFinding(model, metrics)?.text);
  if (!claims.gini) return section('Claims lift', finding);
  const points = claims.deciles.map(({ from, to, frequency: { value, lower, upper } }) => ({
    x: (from + to) / 2,
    y: value,
    low: lower,
    high: upper,
  }));
  const label = claims.exposure === claims.rows ? 'Claims per driver' : 'Claims per unit of exposure';
  const y = { label, zero: true, reference: claims.claims / claims.exposure };
  const decimals = Math.min(Math.max(2 - Math.floor(Math.log10(y.reference)), 0), 12);
  return section(
    'Claims lift',
    finding,
    figures([
      figure(
        'Claim frequency by decile of score',
        xyChart({ x: SCORE_AXIS, y, series: [{ points, shape: 'dots' }] }),
        'Whiskers are 90% Poisson intervals, and the dotted line is the whole book. The score is judged alone: ' +
          'this does not show what it adds to an existing tariff.',
      ),
      table(claims.deciles, [
        { heading: 'Scores', cell: ({ from, to }) => `${from} to ${to}`, text: true },
        { heading: 'Exposure', cell: ({ exposure }) => formatCount(exposure) },
        { heading: 'Claims', cell: ({ claims }) => formatCount(claims) },
        { heading: 'Frequency', cell: ({ frequency }) => formatFixed(frequency.value, decimals) },
      ]),
    ]),
  );
}
