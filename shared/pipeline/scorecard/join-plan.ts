import type { Options } from '../../config/options.ts';
import { InputError } from '../../errors.ts';
import { looseKey } from '../../table/names.ts';
import type { ColumnRequest } from '../../table/types.ts';
import type { Period } from '../../trips/totals.ts';

/** A driver brings many trips and several models, so their blocks are smaller than others, and more tasks share the work. */
export const DRIVER_BLOCK_ROWS = 25_000;

/** A column of the table that has one row for each driver, and that the models read. */
export interface DriverRequest extends ColumnRequest {
  /** The days that it covers, where it comes from trips. By default, the current window. */
  readonly period?: Period;
  /** A distance or a behaviour, which trips add up to. */
  readonly isTotal?: boolean;
}

/** Where such a column comes from. `place` is among the requests of that table. */
export type Source =
  | { readonly from: 'drivers'; readonly place: number }
  | { readonly from: 'trips'; readonly place: number; readonly period: Period };

/** How trips and a driver table become that table. Without `trips` in the config, each driver has one "trip". */
export interface JoinPlan {
  /** The values come first, the distance at their head. Then come any time, any trip id, and the driver's id. */
  readonly tripRequests: readonly ColumnRequest[];
  /** For each value, whether it is added up. The others describe a driver's circumstances. */
  readonly isTotal: readonly boolean[];
  readonly time?: number;
  /** Rows of one driver that agree on this column are one trip. */
  readonly tripId?: number;
  readonly driver: number;
  /** The id is last. Without a driver table, it is all that there is. */
  readonly driverRequests: readonly ColumnRequest[];
  /** One for each column of the joined table. */
  readonly sources: readonly Source[];
}

/** The place of a request in a list, to which it is added unless the list has its like. */
export function placeIn<Request>(requests: Request[], request: Request): number {
  const place = requests.findIndex((other) => JSON.stringify(other) === JSON.stringify(request));
  return place >= 0 ? place : requests.push(request) - 1;
}

/** `requests` start with the distance, and end with the id. `inDrivers` are the driver table's columns. */
export function planJoin(requests: readonly DriverRequest[], options: Options, inDrivers: readonly string[]): JoinPlan {
  const { trips, id, claims, exposure } = options;
  if (id === undefined)
    throw new InputError('--drivers is joined by id, so give "id": the column that names the driver.');
  const values: DriverRequest[] = [];
  const driverRequests: ColumnRequest[] = [];
  const driverKeys = new Set(inDrivers.map(looseKey));
  const sources = requests.map(({ period = 'current', ...request }): Source => {
    if (request.use === 'id' || (!request.isTotal && driverKeys.has(looseKey(request.name))))
      return { from: 'drivers', place: placeIn(driverRequests, request) };
    if (trips && !request.isTotal && [claims, exposure].includes(request.name))
      throw new InputError(
        `"${request.name}" is counted by driver and not by trip, so it must be a column of --drivers.`,
      );
    return { from: 'trips', place: placeIn(values, request), period };
  });

  const tripRequests: ColumnRequest[] = [...values];
  const add = (request: ColumnRequest): number => tripRequests.push(request) - 1;
  const time =
    trips && add({ name: trips.time, use: 'time', time: { timeZone: trips.timeZone, dateOrder: trips.dateOrder } });
  const tripId = trips?.id === undefined ? undefined : add({ name: trips.id, use: 'id' });
  const driver = add({ name: id, use: 'id' });
  const isTotal = values.map((request) => request.isTotal === true);
  return { tripRequests, isTotal, time, tripId: trips ? tripId : driver, driver, driverRequests, sources };
}
