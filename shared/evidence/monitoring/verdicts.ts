import type { Options } from '../../config/options.ts';
import type { Model } from '../../model/model.ts';
import { counted, listed, whole } from '../../wording.ts';
import type { Drift } from './drift.ts';

// Reasons name columns and totals, never a driver's data, so they may go to an alarm.

/** Whether a scoring run's results should wait for a person. */
export interface Hold {
  readonly held: boolean;
  readonly reasons: readonly string[];
}

export const points = (value: number): string => value.toFixed(1);
export const rejectedPoints = ({ training }: Model): number => (100 * training.rejected) / training.read;

export const unitMessages = ({ columns }: Drift): string[] =>
  columns.filter(({ kind }) => kind === 'units').map(({ message }) => message);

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
  if (previousRows) reasons.push(...sizeReasons(read, previousRows, limits, "the previous run's"));
  return { held: reasons.length > 0, reasons };
}

/** A book that shrinks sharply has lost a part, and one that grows sharply may hold two copies of itself. */
export function sizeReasons(
  rows: number,
  earlier: number,
  { shrinkage, growth }: Pick<Options['hold'], 'shrinkage' | 'growth'>,
  whose: string,
): string[] {
  const [limit, way] = rows < earlier ? [shrinkage, 'fewer'] : [growth, 'more'];
  const change = (100 * Math.abs(rows - earlier)) / earlier;
  if (change === 0 || change < limit) return [];
  return [`The book has ${counted(rows, 'row')}, ${points(change)}% ${way} than ${whose} ${whole(earlier)}.`];
}
