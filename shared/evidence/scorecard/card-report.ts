import { overallModel, type Scorecard } from '../../scorecard/scorecard.ts';
import { listed } from '../../wording.ts';
import type { Metrics } from '../metrics.ts';
import { html } from '../report/html.ts';
import { page } from '../report/page.ts';
import { code, paragraph, section } from '../report/parts.ts';
import { calibrationSection } from '../report/scoring/accuracy.ts';
import { claimsSection } from '../report/scoring/claims.ts';
import { dataSection } from '../report/scoring/data.ts';
import { groupsSection } from '../report/scoring/groups.ts';
import { comparisonSection, driftSection } from '../report/scoring/monitoring.ts';
import { modelSection } from '../report/scoring/record.ts';
import { referenceSection } from '../report/scoring/reference-chart.ts';
import { scoresSection } from '../report/scoring/scores.ts';
import { findingsTable, openingOf } from '../report/scoring/summary.ts';
import {
  correlationSection,
  credibilitySection,
  distanceSection,
  movementSection,
  tripsSection,
} from './card-sections.ts';

const CARD_SECTIONS = [credibilitySection, distanceSection, movementSection, correlationSection];
const BEHAVIOUR_SECTIONS = [
  driftSection,
  scoresSection,
  referenceSection,
  calibrationSection,
  groupsSection,
  comparisonSection,
  modelSection,
];

/** The content of a scorecard's report.html. */
export function cardReport(card: Scorecard, metrics: Metrics): string {
  const { scorecard: evidence = { bands: [], behaviours: [] } } = metrics;
  const { window } = evidence;
  const overall = overallModel(card);
  const columns = card.behaviours.map(({ column }) => column);
  const behaviours = evidence.behaviours.map(
    ({ column, metrics: own }, k) =>
      html`<details><summary>${column}</summary>${findingsTable(own.findings)}${BEHAVIOUR_SECTIONS.map((part) => part(card.behaviours[k].model, own))}</details>`,
  );
  return page({
    title: window ? `Driver scorecard, ${window.from} to ${window.to}` : 'Driver scorecard',
    subtitle: html`The score is the percentile, 1 to 99, of a driver’s ${listed(columns)} taken together, among drivers of the same
${listed([card.options.distance, ...(card.options.peers ?? [])])}. Higher is riskier.`,
    body: [
      openingOf(overall, metrics),
      CARD_SECTIONS.map((part) => part(card, evidence)),
      [claimsSection, groupsSection, comparisonSection].map((part) => part(overall, metrics)),
      tripsSection(card, evidence),
      dataSection(card.behaviours.map(({ model }) => model)),
      section(
        'Each behaviour',
        paragraph(
          'Open one for its own model’s evidence. The hash of all the training data is ',
          code(card.dataHash),
          '.',
        ),
        behaviours,
      ),
    ],
    footer:
      'Written by tauscore. This page holds totals only, and no driver’s id. Its figures are in metrics.json and model.json.',
  });
}
