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

/** `comparison` is absent where the current model cannot read the new rows. */
export function gateOf(
  model: Model,
  limits: Options['gate'],
  current?: { model: Model; comparison?: Comparison },
): Gate {
  const reasons: string[] = [];
  if (!model.validation) reasons.push('The model was not validated: there are too few rows, or evidence is off.');
  else if (model.validation.miscalibration > limits.miscalibration) {
    reasons.push(
      `Held-out coverage misses its level by ${points(model.validation.miscalibration)} points beyond sampling error; the limit is ${limits.miscalibration}.`,
    );
  }
  // A book that has always lost many rows may go on doing so.
  const allowedRejected = Math.max(limits.rejected, current ? rejectedPoints(current.model) + limits.rejected / 4 : 0);
  if (rejectedPoints(model) > allowedRejected) {
    reasons.push(
      `${points(rejectedPoints(model))}% of the rows were rejected; the limit is ${points(allowedRejected)}%.`,
    );
  }
  if (current) reasons.push(...movementReasons(current.comparison, limits.movement));
  return { passed: reasons.length === 0, reasons };
}

function movementReasons(comparison: Comparison | undefined, limit: number): string[] {
  if (!comparison || comparison.rows <= comparison.onlyAfter) {
    return ['The current model cannot score most of these rows, so the two cannot be compared.'];
  }
  const allowed = limit + comparison.expectedChange;
  if (comparison.meanAbsoluteChange <= allowed) return [];
  return [
    `The same drivers' scores move by ${points(comparison.meanAbsoluteChange)} points on average against the current model; the limit is ${points(allowed)}.`,
  ];
}

export interface Batch {
  readonly read: number;
  readonly rejected: number;
  readonly previousRows?: number;
  readonly drift: Drift;
}

export function holdOf(model: Model, limits: Options['hold'], { read, rejected, previousRows, drift }: Batch): Hold {
  const reasons = drift.columns.filter(({ kind }) => kind === 'units').map(({ message }) => message);
  if (drift.scores.drifted)
    reasons.push(`The scores' distribution is ${points(drift.scores.distance)} points from that at training.`);
  if ((100 * rejected) / read - rejectedPoints(model) >= limits.extraRejected && rejected > 0) {
    reasons.push(
      `${points((100 * rejected) / read)}% of the rows were rejected, against ${points(rejectedPoints(model))}% at training.`,
    );
  }
  if (previousRows && read < previousRows && 100 * (previousRows - read) >= limits.shrinkage * previousRows) {
    reasons.push(
      `The book has ${read} rows, ${points(100 - (100 * read) / previousRows)}% fewer than the previous run's ${previousRows}.`,
    );
  }
  return { held: reasons.length > 0, reasons };
}
