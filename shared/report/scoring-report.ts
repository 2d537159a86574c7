import type { Metrics } from '../model/metrics.ts';
import type { Model } from '../model/model.ts';
import { html } from './html.ts';
import { page } from './page.ts';

/** The content of report.html. */
export function scoringReport(model: Model, metrics: Metrics): string {
  const body = html`<ul>${metrics.warnings.map((warning) => html`<li>${warning}</li>`)}</ul>`;
  return page({ title: 'Driver scores', subtitle: model.options.formula ?? '', body });
}
