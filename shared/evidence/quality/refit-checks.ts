import type { Options } from '../../config/options.ts';
import type { Model } from '../../model/model.ts';
import type { Comparison } from '../monitoring/comparison.ts';
import { formatFixed, formatPercent } from '../report/numbers.ts';
import { feedFindings } from './feed-checks.ts';
import { type Finding, obstructed } from './finding.ts';
import { modelFindings } from './model-checks.ts';

type GateLimits = Options['gate'];

/** The model that a refit would replace. `comparison` is absent where it cannot read the new rows. */
export interface Incumbent {
  readonly model: Model;
  readonly comparison?: Comparison;
}

/** All that is known of a new model: from its own training, and beside the one that it would replace. */
export function refitFindings(model: Model, limits: GateLimits, incumbent?: Incumbent): Finding[] {
  const findings = incumbent ? besideIncumbent(model, limits, incumbent) : lostRows(model, limits);
  return [...modelFindings(model, limits), ...findings.map(forReview)];
}

/** A model that differs from the last one, or that lost rows, may be right all the same. */
export const forReview = (finding: Finding): Finding => (finding.obstacles ? { ...finding, tone: 'caution' } : finding);

/** A refit would make a broken feed the new normal, so it waits wherever scoring its rows would have been held. */
function besideIncumbent(model: Model, limits: GateLimits, { model: current, comparison }: Incumbent): Finding[] {
  const feed = { ...model.training, previousRows: current.training.read, drift: comparison?.drift };
  return [
    ...feedFindings(current, limits, feed),
    ...skillLoss(model, limits, current),
    ...stability(limits, comparison),
  ];
}

function lostRows({ training: { read, rejected } }: Model, limits: GateLimits): Finding[] {
  const reason = `${formatPercent(rejected / read)} of the rows were rejected; the limit is ${limits.rejected}%.`;
  return 100 * rejected > limits.rejected * read ? obstructed('Rows lost', reason) : [];
}

/** Responses that have come apart from their drivers still give a calibrated model, but one that explains nothing. */
function skillLoss(model: Model, { skillLoss: limit }: GateLimits, current: Model): Finding[] {
  if (!model.validation || !current.validation) return [];
  const [skill, earlier] = [model.validation.skill, current.validation.skill];
  // Skill is about half of R squared, whose variance is about 4 R squared over the rows, however many are zeros.
  const chance = 3 * Math.sqrt(2 * earlier * (1 / model.validation.rows + 1 / current.validation.rows));
  if (earlier <= 0 || earlier - Math.max(skill, 0) <= Math.max((limit / 100) * earlier, chance)) return [];
  const figures = `${formatPercent(skill)} of the held-out loss, against ${formatPercent(earlier)}`;
  return obstructed('Skill', `The covariates remove ${figures} under the current model; the limit is ${limit}% less.`);
}

export function stability({ movement }: GateLimits, comparison?: Comparison): Finding[] {
  if (!comparison || comparison.rows <= comparison.onlyAfter) {
    return obstructed('Stability', 'The current model cannot score most of these rows, so the two cannot be compared.');
  }
  const allowed = movement + comparison.expectedChange;
  const text = `The same drivers' scores move by ${formatFixed(comparison.meanAbsoluteChange, 1)} points on average against the current model; the limit is ${formatFixed(allowed, 1)}.`;
  if (comparison.meanAbsoluteChange > allowed) return obstructed('Stability', text);
  return [{ topic: 'Stability', tone: 'good', text }];
}
