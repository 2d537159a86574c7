import betainc from '@stdlib/math-base-special-betainc';
import gammaln from '@stdlib/math-base-special-gammaln';
import { logistic } from '../../numeric/logistic.ts';
import type { Shares } from './peer-law.ts';
import type { CountStage } from './stage.ts';

/** Up to this count, adding up the chances is quicker than the incomplete beta function. */
const LONGEST_SUM = 4000;
/** Bounds on the logs of the mean and the size, within which nothing overflows. The largest size is as good as Poisson. */
const [LOG_MEAN_LIMIT, LEAST_LOG_SIZE, MOST_LOG_SIZE] = [25, -5, 9];

/** Up to this count, the product below cannot overflow, and is quicker than the gamma function. */
const LONGEST_PRODUCT = 64;

const sizeOf = (logSize: number): number => Math.exp(Math.min(Math.max(logSize, LEAST_LOG_SIZE), MOST_LOG_SIZE));

/** The log of the binomial coefficient `count + size - 1` over `count`. */
function logWays(count: number, size: number): number {
  if (count > LONGEST_PRODUCT) return gammaln(count + size) - gammaln(size) - gammaln(count + 1);
  let rising = 1;
  let factorial = 1;
  for (let k = 0; k < count; k++) {
    rising *= size + k;
    factorial *= k + 1;
  }
  return Math.log(rising / factorial);
}

export type CountShape = Pick<CountStage, 'size' | 'never'>;

/** A negative binomial, with a chance of never having any. One object serves row after row, as making one for each is slow. */
export class CountDistribution implements Shares {
  mean = 1;
  size: number;
  never = 0;
  /** Set by `locate`. */
  under = 0;
  upTo = 0;
  /** Positive until it is asked for. */
  private knownLogZero = 1;
  private readonly shape: CountShape;

  constructor(shape: CountShape) {
    this.shape = shape;
    this.size = sizeOf(shape.size.intercept);
  }

  at(predictor: number): this {
    const { size, never } = this.shape;
    const logMean = Math.min(Math.max(predictor, -LOG_MEAN_LIMIT), LOG_MEAN_LIMIT);
    this.mean = Math.exp(logMean);
    if (size.slope !== 0) this.size = sizeOf(size.intercept + size.slope * logMean);
    this.never = never ? logistic(never.intercept + never.slope * logMean) : 0;
    this.knownLogZero = 1;
    return this;
  }

  /** The log of the negative binomial's own chance of 0. */
  get logZero(): number {
    if (this.knownLogZero > 0) this.knownLogZero = -this.size * Math.log1p(this.mean / this.size);
    return this.knownLogZero;
  }

  logChance(count: number): number {
    const { mean, size, never, logZero } = this;
    if (count === 0) return never > 0 ? Math.log(never + (1 - never) * Math.exp(logZero)) : logZero;
    return (never > 0 ? Math.log1p(-never) : 0) + logWays(count, size) + logZero - count * Math.log1p(size / mean);
  }

  locate(count: number): void {
    if (count <= LONGEST_SUM && this.canSum()) {
      this.sumUpTo(count, Infinity);
      return;
    }
    const { mean, size, never } = this;
    this.upTo = never + (1 - never) * betainc(size / (size + mean), size, count + 1);
    this.under = count === 0 ? 0 : Math.max(this.upTo - Math.exp(this.logChance(count)), never);
  }

  /** The smallest count with at least this share up to it. */
  quantile(share: number): number {
    let [low, high, count] = [-1, Number.MAX_SAFE_INTEGER, Math.round(this.mean)];
    if (count <= LONGEST_SUM && this.canSum()) {
      low = this.sumUpTo(LONGEST_SUM, share);
      if (this.upTo >= share) return low;
      count = low + 1;
    }
    // Newton's method, inside a bracket that it halves or doubles whenever a step would leave it.
    for (;;) {
      this.locate(count);
      if (this.upTo >= share && this.under < share) return count;
      if (this.upTo >= share) high = count;
      else low = count;
      if (high - low <= 1) return high;
      const step = Math.ceil(count + (share - this.upTo) / Math.exp(this.logChance(count)));
      const fallback = Math.min(Math.ceil((low + high) / 2), 4 * count + 4);
      count = step > low && step < high && step <= 4 * count + 4 ? step : fallback;
    }
  }

  private canSum(): boolean {
    return this.logZero > -600;
  }

  /** Locates the count `last`, or an earlier one that reaches the share, and returns it. */
  private sumUpTo(last: number, share: number): number {
    const { mean, size, never } = this;
    const ratio = mean / (mean + size);
    let chance = (1 - never) * Math.exp(this.logZero);
    let under = 0;
    let upTo = never + chance;
    let count = 0;
    for (; count < last && upTo < share; count++) {
      chance *= (ratio * (count + size)) / (count + 1);
      under = upTo;
      upTo += chance;
    }
    this.under = under;
    this.upTo = upTo;
    return count;
  }
}
