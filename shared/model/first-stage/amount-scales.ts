import { TRANSFORMS } from '../../config/transforms.ts';
import { logistic } from '../../numeric/logistic.ts';
import type { MassStage } from './stage.ts';

/** A scale for amounts measured from their origin. `span` is the distance from there to the cap. */
interface AmountScale {
  apply(amount: number, span: number): number;
  invert(value: number, span: number): number;
  /** The log of its derivative. */
  logSlope(amount: number, span: number): number;
}

/** Finite even at 0, where an amount that the sample did not show may lie. */
const log = (amount: number): number => Math.log(Math.max(amount, Number.MIN_VALUE));

export const AMOUNT_SCALES: Readonly<Record<MassStage['scale'], AmountScale>> = {
  identity: { apply: (amount) => amount, invert: (value) => value, logSlope: () => 0 },
  sqrt: {
    apply: (amount) => Math.sqrt(Math.max(amount, 0)),
    invert: TRANSFORMS.sqrt.invert,
    logSlope: (amount) => -log(4 * amount) / 2,
  },
  log: { apply: log, invert: Math.exp, logSlope: (amount) => -log(amount) },
  logit: {
    apply: (amount, span) => log(amount) - log(span - amount),
    invert: (value, span) => span * logistic(value),
    logSlope: (amount, span) => log(span) - log(amount) - log(span - amount),
  },
};
