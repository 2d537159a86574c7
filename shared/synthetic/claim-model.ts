import { countUpTo, quantileOfSorted } from '../numeric/order-statistics.ts';
import type { Random } from '../numeric/random.ts';
import { allRows, rowsWhere } from '../numeric/row-lists.ts';
import { columnValues } from './column-values.ts';
import type { Claims } from './derived-columns.ts';
import {
  BERNOULLI,
  type Examples,
  GAMMA,
  type Inputs,
  type NetworkSettings,
  type TrainedNetwork,
  trainNetwork,
} from './networks/network-training.ts';
import { balancedUniforms, stratifiedUniforms, takeRows } from './sampling.ts';
import { mean, missingShare } from './summaries.ts';
import { LEAST_GROUP } from './table.ts';
import { ValueCurve } from './value-curve.ts';

/** The classifiers ask: at least 1, 2, 3 claims? */
const CASCADE = [1, 2, 3];
/** Inputs are held within this many standard deviations, so that an outlier cannot run away with a prediction. */
const INPUT_LIMIT = 5;
const TRIAL_AMOUNTS = 100_000;

/** Policies as points of the feature space, row-major. */
export interface Policies {
  readonly points: Float32Array;
  readonly rows: number;
  readonly exposures?: Float64Array;
}

export interface NetworkSummary extends NetworkSettings {
  readonly predicts: string;
  readonly rows: number;
  /** For each network averaged. 0 where there were too few cases, and only the mean was fitted. */
  readonly epochs: readonly number[];
}

/** Ascending, with the largest few replaced by their mean: the total stays, and no one's extreme does. */
function topCoded(values: Float64Array): Float64Array {
  const sorted = values.toSorted();
  return sorted.fill(mean(sorted.subarray(-LEAST_GROUP)), -LEAST_GROUP);
}

/** An amount per claim, from the mean that the network predicts and a level in (0, 1). */
type AmountLaw = (expected: number, level: number) => number;

/**
 * The mean times a real amount's ratio to its own mean. Those products have neither the real amounts' tail nor their
 * fixed sums, such as an excess, so each is exchanged for the real amount at the same rank, or its stand-in if it is rare.
 */
function amountLaw(amounts: Float64Array, means: Float64Array, random: Random): AmountLaw {
  const ratios = amounts.map((amount, i) => amount / means[i]).sort();
  const product: AmountLaw = (expected, level) => expected * quantileOfSorted(ratios, level);
  const trials = stratifiedUniforms(TRIAL_AMOUNTS, random).map((level, i) => product(means[i % means.length], level));
  const [ranked, column] = [trials.sort(), columnValues(amounts)];
  const [places, curve] = [column.places.toSorted(), new ValueCurve(column, Math.min(LEAST_GROUP, amounts.length))];
  return (expected, level) => {
    const rank = (countUpTo(ranked, product(expected, level)) / (ranked.length + 1)) * places.length;
    return curve.valueFor(places[Math.floor(rank)], rank % 1);
  };
}

/** Gives a drawn amount the source's bounds and its grid. */
function amountFinisher(amounts: Float64Array): (amount: number, chance: number) => number {
  const sorted = amounts.toSorted();
  const [largest, large] = [sorted[sorted.length - 1], topCoded(sorted)[sorted.length - 1]];
  const least = mean(sorted.subarray(0, LEAST_GROUP));
  const curve = new ValueCurve(columnValues(sorted), LEAST_GROUP);
  return (amount, chance) =>
    curve.settle(amount >= largest ? large + chance * (largest - large) : Math.max(amount, least));
}

/** The paper's networks: a cascade of classifiers for the number of claims, then the amount given that number. */
export class ClaimModel {
  readonly networks: NetworkSummary[] = [];
  readonly #source: Claims;
  readonly #random: Random;
  readonly #choose: (examples: Examples) => NetworkSettings;
  readonly #exposure: { least: number; usual: number };
  readonly #cascade: TrainedNetwork[] = [];
  /** The source's counts from the cascade's last step up. */
  readonly #highCounts: Float64Array;
  readonly #severity?: {
    isPaid: TrainedNetwork;
    perClaim: TrainedNetwork;
    amountAt: AmountLaw;
    finish: (amount: number, chance: number) => number;
  };

  /** `choose` gives a network's hyperparameters. */
  constructor(policies: Policies, claims: Claims, choose: (examples: Examples) => NetworkSettings, random: Random) {
    const { counts, amounts } = claims;
    [this.#source, this.#choose, this.#random] = [claims, choose, random];
    const exposures = policies.exposures?.filter((exposure) => exposure > 0) ?? new Float64Array();
    this.#exposure = { least: exposures.reduce((a, b) => Math.min(a, b), Infinity), usual: mean(exposures) };
    for (const step of CASCADE) {
      const rows = rowsWhere(policies.rows, (row) => counts[row] >= step - 1);
      const y = Float64Array.from(rows, (row) => Number(counts[row] >= step));
      if (!y.includes(1)) break;
      const inputs = this.#countInputs(policies, rows);
      this.#cascade.push(this.#train(`claim count of at least ${step}`, { ...inputs, y, likelihood: BERNOULLI }));
    }
    this.#highCounts = topCoded(counts.filter((count) => count >= CASCADE.length)).map(Math.round);
    if (amounts) this.#severity = this.#trainSeverity(policies, counts, amounts);
  }

  /** Each policy's expected number of claims. */
  expectedCounts(policies: Policies): Float64Array {
    const inputs = this.#countInputs(policies, allRows(policies.rows));
    const expected = new Float64Array(policies.rows);
    const reached = new Float64Array(policies.rows).fill(1);
    for (const [step, network] of this.#cascade.entries()) {
      const claims = step + 1 < CASCADE.length ? 1 : mean(this.#highCounts) - step;
      network.predict(inputs).forEach((chance, row) => {
        reached[row] *= chance;
        expected[row] += claims * reached[row];
      });
    }
    return expected;
  }

  /** The expected amount per claim of some policies, where they are paid. */
  expectedSeverities(policies: Policies, counts: Float64Array, rows: Int32Array): Float64Array | undefined {
    return this.#severity?.perClaim.predict(amountInputs(policies, counts, rows));
  }

  draw(policies: Policies): Claims {
    const counts = new Float64Array(policies.rows);
    let rows = allRows(policies.rows);
    for (const [step, network] of this.#cascade.entries()) {
      rows = this.#drawSuccesses(network.predict(this.#countInputs(policies, rows)), rows);
      for (const row of rows) counts[row] = step + 1;
    }
    if (this.#cascade.length === CASCADE.length) {
      for (const row of rows) counts[row] = this.#highCounts[this.#random.below(this.#highCounts.length)];
    }
    const amounts = this.#source.amounts && this.#drawAmounts(policies, counts);
    this.#blankOut(counts, amounts);
    return { counts, amounts, exposures: policies.exposures };
  }

  #train(predicts: string, examples: Examples): TrainedNetwork {
    const settings = this.#choose(examples);
    const network = trainNetwork(examples, settings, this.#random);
    this.networks.push({ predicts, rows: examples.y.length, epochs: network.epochs, ...settings });
    return network;
  }

  #trainSeverity(policies: Policies, counts: Float64Array, amounts: Float64Array) {
    const claimed = rowsWhere(policies.rows, (row) => counts[row] > 0 && amounts[row] >= 0);
    const paid = claimed.filter((row) => amounts[row] > 0);
    if (paid.length === 0) return undefined;
    const isPaid = this.#train('an amount above 0', {
      ...amountInputs(policies, counts, claimed),
      y: Float64Array.from(claimed, (row) => Number(amounts[row] > 0)),
      likelihood: BERNOULLI,
    });
    const inputs = amountInputs(policies, counts, paid);
    const y = Float64Array.from(paid, (row) => amounts[row] / counts[row]);
    const perClaim = this.#train('amount per claim', { ...inputs, y, likelihood: GAMMA });
    const amountAt = amountLaw(y, perClaim.predict(inputs), this.#random);
    return { isPaid, perClaim, amountAt, finish: amountFinisher(takeRows(amounts, 1, paid)) };
  }

  /** The odds of a claim start in proportion to the exposure, which is also a feature. */
  #countInputs(policies: Policies, rows: Int32Array): Inputs {
    const { least, usual } = this.#exposure;
    const offsets = Float64Array.from(rows, (row) => {
      const exposure = policies.exposures?.[row] ?? Number.NaN;
      return Math.log(Math.max(exposure, least) / usual) || 0;
    });
    return { x: limitedPoints(policies, rows, 0), offsets };
  }

  #drawSuccesses(chances: Float64Array, rows: Int32Array): Int32Array {
    const draws = balancedUniforms(chances, this.#random);
    return rows.filter((_, i) => draws[i] < chances[i]);
  }

  #drawAmounts(policies: Policies, counts: Float64Array): Float64Array {
    const amounts = new Float64Array(policies.rows);
    if (!this.#severity) return amounts;
    const { isPaid, perClaim, amountAt, finish } = this.#severity;
    const claimed = rowsWhere(policies.rows, (row) => counts[row] > 0);
    const paid = this.#drawSuccesses(isPaid.predict(amountInputs(policies, counts, claimed)), claimed);
    const means = perClaim.predict(amountInputs(policies, counts, paid));
    balancedUniforms(means, this.#random).forEach((level, i) => {
      const amount = counts[paid[i]] * amountAt(means[i], level);
      amounts[paid[i]] = finish(amount, this.#random.uniform());
    });
    return amounts;
  }

  /** Leaves claims missing as often as the source does, given whether the count is missing, 0 or more. */
  #blankOut(counts: Float64Array, amounts?: Float64Array): void {
    const blank = (values: Float64Array, rows: Int32Array, share: number): void => {
      if (!(share > 0)) return;
      for (const row of this.#drawSuccesses(new Float64Array(rows.length).fill(share), rows)) values[row] = Number.NaN;
    };
    const real = this.#source;
    blank(counts, allRows(counts.length), missingShare(real.counts));
    if (!amounts || !real.amounts) return;
    for (const sign of [Number.NaN, 0, 1]) {
      const alike = (some: Float64Array) => rowsWhere(some.length, (row) => Object.is(Math.sign(some[row]), sign));
      blank(amounts, alike(counts), missingShare(takeRows(real.amounts, 1, alike(real.counts))));
    }
  }
}

/** Some rows' points, with room for `extra` inputs after each. */
function limitedPoints({ points, rows: all }: Policies, rows: Int32Array, extra: number): Float32Array {
  const width = points.length / all;
  const x = new Float32Array(rows.length * (width + extra));
  for (let i = 0; i < rows.length; i++) {
    for (let j = 0; j < width; j++) {
      x[i * (width + extra) + j] = Math.min(Math.max(points[rows[i] * width + j], -INPUT_LIMIT), INPUT_LIMIT);
    }
  }
  return x;
}

function amountInputs(policies: Policies, counts: Float64Array, rows: Int32Array): Inputs {
  const x = limitedPoints(policies, rows, 1);
  for (let i = 0; i < rows.length; i++) x[((i + 1) * x.length) / rows.length - 1] = Math.log(counts[rows[i]]);
  return { x, offsets: new Float64Array(rows.length) };
}
