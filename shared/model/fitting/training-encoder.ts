import { type EncodedRows, Encoder } from '../encoding/encoder.ts';
import { type Encoding, shiftedVariables } from '../encoding/encoding.ts';
import { predict, termSums } from '../first-stage/predictors.ts';
import { countOf } from '../first-stage/stage.ts';
import type { Derivatives } from './credibility.ts';
import { counting, huber } from './likelihoods.ts';

// A training row has pulled its category's shift towards itself, and so lies nearer to it than a new driver would.
// Anchors fitted to such rows would spread new drivers' scores too widely. So they see each row with its pull undone.

/** What it takes to undo a row's pull. */
export interface Influence {
  /** For each variable with shifts, as in `FittedShifts`. */
  readonly gains: readonly (readonly number[])[];
  /** The regression that gave the shifts, unless it is a count's own. */
  readonly smooth?: { readonly coefficients: readonly number[]; readonly spread: number };
}

export interface TrainingEncoding {
  readonly encoding: Encoding;
  readonly influence?: Influence;
}

/** Encodes training rows as if each were new. */
export function trainingEncoder({ encoding, influence }: TrainingEncoding): Encoder {
  if (!influence) return new Encoder(encoding);
  const variables = shiftedVariables(encoding);
  return new Encoder(encoding, (rows) => {
    const { slopes, informations } = derivativesOf(encoding, influence, rows);
    return slopes.map((slope, i) => {
      let gain = 0;
      for (let k = 0; k < variables.length; k++) gain += influence.gains[k][rows.categories[variables[k]][i]];
      gain *= rows.weights ? rows.weights[i] : 1;
      // One step of Newton's method from the fit with the row to the fit without it.
      return (gain * slope) / Math.max(1 - gain * informations[i], 0.02);
    });
  });
}

function derivativesOf({ stage }: Encoding, { smooth }: Influence, rows: EncodedRows): Derivatives {
  const { y, law } = rows;
  if (stage?.kind === 'count')
    return counting(stage).derivatives(
      y.map((response) => Math.round(countOf(stage, response))),
      predict(rows, stage.mean),
    );
  const shifted = law ? y.map((response, row) => law.fitted(row, response, 0.5)) : y;
  return huber(smooth?.spread ?? 1).derivatives(shifted, termSums(rows, smooth?.coefficients ?? []));
}
