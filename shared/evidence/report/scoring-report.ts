import type { Model } from '../../model/model.ts';
import type { Metrics } from '../metrics.ts';
import { html } from './html.ts';
import { page } from './page.ts';
import { code } from './parts.ts';
import { calibrationSection, interpolationSection } from './scoring/accuracy.ts';
import { claimsSection } from './scoring/claims.ts';
import { coefficientsSection } from './scoring/coefficients.ts';
import { dataSection } from './scoring/data.ts';
import { groupsSection } from './scoring/groups.ts';
import { methodSection } from './scoring/method.ts';
import { comparisonSection, driftSection } from './scoring/monitoring.ts';
import { modelSection } from './scoring/record.ts';
import { referenceSection } from './scoring/reference-chart.ts';
import { openingOf } from './scoring/summary.ts';

const SECTIONS = [
  openingOf,
  driftSection,
  (model: Model) => dataSection([model]),
  referenceSection,
  groupsSection,
  claimsSection,
  comparisonSection,
  methodSection,
  coefficientsSection,
  calibrationSection,
  interpolationSection,
  modelSection,
];

const TITLES: Readonly<Record<Metrics['task'], string>> = {
  run: 'Driver risk scores',
  fit: 'Driver risk model',
  score: 'Driver risk scores from a stored model',
};

/** The content of report.html. */
export function scoringReport(model: Model, metrics: Metrics): string {
  return page({
    title: TITLES[metrics.task],
    subtitle: html`A score is the percentile, 1 to 99, of a driver’s ${model.encoding.response.column} among drivers in
the same circumstances. Higher is riskier.<br>${code(model.options.formula ?? '')}`,
    body: SECTIONS.map((section) => section(model, metrics)),
    footer:
      'Written by tauscore. This page holds totals only, and no driver’s id. Its figures are in metrics.json, ' +
      'model.json and coefficients.csv, at full precision.',
  });
}
