import { counted, listed, whole } from '../../wording.ts';
import type { Model } from '../model.ts';
import type { Options } from '../options.ts';
import type { Comparison } from './comparison.ts';
import type { Drift } from './drift.ts';

// Reasons name columns and totals, never a driver's data, so they may go to an alarm.

/** Whether a refit may become current by itself. */
export interface Gate {
  readonly passed: boolean;
  readonly reasons: readonly string[];
}

/** Whether a scoring run's results should wait for a person. */
export interface Hold {
  readonly held: boolean;
  readonly reasons: readonly string[];
}

const points = (value: number): string => value.toFixed(1);
const rejectedPoints = ({ training }: Model): number => (100 * training.rejected) / training.read;

const unitMessages = ({ columns }: Drift): string[] =>
  columns.filter(({ kind }) => kind === 'units').map(({ message }) => message);

/** The gap in the response's distribution that counts, as a multiple of the limit on movement. */
const RESPONSE_REACH = 4;

type GateLimits = Options['gate'];

/** `comparison` is absent where the current model cannot read the new rows. */
export function gateOf(model: Model, limits: GateLimits, current?: { model: Model; comparison?: Comparison }): Gate {
  const reasons = [
    ...calibrationReasons(model, limits),
    ...rejectionReasons(model, limits, current?.model),
    ...(current
      ? [
          ...shrinkageReasons(model, limits, current.model),
          ...skillReasons(model, limits, current.model),
          ...movementReasons(model, limits, current.comparison),
        ]
      : []),
  ];
  return { passed: reasons.length === 0, reasons };
}

function calibrationReasons({ validation }: Model, { miscalibration }: GateLimits): string[] {
  if (!validation) return ['The model was not validated: there are too few rows, or evidence is off.'];
  if (validation.miscalibration <= miscalibration) return [];
  return [
    `Held-out coverage misses its level by ${points(validation.miscalibration)} points beyond sampling error; the limit is ${miscalibration}.`,
  ];
}

function rejectionReasons(model: Model, limits: GateLimits, current?: Model): string[] {
  // A book that has always lost many rows may go on doing so, and one that never has may not start.
  const allowed = current ? rejectedPoints(current) + limits.extraRejected : limits.rejected;
  if (rejectedPoints(model) <= allowed) return [];
  return [`${points(rejectedPoints(model))}% of the rows were rejected; the limit is ${points(allowed)}%.`];
}

/** The other checks allow for sampling error, so a truncated file would pass them the more easily. */
function shrinkageReasons({ training }: Model, { shrinkage }: GateLimits, current: Model): string[] {
  if (100 * (current.training.read - training.read) <= shrinkage * current.training.read) return [];
  return [
    `The refit read ${counted(training.read, 'row')}, against ${whole(current.training.read)} for the current model; the limit is ${shrinkage}% fewer.`,
  ];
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

export interface Batch {
  readonly read: number;
  readonly rejected: number;
  readonly previousRows?: number;
  readonly drift: Drift;
}

export function holdOf(model: Model, limits: Options['hold'], { read, rejected, previousRows, drift }: Batch): Hold {
  const reasons = unitMessages(drift);
  if (drift.scores.drifted) {
    const moved = drift.columns.map(({ column }) => `"${column}"`);
    const hint = moved.length > 0 && reasons.length === 0 ? ` Columns that have moved: ${listed(moved)}.` : '';
    reasons.push(`The scores' distribution is ${points(drift.scores.distance)} points from that at training.${hint}`);
  }
  if ((100 * rejected) / read - rejectedPoints(model) >= limits.extraRejected && rejected > 0) {
    reasons.push(
      `${points((100 * rejected) / read)}% of the rows were rejected, against ${points(rejectedPoints(model))}% at training.`,
    );
  }
  if (previousRows && read < previousRows && 100 * (previousRows - read) >= limits.shrinkage * previousRows) {
    reasons.push(
      `The book has ${counted(read, 'row')}, ${points(100 - (100 * read) / previousRows)}% fewer than the previous run's ${whole(previousRows)}.`,
    );
  }
  return { held: reasons.length > 0, reasons };
}
