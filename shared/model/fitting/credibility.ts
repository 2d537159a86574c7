import { dot, sum } from '../../numeric/vectors.ts';
import { THIN_CATEGORY } from '../encoding/encoding.ts';
import type { Shifts } from '../first-stage/stage.ts';

/** The first two derivatives of each row's log-likelihood by its predictor. The second is its expectation, negated. */
export interface Derivatives {
  readonly slopes: Float64Array;
  readonly informations: Float64Array;
}

/** `gains` say how far each category's shift moves for one unit of a row's weighted slope. */
export interface FittedShifts extends Shifts {
  readonly gains?: readonly number[];
}

const SCORING_STEPS = 30;

/** `CategorySums` as plain data. */
export type CategoryTotals = Pick<CategorySums, 'slopes' | 'informations' | 'spreads' | 'squares' | 'rows'>;

/** What some rows say of each category of one variable, beyond its present shift. */
export class CategorySums {
  readonly slopes: Float64Array;
  readonly informations: Float64Array;
  /** With the weights squared, for the variance of a weighted mean. */
  readonly spreads: Float64Array;
  squares = 0;
  rows = 0;

  constructor(categories: number) {
    this.slopes = new Float64Array(categories);
    this.informations = new Float64Array(categories);
    this.spreads = new Float64Array(categories);
  }

  add(indices: Int32Array, { slopes, informations }: Derivatives, weights?: Float64Array): this {
    for (let i = 0; i < indices.length; i++) {
      const weight = weights ? weights[i] : 1;
      this.slopes[indices[i]] += weight * slopes[i];
      this.informations[indices[i]] += weight * informations[i];
      this.spreads[indices[i]] += weight * weight * informations[i];
      this.squares += (weight * slopes[i]) ** 2;
      this.rows += +(informations[i] > 0);
    }
    return this;
  }

  merge(other: CategoryTotals): void {
    for (const field of ['slopes', 'informations', 'spreads'] as const)
      for (let k = 0; k < this[field].length; k++) this[field][k] += other[field][k];
    this.squares += other.squares;
    this.rows += other.rows;
  }

  /**
   * Bühlmann and Straub's shifts, one step of Fisher's scoring on from `present`, and no further than `stride`.
   * `collective` is the effect that all categories share, which belongs in the intercept.
   */
  credible(present: FittedShifts, stride: number): { shifts: FittedShifts; collective: number; movement: number } {
    const seen = [...this.informations.keys()].filter((k) => this.informations[k] > 1e-12);
    const own = seen.map((k) => present.values[k] + this.slopes[k] / this.informations[k]);
    const perRow = sum(this.spreads) / this.rows;
    // The present shifts have absorbed some of the noise: one row's worth for each whole credibility.
    const { priorRows = Infinity } = present;
    const absorbed = sum(seen.map((k) => 1 / (1 + (priorRows * perRow) / this.spreads[k])));
    const dispersion = this.squares / perRow / Math.max(this.rows - absorbed, 1);
    const noises = seen.map((k) => (dispersion * this.spreads[k]) / this.informations[k] ** 2);
    const rowNoise = (dispersion * perRow) / (sum(this.informations) / this.rows) ** 2;
    const { collective, variance } = betweenCategories(own, noises, rowNoise);

    const values = present.values.map(() => 0);
    const gains = present.values.map(() => 0);
    let movement = 0;
    seen.forEach((k, n) => {
      const credibility = variance / (variance + noises[n]) || 0;
      const wanted = credibility * (own[n] - collective);
      gains[k] = credibility / this.informations[k];
      const step = Math.min(Math.max(wanted - present.values[k], -stride), stride);
      values[k] = present.values[k] + step;
      movement += (step + collective) ** 2 / noises[n] || 0;
    });
    const shifts = {
      variable: present.variable,
      values,
      gains,
      priorRows: variance > 0 ? rowNoise / variance : undefined,
    };
    return {
      shifts,
      collective: Math.min(Math.max(collective, -stride), stride),
      movement: movement / (seen.length || 1),
    };
  }
}

/**
 * The mean and the variance of the categories' true effects, from estimates of known noise. Each counts by its precision,
 * but a thin one never as much as a filled one: else a lone, extreme driver would be taken for an extreme category.
 */
function betweenCategories(
  own: readonly number[],
  noises: readonly number[],
  rowNoise: number,
): { collective: number; variance: number } {
  let [collective, variance] = [0, 0];
  if (own.length < 2 || !(rowNoise > 0)) return { collective, variance };
  for (let step = 0; step < SCORING_STEPS; step++) {
    const precisions = noises.map((noise) => 1 / (Math.min(variance, rowNoise / THIN_CATEGORY) + noise));
    const total = sum(precisions);
    collective = dot(precisions, own) / total;
    // Each estimate has pulled the mean towards itself, which leaves it only this much of its distance.
    const kept = precisions.map((precision) => 1 - precision / total);
    const excesses = own.map((value, k) => precisions[k] ** 2 * ((value - collective) ** 2 - kept[k] * noises[k]));
    const next = Math.max(sum(excesses) / sum(kept.map((share, k) => share * precisions[k] ** 2)), 0);
    if (Math.abs(next - variance) <= 1e-4 * variance) break;
    variance = next;
  }
  return { collective, variance };
}
