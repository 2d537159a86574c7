import { simulatedDrivers } from '../../shared/simulation/simulated-drivers.ts';
import type { OutputColumn } from '../../shared/table/types.ts';
import { encodeTable } from '../../shared/table/write.ts';

export const CONFIG = { formula: 'log(Speed_km) ~ lnKm + P_urban + P_night + Age + Male', id: 'id' };

/** How every simulated driver's id starts, and so what must never show in a log. */
export const ID_START = 'SIM0';

export type Driver = Record<string, string | number>;

/** Each seed has ids of its own, so that two files make one book. */
function blocksOf(rows: number, seed: number): OutputColumn[][] {
  return Array.from(simulatedDrivers(rows, seed), ([ids, ...others]) => [
    { ...ids, values: (ids.values as string[]).map((id) => `${ID_START}${seed - 1}${id.slice(ID_START.length + 1)}`) },
    ...others,
  ]);
}

export function drivers(rows: number, seed: number): Driver[] {
  return blocksOf(rows, seed).flatMap((columns) =>
    Array.from(columns[0].values as string[], (_, row) =>
      Object.fromEntries(columns.map(({ name, values }) => [name, (values as ArrayLike<string | number>)[row]])),
    ),
  );
}

export const csvOf = (rows: Driver[]): string =>
  `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join(',')).join('\n')}\n`;

export const csv = (rows: number, seed: number): string => csvOf(drivers(rows, seed));

export function parquet(rows: number, seed: number): Uint8Array {
  const [columns] = blocksOf(rows, seed);
  return encodeTable(columns, 'parquet');
}

/** The same drivers from a feed whose distances have switched to miles. */
export const inMiles = (rows: Driver[]): Driver[] =>
  rows.map((row) => ({
    ...row,
    lnKm: Number(row.lnKm) - Math.log(1.609344),
  }));
