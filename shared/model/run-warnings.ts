import { counted, whole } from '../wording.ts';
import type { Metrics } from './metrics.ts';
import type { Model } from './model.ts';

/** Losing this share of the rows is said loudly. */
export const MANY_REJECTED = 0.05;

export interface RunFindings extends Pick<Metrics, 'rows' | 'rejections' | 'flags' | 'drift' | 'claims'> {
  readonly repeatedIds: { readonly ids: number; readonly rows: number };
}

/** What a reviewer should know of the rows just read. */
export function runWarnings(
  { encoding }: Model,
  { rows, rejections, flags, drift, claims, repeatedIds }: RunFindings,
): string[] {
  const warnings: string[] = [];
  if (rows.rejected >= MANY_REJECTED * rows.read) {
    const [{ column, reason, rows: commonest }] = rejections;
    warnings.push(
      `MANY ROWS WERE REJECTED: ${whole(rows.rejected)} of ${whole(rows.read)} (${Math.round((100 * rows.rejected) / rows.read)}%) have no score. ` +
        `${whole(commonest)} went for one reason: ${column || 'row'}: ${reason}. See rejected.csv.`,
    );
  }
  warnings.push(...(drift?.columns.filter(({ kind }) => kind === 'units').map(({ message }) => message) ?? []));
  if (repeatedIds.ids > 0) {
    warnings.push(
      `${counted(repeatedIds.ids, 'repeated id')}, on ${whole(repeatedIds.rows)} rows (a blank id counts as one). Every such row is scored.`,
    );
  }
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
  if (claims && claims.rows < rows.scored) {
    warnings.push(
      `The claims lift leaves out ${counted(rows.scored - claims.rows, 'row')} without a usable claim count and exposure.`,
    );
  }
  return warnings;
}
