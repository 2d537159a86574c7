import type { Options } from '../../config/options.ts';
import type { Model } from '../../model/model.ts';
import type { Comparison } from '../monitoring/comparison.ts';
import { points, rejectedPoints, sizeReasons, unitMessages } from '../monitoring/verdicts.ts';
import type { Finding } from './finding.ts';
import { modelFindings } from './model-checks.ts';

/** The gap in the response's distribution that counts, as a multiple of the limit on movement. */
const RESPONSE_REACH = 4;

type GateLimits = Options['gate'];

/** The model that a refit would replace. `comparison` is absent where it cannot read the new rows. */
export interface Incumbent {
  readonly model: Model;
  readonly comparison?: Comparison;
}

const obstructed = (topic: string, obstacles: readonly string[]): Finding[] =>
  obstacles.length > 0 ? [{ topic, tone: 'caution', text: obstacles.join(' '), obstacles }] : [];

/** All that is known of a new model: from its own training, and beside the one that it would replace. */
export function refitFindings(model: Model, limits: GateLimits, incumbent?: Incumbent): Finding[] {
  const own = [
    ...modelFindings(model, limits),
    ...obstructed('Rows lost', rejectionReasons(model, limits, incumbent?.model)),
  ];
  if (!incumbent) return own;
  const moved = obstructed('Stability', movementReasons(model, limits, incumbent.comparison));
  const change = points(incumbent.comparison?.meanAbsoluteChange ?? 0);
  const text = `Against the earlier model, the same drivers’ scores move by ${change} points on average.`;
  return [
    ...own,
    ...obstructed(
      'Size',
      sizeReasons(model.training.read, incumbent.model.training.read, limits, "the current model's"),
    ),
    ...obstructed('Skill', skillReasons(model, limits, incumbent.model)),
    ...(moved.length > 0 ? moved : [{ topic: 'Stability', tone: 'good', text } as const]),
  ];
}

function rejectionReasons(model: Model, limits: GateLimits, current?: Model): string[] {
  // A book that has always lost many rows may go on doing so, and one that never has may not start.
  const allowed = current ? rejectedPoints(current) + limits.extraRejected : limits.rejected;
  if (rejectedPoints(model) <= allowed) return [];
  return [`${points(rejectedPoints(model))}% of the rows were rejected; the limit is ${points(allowed)}%.`];
}

/** Responses that have come apart from their drivers still give a calibrated model, but one that explains nothing. */
function skillReasons(model: Model, { skillLoss }: GateLimits, current: Model): string[] {
  if (!model.validation || !current.validation) return [];
  const [skill, earlier] = [model.validation.skill, current.validation.skill];
  // Skill is about half of R squared, whose variance is about 4 R squared over the rows, however many are zeros.
  const chance = 3 * Math.sqrt(2 * earlier * (1 / model.validation.rows + 1 / current.validation.rows));
  if (earlier <= 0 || earlier - Math.max(skill, 0) <= Math.max((skillLoss / 100) * earlier, chance)) return [];
  return [
    `The covariates remove ${points(100 * skill)}% of the held-out loss, against ${points(100 * earlier)}% under the current model; the limit is ${skillLoss}% less.`,
  ];
}

function movementReasons({ encoding }: Model, { movement }: GateLimits, comparison?: Comparison): string[] {
  if (!comparison || comparison.rows <= comparison.onlyAfter) {
    return ['The current model cannot score most of these rows, so the two cannot be compared.'];
  }
  const { drift, meanAbsoluteChange, expectedChange } = comparison;
  const reasons = unitMessages(drift);
  if (meanAbsoluteChange > movement + expectedChange) {
    reasons.push(
      `The same drivers' scores move by ${points(meanAbsoluteChange)} points on average against the current model; the limit is ${points(movement + expectedChange)}.`,
    );
  }
  // Most scores stay put whatever happens to a mostly-zero response.
  const response = drift.columns.find(({ column }) => column === encoding.response.column);
  const isUnseen = reasons.length === 0 && drift.alarm && response && response.distance > RESPONSE_REACH * movement;
  return isUnseen ? [response.message] : reasons;
}
