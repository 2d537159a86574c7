import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import { logistic } from '../shared/numeric/logistic.ts';
import { type Random, seededRandom } from '../shared/numeric/random.ts';

// Simulated drivers whose true percentiles are known. The tests use them too.

export interface TrueDriver {
  readonly id: string;
  readonly km: number;
  readonly urban: number;
  readonly region: string;
  readonly y: number;
  /** `50 (P(Y < y) + P(Y <= y))`. */
  readonly truth: number;
}

export const TRUE_TERMS = 'log(km) + urban + region';

/** Draws a response, given the log of its typical size. */
type Law = (size: number, random: Random) => Pick<TrueDriver, 'y' | 'truth'>;

/** A count's law is a mixture of negative binomials, each a share, a mean and a size. */
type Mixture = readonly (readonly [share: number, mean: number, size: number])[];
const POISSON = 1e9;

const counts =
  (mixtureOf: (mean: number) => Mixture): Law =>
  (logMean, random) => {
    const mixture = mixtureOf(Math.exp(logMean));
    const logChances = mixture.map(([share, mean, size]) => Math.log(share) - size * Math.log1p(mean / size));
    const drawn = random.uniform() * (1 - 1e-9);
    for (let y = 0, under = 0; ; y++) {
      const chance = logChances.reduce((total, own) => total + Math.exp(own), 0);
      if (under + chance > drawn) return { y, truth: 100 * under + 50 * chance };
      under += chance;
      mixture.forEach(([, mean, size], k) => {
        logChances[k] += Math.log((mean * (y + size)) / ((mean + size) * (y + 1)));
      });
    }
  };

/** Nine points, evenly spaced, of a normal law. */
const POINTS = [-2.8, -2.1, -1.4, -0.7, 0, 0.7, 1.4, 2.1, 2.8];
const POINTS_TOTAL = POINTS.reduce((total, z) => total + Math.exp((-z * z) / 2), 0);

const percentileOf = (normal: number): number => 100 * normalCdf(normal, 0, 1);

const smooth: Law = (size, random) => {
  const normal = random.normal();
  return { y: Math.exp(size + 0.8 * normal), truth: percentileOf(normal) };
};

const withZeros: Law = (size, random) => {
  const chance = logistic(0.6 - 0.8 * size);
  if (random.uniform() < chance) return { y: 0, truth: 50 * chance };
  const { y, truth } = smooth(size, random);
  return { y, truth: 100 * chance + (1 - chance) * truth };
};

const capped: Law = (size, random) => {
  const [centre, normal] = [80 + 5 * size, random.normal()];
  const y = centre + 12 * normal;
  return y < 100 ? { y, truth: percentileOf(normal) } : { y: 100, truth: 50 + percentileOf((100 - centre) / 12) / 2 };
};

const negativeBinomial = counts((mean) => [[1, mean, 1.6]]);

export const TRUE_BOOKS = {
  smooth: { law: smooth },
  counts: { law: negativeBinomial },
  'rare counts': { law: counts((mean) => [[1, mean / 50, 1.2]]) },
  'Poisson counts': { law: counts((mean) => [[1, mean / 3, POISSON]]) },
  'clustered counts': { law: counts((mean) => [[1, mean, mean / 3]]) },
  'skewed counts': {
    law: counts((mean) => POINTS.map((z) => [Math.exp((-z * z) / 2) / POINTS_TOTAL, mean * Math.exp(z), 8])),
  },
  'some never do': {
    law: counts((mean) => [
      [0.3, 0, 1],
      [0.7, mean, 3],
    ]),
  },
  'amounts with zeros': { law: withZeros },
  'capped amounts': { law: capped },
  territories: { law: smooth, regions: 400 },
  'territory counts': { law: negativeBinomial, regions: 400 },
  'territory zeros': { law: withZeros, regions: 400 },
} satisfies Record<string, { law: Law; regions?: number }>;

export type TrueBook = keyof typeof TRUE_BOOKS;

/** Mileages are very unequal, and so are the regions' sizes. */
export function trueDrivers(name: TrueBook, rows: number, seed: number, regionCount?: number): TrueDriver[] {
  const book: { law: Law; regions?: number } = TRUE_BOOKS[name];
  const regions = regionCount ?? book.regions ?? 4;
  const random = seededRandom(seed);
  const effects = Array.from({ length: regions }, () => 0.25 * random.normal());
  return Array.from({ length: rows }, (_, i) => {
    const km = Math.round(Math.exp(7.3 + 1.2 * random.normal())) + 1;
    const urban = Math.round(1000 * random.uniform()) / 10;
    const region = Math.floor((regions + 1) ** random.uniform()) - 1;
    const size = 0.95 * Math.log(km) - 5.5 + 0.008 * urban + effects[region];
    return { id: `D${i + 1}`, km, urban, region: `R${region}`, ...book.law(size, random) };
  });
}

/** In points. */
export function errorFromTruth(drivers: readonly TrueDriver[], scores: ArrayLike<number>): number {
  return Math.sqrt(drivers.reduce((total, { truth }, i) => total + (scores[i] - truth) ** 2, 0) / drivers.length);
}
