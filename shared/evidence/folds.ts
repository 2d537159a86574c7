import { type LabelCells, labelsOf } from '../model/encoding/cells.ts';
import type { Encoder } from '../model/encoding/encoder.ts';
import { THIN_CATEGORY } from '../model/encoding/encoding.ts';
import { type Observations, takeObservations } from '../model/encoding/observations.ts';
import { isFitted } from '../model/first-stage/stage.ts';
import { unitHash } from '../numeric/hash.ts';
import { fitQuantiles } from '../quantile/fit-quantiles.ts';

export interface Fold {
  readonly training: Int32Array;
  readonly heldOut: Int32Array;
}

/** The sample's rows that checks look at: enough for a standard error of a third of a point. */
export function checkedRows(rows: number, columns: number): Int32Array {
  const share = Math.max(20_000, 200 * columns) / rows;
  const picked = new Int32Array(rows);
  let count = 0;
  for (let row = 0; row < rows; row++) if (unitHash(row) < share) picked[count++] = row;
  return picked.subarray(0, count);
}

/** Every `count`-th row from the `fold`-th on is held out. */
function split(rows: Int32Array, fold: number, count: number): Fold {
  const heldOut = new Int32Array(Math.max(Math.ceil((rows.length - fold) / count), 0));
  const training = new Int32Array(rows.length - heldOut.length);
  for (let k = 0, held = 0; k < rows.length; k++) {
    if (k % count === fold) heldOut[held++] = rows[k];
    else training[k - held] = rows[k];
  }
  return { training, heldOut };
}

/** Drivers without real peers are flagged when scored, and would only add noise here. */
function withPeers({ training, heldOut }: Fold, { codes, keys }: LabelCells): Fold {
  const counts = new Int32Array(keys.length);
  for (let k = 0; k < training.length; k++) counts[codes[training[k]]]++;
  return { training, heldOut: heldOut.filter((row) => counts[codes[row]] >= THIN_CATEGORY / 2) };
}

/** Empty when there are too few rows to hold any out. */
export function foldsOf({ response, covariates }: Observations, { encoding, columns }: Encoder): Fold[] {
  const rows = checkedRows(response.length, columns);
  // Half of a large sample fits as well as all of it; a small one cannot spare so many.
  const count = rows.length > 1000 * columns ? 2 : 5;
  const categories = encoding.variables.flatMap((variable, k) =>
    variable.kind === 'category' && !variable.coded ? [labelsOf(covariates[k])] : [],
  );
  const folds = Array.from({ length: count }, (_, fold) => categories.reduce(withPeers, split(rows, fold, count)));
  return folds.every(
    ({ training, heldOut }) =>
      training.filter((row) => isFitted(encoding.stage, response[row])).length > 2 * columns && heldOut.length > 0,
  )
    ? folds
    : [];
}

/** For each fold, the exact coefficients at each percentile. */
export function fitFolds(sample: Observations, encoder: Encoder, percentiles: readonly number[]): Float64Array[][] {
  return foldsOf(sample, encoder).map(({ training }) => {
    return fitQuantiles(
      encoder.anchorDesign(takeObservations(sample, training)),
      percentiles.map((percentile) => percentile / 100),
    ).coefficients;
  });
}
