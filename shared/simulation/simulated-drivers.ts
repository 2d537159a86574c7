import { logistic } from '../numeric/logistic.ts';
import { type Random, seededRandom } from '../numeric/random.ts';
import type { OutputColumn } from '../table/types.ts';

/** A model of the simulated columns. */
export const SIMULATED_FORMULA = 'log(Speed_km) ~ lnKm + P_urban + P_night + Age + Male';

const BATCH = 131_072;
const MEASURES = ['Speed_km', 'lnKm', 'P_urban', 'P_night', 'Age'] as const;

/** Simulated drivers, in batches, near Table 2 of Pitarque and Guillen (2022), doi:10.3390/risks10010019. */
export function* simulatedDrivers(rows: number, seed: number): Generator<OutputColumn[]> {
  const random = seededRandom(seed);
  for (let first = 0; first < rows; first += BATCH) {
    const count = Math.min(BATCH, rows - first);
    const measures = MEASURES.map((name) => ({ name, values: new Float64Array(count) }));
    const male = new Int32Array(count);
    for (let i = 0; i < count; i++) {
      const driver = simulatedDriver(random);
      for (const { name, values } of measures) values[i] = driver[name];
      male[i] = driver.Male;
    }
    const ids = Array.from({ length: count }, (_, i) => `SIM${String(first + i + 1).padStart(8, '0')}`);
    yield [{ name: 'id', values: ids }, ...measures, { name: 'Male', values: male }];
  }
}

const rounded = (value: number, scale: number): number => Math.round(value * scale) / scale;

/** Mean about 0 and spread about 1, with the longer tail on the left for a positive `skew`. */
const skewed = (normal: number, skew: number): number => (Math.exp(skew ** 2 / 2) - Math.exp(-skew * normal)) / skew;

function simulatedDriver(random: Random): Record<(typeof MEASURES)[number] | 'Male', number> {
  const male = Number(random.uniform() < 0.507);
  const distance = random.normal();
  const lnKm = Math.min(Math.max(9.27 + 0.69 * skewed(distance, 0.3), 0), 10.96);
  const urban = 100 * logistic(-1.16 + 0.76 * (-0.35 * distance + 0.937 * random.normal()));
  const night = 80 * logistic(-2.71 + 0.14 * male + 0.9 * random.normal());
  const age = 18.11 + 16.89 * logistic(-0.47 + 0.76 * random.normal());
  const centre =
    6.4 + 1.2 * (lnKm - 9.27) - 0.018 * (urban - 26) + 0.004 * (night - 7) - 0.012 * (age - 25) + 0.28 * (male - 0.5);
  const spread = 0.98 * Math.exp(0.005 * (urban - 26) - 0.1 * (Math.max(lnKm, 6) - 9.27) - 0.08 * (male - 0.5));
  const speeding = Math.min(Math.exp(centre + spread * skewed(random.normal(), 0.03)), 0.7 * Math.exp(lnKm));
  const neverSpeeds = random.uniform() < 0.002;
  return {
    Speed_km: neverSpeeds ? 0 : rounded(speeding, 100),
    lnKm: rounded(lnKm, 1e4),
    P_urban: rounded(urban, 100),
    P_night: rounded(night, 100),
    Age: rounded(age, 100),
    Male: male,
  };
}
