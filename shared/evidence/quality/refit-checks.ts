import type { Options } from '../../config/options.ts';
import type { Model } from '../../model/model.ts';
import type { Comparison } from '../monitoring/comparison.ts';
import { formatFixed, formatPercent } from '../report/numbers.ts';
import { feedFindings } from './feed-checks.ts';
import type { Finding } from './finding.ts';
import { modelFindings } from './model-checks.ts';

type GateLimits = Options['gate'];

/** The model that a refit would replace. `comparison` is absent where it cannot read the new rows. */
export interface Incumbent {
  readonly model: Model;
  readonly comparison?: Comparison;
}

const obstructed = (topic: string, reason: string): Finding[] => [
  { topic, tone: 'caution', text: reason, obstacles: [reason] },
];

/** All that is known of a new model: from its own training, and beside the one that it would replace. */
export function refitFindings(model: Model, limits: GateLimits, incumbent?: Incumbent): Finding[] {
  const own = modelFindings(model, limits);
  if (!incumbent) return [...own, ...lostRows(model, limits)];
  // A refit would make a broken feed the new normal, so it waits wherever scoring its rows would have been held.
  const feed = { ...model.training, previousRows: incumbent.model.training.read, drift: incumbent.comparison?.drift };
  return [
    ...own,
    ...feedFindings(incumbent.model, limits, feed).map(
      (finding): Finding => (finding.tone === 'bad' ? { ...finding, tone: 'caution' } : finding),
    ),
    ...skillLoss(model, limits, incumbent.model),
    ...stability(limits, incumbent.comparison),
  ];
}

function lostRows({ training: { read, rejected } }: Model, limits: GateLimits): Finding[] {
  if (100 * rejected <= limits.rejected * read) return [];
  return obstructed(
    'Rows lost',
    `${formatPercent(rejected / read)} of the rows were rejected; the limit is ${limits.rejected}%.`,
  );
}

/** Responses that have come apart from their drivers still give a calibrated model, but one that explains nothing. */
function skillLoss(model: Model, { skillLoss: limit }: GateLimits, current: Model): Finding[] {
  if (!model.validation || !current.validation) return [];
  const [skill, earlier] = [model.validation.skill, current.validation.skill];
  // Skill is about half of R squared, whose variance is about 4 R squared over the rows, however many are zeros.
  const chance = 3 * Math.sqrt(2 * earlier * (1 / model.validation.rows + 1 / current.validation.rows));
  if (earlier <= 0 || earlier - Math.max(skill, 0) <= Math.max((limit / 100) * earlier, chance)) return [];
  return obstructed(
    'Skill',
    `The covariates remove ${formatPercent(skill)} of the held-out loss, against ${formatPercent(earlier)} under the current model; the limit is ${limit}% less.`,
  );
}

export function stability({ movement }: GateLimits, comparison?: Comparison): Finding[] {
  if (!comparison || comparison.rows <= comparison.onlyAfter) {
    return obstructed('Stability', 'The current model cannot score most of these rows, so the two cannot be compared.');
  }
  const allowed = movement + comparison.expectedChange;
  const text = `The same drivers' scores move by ${formatFixed(comparison.meanAbsoluteChange, 1)} points on average against the current model; the limit is ${formatFixed(allowed, 1)}.`;
  return comparison.meanAbsoluteChange > allowed
    ? obstructed('Stability', text)
    : [{ topic: 'Stability', tone: 'good', text }];
}
