import { logistic } from '../../numeric/logistic.ts';
import { AMOUNT_SCALES } from './amount-scales.ts';
import type { PeerLaw, Shares } from './peer-law.ts';
import type { QuantileCurve } from './quantile-curve.ts';
import type { MassStage } from './stage.ts';

/** For each row, the log odds of the floor and of the cap, and its shift on the anchors' scale. */
export interface MassPredictions {
  readonly floor?: Float64Array;
  readonly cap?: Float64Array;
  readonly offsets?: Float64Array;
}

/** A chance of the floor, a chance of the cap, and between them the anchors' quantiles. */
export class MassLaw implements PeerLaw {
  private readonly predictions: MassPredictions;
  private readonly scale: (typeof AMOUNT_SCALES)[MassStage['scale']];
  private readonly origin: number;
  private readonly floor: number;
  private readonly cap: number;
  private readonly least: number;

  /** No quantile is under `least`. */
  constructor({ floor, cap, scale, origin }: MassStage, predictions: MassPredictions, least = -Infinity) {
    this.predictions = predictions;
    this.scale = AMOUNT_SCALES[scale];
    this.origin = origin;
    this.floor = floor?.value ?? -Infinity;
    this.cap = cap?.value ?? Infinity;
    this.least = Math.max(least, this.floor);
  }

  fitted(row: number, response: number): number {
    if (response <= this.floor || response >= this.cap) return Number.NaN;
    return this.scale.apply(response - this.origin, this.cap - this.origin) - (this.predictions.offsets?.[row] ?? 0);
  }

  locate(row: number, response: number, curve: QuantileCurve, shares: Shares): void {
    const atFloor = this.chanceOf(this.predictions.floor, row);
    const between = (1 - atFloor) * (1 - this.chanceOf(this.predictions.cap, row));
    const value = this.fitted(row, response);
    if (response >= this.cap) {
      shares.under = response > this.cap ? 1 : atFloor + between;
      shares.upTo = 1;
    } else if (response <= this.floor) {
      shares.under = 0;
      shares.upTo = response < this.floor ? 0 : atFloor;
    } else {
      shares.under = response <= this.least ? 0 : atFloor + between * curve.shareUnder(value);
      shares.upTo = atFloor + between * curve.shareUpTo(value);
    }
  }

  quantile(row: number, share: number, curve: QuantileCurve): number {
    const atFloor = this.chanceOf(this.predictions.floor, row);
    const inner = (share - atFloor) / ((1 - atFloor) * (1 - this.chanceOf(this.predictions.cap, row)));
    if (!(inner > 0)) return this.floor;
    if (inner >= 1) return this.cap;
    const value = curve.quantile(inner) + (this.predictions.offsets?.[row] ?? 0);
    return Math.min(Math.max(this.origin + this.scale.invert(value, this.cap - this.origin), this.least), this.cap);
  }

  private chanceOf(logOdds: Float64Array | undefined, row: number): number {
    return logOdds ? logistic(logOdds[row]) : 0;
  }
}
