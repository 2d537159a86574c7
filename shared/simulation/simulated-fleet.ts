import { poisson, type Random, seededRandom } from '../numeric/random.ts';
import { DAY_MS, dayOf } from '../table/times/days.ts';
import type { OutputColumn } from '../table/types.ts';

/** The scorecard of the simulated fleet. */
export const FLEET_CONFIG = {
  id: 'driver',
  behaviours: { speeding_km: 3, harsh_brakes: 2, phone_minutes: 2, sharp_turns: 1 },
  peers: ['age', 'area'],
  distance: 'km',
  minimumDistance: 100,
  trips: { time: 'started_at', window: '90d', id: 'trip' },
  claims: 'claims',
  exposure: 'expected_claims',
};

const FLEET_DAYS = 180;
const FIRST_DAY = dayOf(2026, 1, 2);
const BATCH = 131_072;

/** How far each behaviour's habit follows the driver's general one, and how much the habit spreads its log rate. */
const HABITS = [
  { loading: 0.65, spread: 0.9 },
  { loading: 0.6, spread: 0.6 },
  { loading: 0.35, spread: 1.1 },
  { loading: 0.6, spread: 0.7 },
];
/** `speed` and `stops` multiply the rates of speeding, and of braking and turning. */
const AREAS = [
  { name: 'city', tripKm: 7, speed: 0.6, stops: 1.7, tariff: 1.25 },
  { name: 'suburb', tripKm: 11, speed: 1, stops: 1, tariff: 1 },
  { name: 'country', tripKm: 18, speed: 1.5, stops: 0.55, tariff: 0.8 },
];
const CHANGING_SHARE = 0.06;
const SENT_TWICE_SHARE = 0.002;

export interface SimulatedDriver {
  readonly id: string;
  readonly age: number;
  readonly area: (typeof AREAS)[number];
  readonly tripsADay: number;
  readonly tripKm: number;
  /** A standard normal for each behaviour, in the second window. */
  readonly habits: readonly number[];
  /** Their weighted sum, as a standard normal: the truth that `habit` estimates. */
  readonly overall: number;
  /** How much worse the habits are than in the first window. */
  readonly change: number;
  readonly expectedClaims: number;
  readonly claims: number;
}

const youthOf = (age: number): number => 1 / (1 + ((age - 17) / 9) ** 2);
const rounded = (value: number, scale: number): number => Math.round(value * scale) / scale;

export function simulatedFleet(drivers: number, seed: number): SimulatedDriver[] {
  const random = seededRandom(seed);
  const weights = Object.values(FLEET_CONFIG.behaviours);
  const weighted = (values: readonly number[]): number[] => values.map((value, k) => weights[k] * value);
  const total = (values: readonly number[]): number => weighted(values).reduce((a, b) => a + b);
  const own = HABITS.map(({ loading }) => Math.sqrt(1 - loading ** 2));
  const spread = Math.hypot(total(HABITS.map(({ loading }) => loading)), ...weighted(own));
  return Array.from({ length: drivers }, (_, k) => {
    const age = 18 + Math.floor(62 * random.uniform() * Math.sqrt(random.uniform()));
    const area = AREAS[random.below(AREAS.length)];
    const general = random.normal();
    const habits = HABITS.map(({ loading }, b) => loading * general + own[b] * random.normal());
    const overall = total(habits) / spread;
    const expectedClaims = rounded(0.22 * area.tariff * (1 + youthOf(age)), 1e4);
    return {
      id: `SIM${String(k + 1).padStart(7, '0')}`,
      age,
      area,
      tripsADay: 0.42 * Math.exp(0.75 * random.normal()),
      tripKm: area.tripKm * Math.exp(0.5 * random.normal()),
      habits,
      overall,
      change: random.uniform() < CHANGING_SHARE ? 1.2 * Math.sign(random.normal()) : 0,
      expectedClaims,
      claims: poisson(random, expectedClaims * Math.exp(0.4 * overall - 0.08)),
    };
  });
}

export function driverTable(fleet: readonly SimulatedDriver[]): OutputColumn[] {
  return [
    { name: 'driver', values: fleet.map(({ id }) => id) },
    { name: 'age', values: Int32Array.from(fleet, ({ age }) => age) },
    { name: 'area', values: fleet.map(({ area }) => area.name) },
    { name: 'expected_claims', values: Float64Array.from(fleet, ({ expectedClaims }) => expectedClaims) },
    { name: 'claims', values: Int32Array.from(fleet, ({ claims }) => claims) },
  ];
}

interface Trip {
  readonly trip: number;
  readonly driver: string;
  readonly started_at: string;
  readonly km: number;
  readonly speeding_km: number;
  readonly harsh_brakes: number;
  readonly phone_minutes: number;
  readonly sharp_turns: number;
}

/** A day's trips share its mood, so events cluster, as they do on the road. */
function tripsOfDay(random: Random, driver: SimulatedDriver, day: number): Omit<Trip, 'trip'>[] {
  const count = poisson(random, driver.tripsADay);
  if (count === 0) return [];
  const { area, age, habits, change } = driver;
  const mood = 0.45 * random.normal() + 0.7 * youthOf(age);
  const shift = day < FLEET_DAYS / 2 ? change : 0;
  const [speeding, brakes, phone, turns] = habits.map((habit, b) =>
    Math.exp(HABITS[b].spread * (habit - shift) + mood),
  );
  const lengthOf = (spells: number, mean: number): number =>
    spells === 0 ? 0 : mean * spells * Math.exp((0.6 * random.normal()) / Math.sqrt(spells));
  return Array.from({ length: count }, () => {
    const km = rounded(0.3 + driver.tripKm * Math.exp(0.75 * random.normal()), 10);
    const second = 6 * 3600 + random.below(17 * 3600);
    return {
      driver: driver.id,
      started_at: new Date((FIRST_DAY + day) * DAY_MS + 1000 * second).toISOString().replace('.000', ''),
      km,
      speeding_km: Math.min(rounded(lengthOf(poisson(random, (speeding * area.speed * km) / 90), 0.9), 100), km),
      harsh_brakes: poisson(random, (brakes * area.stops * km) / 70),
      phone_minutes: rounded(lengthOf(poisson(random, (phone * km) / 400), 2), 10),
      sharp_turns: poisson(random, (turns * area.stops * km) / 250),
    };
  });
}

function tripColumns(trips: readonly Trip[]): OutputColumn[] {
  const integers = (name: keyof Trip) => ({ name, values: Int32Array.from(trips.map((trip) => Number(trip[name]))) });
  const amounts = (name: keyof Trip) => ({ name, values: Float64Array.from(trips.map((trip) => Number(trip[name]))) });
  const texts = (name: keyof Trip) => ({ name, values: trips.map((trip) => String(trip[name])) });
  return [
    integers('trip'),
    texts('driver'),
    texts('started_at'),
    amounts('km'),
    amounts('speeding_km'),
    integers('harsh_brakes'),
    amounts('phone_minutes'),
    integers('sharp_turns'),
  ];
}

/** About 100 trips a driver, day by day, in batches. A few are sent twice, as vendors do. */
export function* simulatedTrips(fleet: readonly SimulatedDriver[], seed: number): Generator<OutputColumn[]> {
  const random = seededRandom(seed + 0.5 * 2 ** 32);
  const batch: Trip[] = [];
  let number = 0;
  for (let day = 0; day < FLEET_DAYS; day++) {
    for (const driver of fleet) {
      for (const values of tripsOfDay(random, driver, day)) {
        const trip = { trip: ++number, ...values };
        batch.push(trip);
        if (random.uniform() < SENT_TWICE_SHARE) batch.push(trip);
      }
      if (batch.length >= BATCH) yield tripColumns(batch.splice(0));
    }
  }
  yield tripColumns(batch);
}
