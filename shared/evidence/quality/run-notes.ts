import type { Model } from '../../model/model.ts';
import { counted, whole } from '../../wording.ts';
import type { Metrics } from '../metrics.ts';
import { TRIPS_ADVICE } from './feed-checks.ts';

export interface RunFacts extends Pick<Metrics, 'task' | 'rows' | 'flags' | 'claims'> {
  readonly repeatedIds: { readonly ids: number; readonly rows: number };
}

/** Facts about the rows just read that a reviewer should know. They pass no judgement: run-checks.ts does that. */
export function runNotes(
  { encoding, training }: Model,
  { task, rows, flags, claims, repeatedIds }: RunFacts,
): string[] {
  const warnings: string[] = [];
  if (repeatedIds.ids > 0) {
    warnings.push(
      `${counted(repeatedIds.ids, 'repeated id')}, on ${whole(repeatedIds.rows)} rows (a blank id counts as one). Every such row is scored. ${TRIPS_ADVICE}`,
    );
  }
  if (task === 'fit' && training.repeated)
    warnings.push(
      `An id is repeated in ${counted(training.repeated, 'row')}, each fitted as a driver. ${TRIPS_ADVICE}`,
    );
  if (flags.floored > 0) {
    const { column, floor = 0 } = encoding.response;
    warnings.push(
      `${column} is 0 or near it in ${counted(flags.floored, 'row')}. Under log it counts as ${Number(floor.toPrecision(4))} there, and the rows are flagged.`,
    );
  }
  if (flags.extrapolated >= 0.01 * rows.scored && flags.extrapolated > 0) {
    warnings.push(
      `The covariates lie outside those seen in training in ${counted(flags.extrapolated, 'row')}, flagged as extrapolated.`,
    );
  }
  if (flags.new_category > 0) {
    warnings.push(
      `A category not seen in training is in ${counted(flags.new_category, 'row')}, scored as the average one and flagged new_category.`,
    );
  }
  if (claims && claims.rows < rows.scored) {
    warnings.push(
      `The claims lift leaves out ${counted(rows.scored - claims.rows, 'row')} without a usable claim count and exposure.`,
    );
  }
  return warnings;
}
