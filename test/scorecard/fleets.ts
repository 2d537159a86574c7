import { driverTable, FLEET_CONFIG, simulatedFleet, simulatedTrips } from '../../shared/simulation/simulated-fleet.ts';

const rowsOf = (columns) =>
  Array.from(columns[0].values, (_, row) => Object.fromEntries(columns.map(({ name, values }) => [name, values[row]])));

/** A simulated fleet as plain rows, with what is true of each driver. */
export function fleetOf(drivers: number, seed = 1) {
  const truths = simulatedFleet(drivers, seed);
  return { truths, policies: rowsOf(driverTable(truths)), trips: [...simulatedTrips(truths, seed)].flatMap(rowsOf) };
}

export const csvOf = (rows): string =>
  `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join()).join('\n')}\n`;

/** A scorecard that is quick to fit. */
export const SMALL_CARD = {
  id: FLEET_CONFIG.id,
  behaviours: { speeding_km: 3, harsh_brakes: 2 },
  peers: FLEET_CONFIG.peers,
  distance: FLEET_CONFIG.distance,
  minimumDistance: FLEET_CONFIG.minimumDistance,
  trips: FLEET_CONFIG.trips,
  anchors: '0.01,0.5,0.99',
};
