import * as z from 'zod';
import { InputError } from '../errors.ts';
import { looseKey } from '../table/names.ts';
import { DATE_ORDERS } from '../table/times/day-reader.ts';
import { dayOf, isTimeZone } from '../table/times/days.ts';

/** Each takes a Lambda for each of its anchors, and a state machine's history has room for about so many. */
export const MAX_BEHAVIOURS = 20;

const column = z.string("expected a column's name").trim().min(1, "expected a column's name");
const WEIGHT = 'expected a weight above 0';
const WINDOW = 'expected days, weeks or months, as in "90d", "13w" or "3m", of at most 999';
const DAY = 'expected a day, as in 2026-06-29';

export const TripOptions = z.strictObject({
  time: column,
  window: z
    .string(WINDOW)
    .regex(/^[1-9]\d{0,2}[dwm]$/, WINDOW)
    .optional(),
  id: column.optional(),
  timeZone: z.string().refine(isTimeZone, 'expected a zone such as "Europe/Madrid"').optional(),
  dateOrder: z.enum(DATE_ORDERS).optional(),
  maximumDistance: z.number().positive().optional(),
});
export type TripOptions = z.infer<typeof TripOptions>;

/** The default is not in the schema, so that a config for scoring leaves the model's window as it is. */
export const windowLength = ({ window = '90d' }: TripOptions): string => window;

/** The keys of a config that describe a scorecard. Its model.json keeps them. */
export const ScorecardOptions = z.object({
  behaviours: z
    .union(
      [z.array(column), z.record(column, z.number(WEIGHT).positive(WEIGHT))],
      'expected a list of columns, or columns with weights above 0, as in {"brakes": 2, "phone": 1}',
    )
    .optional(),
  peers: z.array(column).optional(),
  distance: column.optional(),
  minimumDistance: z.number().nonnegative().optional(),
  trips: TripOptions.optional(),
});
export type ScorecardOptions = z.infer<typeof ScorecardOptions>;

export const AsOf = z.iso.date(DAY).refine((text) => {
  const [year, month, date] = text.split('-').map(Number);
  return !Number.isNaN(dayOf(year, month, date));
}, DAY);

export interface Behaviour {
  readonly column: string;
  readonly weight: number;
}

export function behavioursOf({ behaviours = [] }: ScorecardOptions): Behaviour[] {
  const weighted = Array.isArray(behaviours)
    ? behaviours.map((name) => [name, 1] as const)
    : Object.entries(behaviours);
  return weighted.map(([column, weight]) => ({ column, weight }));
}

interface Config extends ScorecardOptions {
  readonly formula?: string;
  readonly id?: string;
  readonly weights?: string;
}

/** Checks that the keys go together. */
export function checkScorecard(config: Config): void {
  const faults = config.behaviours ? faultsOfScorecard(config) : faultsOfFormula(config);
  if (faults.length > 0) throw new InputError(faults);
}

function faultsOfFormula(config: Config): string[] {
  // A config for scoring may say only how trips are written, as its model has the rest.
  const keys = (['peers', 'distance', 'minimumDistance', 'trips'] as const).filter(
    (key) => config[key] !== undefined && (key !== 'trips' || config.formula !== undefined),
  );
  return keys.map((key) => `The config's "${key}" belongs to a scorecard: give "behaviours" too, and no formula.`);
}

function faultsOfScorecard(config: Config): string[] {
  const { formula, distance, trips, id, weights } = config;
  const names = behavioursOf(config).map(({ column }) => column);
  const columns = [...names, distance, id, trips?.time].filter((name) => name !== undefined);
  const twice = columns.find((name, k) => columns.findIndex((other) => looseKey(other) === looseKey(name)) < k);
  return [
    formula !== undefined && 'Give "behaviours" or a formula, not both.',
    (names.length === 0 || names.length > MAX_BEHAVIOURS) && `"behaviours" must name 1 to ${MAX_BEHAVIOURS} columns.`,
    distance === undefined && 'A scorecard needs "distance": the column of how far, or how long, each row drove.',
    trips && id === undefined && 'Trips are totalled by driver, so give "id": the column that names the driver.',
    weights !== undefined && 'A scorecard counts each driver once, so it takes no --weights.',
    twice !== undefined && `The config uses the column "${twice}" twice among its behaviours, distance, id and time.`,
  ].filter((fault) => typeof fault === 'string');
}
