import { columnsNamedIn, type Formula, parseFormula } from '../config/formula.ts';
import type { Options } from '../config/options.ts';
import { InputError } from '../errors.ts';
import { type Encoding, requestsOf } from '../model/encoding/encoding.ts';
import { type ByRole, byRole } from '../model/encoding/observations.ts';
import type { Model } from '../model/model.ts';
import { noSuchColumn } from '../table/header.ts';
import { looseKey, nameKey } from '../table/names.ts';
import type { ColumnRequest } from '../table/types.ts';

/** The columns that a run reads. Each number is a place among `requests`. */
export interface ColumnPlan {
  /** Any id is last, so that the places hold in a list of cells, which leaves it out. */
  readonly requests: readonly ColumnRequest[];
  /** The columns of each model that the run fits or applies. */
  readonly models: readonly ByRole<number>[];
  readonly groups: readonly number[];
  readonly claims?: number;
  readonly exposure?: number;
  /** Absent also where the input lacks one of the incumbent model's columns. */
  readonly incumbent?: ByRole<number>;
  readonly id?: number;
  /** Present where the models are a scorecard's behaviours: their columns over other periods, and the incumbent's. */
  readonly card?: {
    readonly previous?: readonly ByRole<number>[];
    readonly halves?: readonly (readonly ByRole<number>[])[];
    readonly incumbent?: readonly ByRole<number>[];
  };
}

/** The scores' own columns, which the id cannot be called. */
const OUTPUT_NAME = /^(score(_low|_high)?|observed|peer_(median|p\d+)|flags)$/;

const amongBy =
  (keyOf: (name: string) => string) =>
  (name: string, names: readonly (string | undefined)[]): boolean =>
    names.some((other) => other !== undefined && keyOf(other) === keyOf(name));
const isAmong = amongBy(nameKey);
/** The reader finds `Sex Code` as `sex_code` too. */
const couldBeAmong = amongBy(looseKey);

/** `factor(x)` asks for one group for each value of a numeric column. */
export function groupRequest(text: string): ColumnRequest {
  const inner = /^factor\(`?(.+?)`?\)$/.exec(text)?.[1];
  return inner ? { name: inner, use: 'label' } : { name: text, use: 'either' };
}

const protectedColumns = (options: Options): string[] =>
  (options.protected ?? []).map((text) => groupRequest(text).name);

/** Those with a use of their own, which `.` leaves out. */
const reservedColumns = (options: Options): string[] =>
  [options.id, options.weights, options.claims, options.exposure, ...protectedColumns(options)].filter(
    (name) => name !== undefined,
  );

/** Every column that a job names. Where it spells one in two ways, the later spelling is the one to go by. */
export function namedColumns(options: Options, model?: Model, incumbent?: Model): string[] {
  const namesIn = (source?: Formula | Encoding): string[] => (source ? requestsOf(source).map(({ name }) => name) : []);
  return [
    ...namesIn(incumbent?.encoding),
    ...(options.groups ?? []).map((text) => groupRequest(text).name),
    ...namesIn(model?.encoding ?? formulaOf(options)),
    ...(model ? [] : columnsNamedIn(options.formula ?? '')),
    ...reservedColumns(options),
  ];
}

/** Expands `.` to the input's columns that have no other use, and refuses those that may not be priced on. */
export function formulaOf(options: Options, available?: readonly string[]): Formula {
  if (options.formula === undefined) {
    throw new InputError(
      'A formula is needed: give --formula, as in "log(speeding) ~ log(km) + region", or "formula" in the config.',
    );
  }
  const formula = parseFormula(options.formula, (response) =>
    (available ?? []).filter((name) => !isAmong(name, [response, ...reservedColumns(options)])),
  );
  const used = formula.variables.map(({ column }) => column);
  // Nothing else would notice a slip in `. - urbn`, and the column would stay in the model.
  for (const name of columnsNamedIn(options.formula)) {
    if (available && !isAmong(name, used) && !couldBeAmong(name, available))
      throw noSuchColumn(name, available, 'The input');
  }
  for (const { column } of [formula.response, ...formula.variables]) {
    if (couldBeAmong(column, protectedColumns(options)))
      throw new InputError(
        `"${column}" is protected, so it cannot be in the formula. Take it out of one or the other.`,
      );
    if (couldBeAmong(column, [options.id]))
      throw new InputError(`"${column}" is the id, so it cannot be in the formula too. Take it out of the formula.`);
  }
  return formula;
}

export interface ColumnNeeds {
  readonly model: readonly ColumnRequest[];
  readonly options: Options;
  readonly incumbent?: Model;
  readonly available: readonly string[];
  /** With a stored model, columns that are only reported on may be missing from the input. */
  readonly isScoring: boolean;
}

export function planColumns({ model, options, incumbent, available, isScoring }: ColumnNeeds): {
  columns: ColumnPlan;
  missing: string[];
} {
  if (options.id && OUTPUT_NAME.test(nameKey(options.id))) {
    throw new InputError(
      `The id column cannot be called "${options.id}", as the scores have a column of that name. Rename it.`,
    );
  }
  const requests = [...model];
  const missing: string[] = [];
  const add = (request: ColumnRequest): number => requests.push(request) - 1;
  function reported(name: string | undefined, use: ColumnRequest['use']): number | undefined {
    if (name === undefined) return undefined;
    if (!isScoring || couldBeAmong(name, available)) return add({ name, use });
    missing.push(name);
    return undefined;
  }

  const weights = options.weights && !isScoring ? add({ name: options.weights, use: 'number' }) : undefined;
  const groups = [...new Set([...(options.groups ?? []), ...(options.protected ?? [])])]
    .map(groupRequest)
    .flatMap(({ name, use }) => {
      const own = model.findIndex(
        (request) => isAmong(name, [request.name]) && (use === 'either' || request.use === 'label'),
      );
      return own >= 0 ? own : (reported(name, use) ?? []);
    });
  const exposure = reported(options.exposure, 'number');
  const claims = options.exposure && exposure === undefined ? undefined : reported(options.claims, 'either');
  const theirs = incumbent && requestsOf(incumbent.encoding);
  const comparable = theirs?.every(({ name }) => couldBeAmong(name, available)) ? byRole(theirs.map(add)) : undefined;
  const id = options.id ? add({ name: options.id, use: 'id' }) : undefined;
  return {
    columns: {
      requests,
      models: [{ ...byRole([...model.keys()]), weights }],
      groups,
      claims,
      exposure,
      incumbent: comparable,
      id,
    },
    missing,
  };
}
