import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { seededRandom } from '../../shared/numeric/random.ts';

// Simulated drivers whose true quantiles are known: log(speeding) is linear in the terms, and so is its spread.

export const FORMULA = 'log(speeding) ~ log(km) + urban + region';

const TERMS = {
  '(Intercept)': { centre: -3, spread: 0.6, of: () => 1 },
  'log(km)': { centre: 1, spread: 0, of: ({ km }) => Math.log(km) },
  urban: { centre: -0.01, spread: 0.004, of: ({ urban }) => urban },
  'region[north]': { centre: 0.3, spread: 0, of: ({ region }) => Number(region === 'north') },
  'region[south]': { centre: 0.6, spread: 0.2, of: ({ region }) => Number(region === 'south') },
};

const total = (part, driver) => Object.values(TERMS).reduce((sum, term) => sum + term[part] * term.of(driver), 0);

export const trueCoefficient = (term, tau) => TERMS[term].centre + TERMS[term].spread * normalQuantile(tau, 0, 1);

export function trueScore(driver) {
  const level = normalCdf(Math.log(driver.speeding), total('centre', driver), total('spread', driver));
  return Math.min(Math.max(Math.round(100 * level), 1), 99);
}

/** `age` and `copies` have no effect. */
export function book(rows, seed = 1) {
  const random = seededRandom(seed);
  const short = (value) => Number(value.toPrecision(9));
  return Array.from({ length: rows }, (_, i) => {
    const driver = {
      driver: `D${i + 1}`,
      km: short(Math.exp(9.3 + 0.6 * random.normal())),
      urban: short(100 * random.uniform()),
      region: ['east', 'north', 'south'][random.below(3)],
      age: short(18 + 50 * random.uniform() ** 2),
      copies: random.below(4),
    };
    return {
      ...driver,
      speeding: short(Math.exp(total('centre', driver) + total('spread', driver) * random.normal())),
    };
  });
}
