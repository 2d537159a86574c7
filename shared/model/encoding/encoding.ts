import * as z from 'zod';
import type { Formula } from '../../config/formula.ts';
import { Variable, variableName } from '../../config/variable.ts';
import type { ColumnFormat } from '../../table/schema/formats.ts';
import type { ColumnRequest, Units } from '../../table/types.ts';
import { BENDS, FirstStage, predictorsOf, Shifts } from '../first-stage/stage.ts';
import type { ByRole } from './observations.ts';

/** A category of fewer rows than this gives a driver no real peers. */
export const THIN_CATEGORY = 20;

/** How a column's numbers were written in training. */
const UNITS = { percent: z.enum(['fraction', 'points']).optional(), duration: z.literal(true).optional() };

const NumberVariable = Variable.extend({
  kind: z.literal('number'),
  ...UNITS,
  /** An offset's mean in training, after the transform. */
  mean: z.number().optional(),
  /** The training range, before the transform. */
  min: z.number(),
  max: z.number(),
  /** A value outside these is wild, and rejects its row. Before the transform. */
  limits: z.tuple([z.number(), z.number()]).optional(),
  /** A spline's knots, ends included, after the transform. */
  knots: z.array(z.number()).min(1).optional(),
});

const CategoryVariable = Variable.extend({
  kind: z.literal('category'),
  /** The first is the baseline. `rows` counts a weight above 1 as that many. */
  categories: z.array(z.object({ key: z.string(), label: z.string(), rows: z.number() })).min(1),
  /** Present where each category has a shift. Only these then have columns; the first is the baseline, and stands for the rest. */
  coded: z.array(z.int().nonnegative()).min(1).optional(),
});
export type CategoryVariable = z.infer<typeof CategoryVariable>;

/** How a row becomes a response and a row of the design matrix. */
export const Encoding = z.object({
  /** Under `log`, a response below `floor` counts as `floor`. */
  response: Variable.extend({
    kind: z.literal('number'),
    ...UNITS,
    floor: z.number().positive().optional(),
    /** No quantile is lower than this. Before the transform. */
    least: z.number().optional(),
  }),
  variables: z.array(z.discriminatedUnion('kind', [NumberVariable, CategoryVariable])),
  terms: z.array(z.array(z.int().nonnegative()).min(1)),
  /** Taken from the response, on the anchors' scale, with any offset that is in no term. */
  shifts: z.array(Shifts).optional(),
  /** Where there is one, it and not the response's transform gives the anchors their scale. */
  stage: FirstStage.optional(),
});
export type Encoding = z.infer<typeof Encoding>;
export type EncodedVariable = Encoding['variables'][number];

/** The columns to read for a model, `inOrder`. */
export function requestsOf(model: Formula | Encoding): ColumnRequest[] {
  const fitted = 'kind' in model.response;
  const numberRequest = ({ column, percent, duration, max }: Variable & Units & { max?: number }): ColumnRequest => ({
    name: column,
    use: 'number',
    fitted,
    percent,
    duration,
    max,
  });
  const requestOf = (variable: Variable | EncodedVariable): ColumnRequest => {
    const name = variable.column;
    if ('categories' in variable) return { name, use: 'label', keys: variable.categories.map(({ key }) => key) };
    if (variable.factor) return { name, use: 'label' };
    const isOpen = !fitted && variable.transform === 'identity' && !variable.spline && !variable.offset;
    return isOpen ? { name, use: 'either' } : numberRequest(variable);
  };
  return [numberRequest(model.response), ...model.variables.map(requestOf)];
}

/**
 * Records how each numeric column was written, so that later batches are read in the same units. Where no column has a
 * percent sign, `--percent` can only be meant for those batches, and holds for every column.
 */
export function withUnits(
  encoding: Encoding,
  { response, covariates }: ByRole<ColumnFormat>,
  option?: Units['percent'],
): Encoding {
  const hasSigns = [response, ...covariates].some((format) => format.kind === 'number' && format.percent);
  const unitsIn = (format: ColumnFormat): Units =>
    format.kind === 'number' ? { percent: hasSigns ? format.percent : option, duration: format.duration } : {};
  return {
    ...encoding,
    response: { ...encoding.response, ...unitsIn(response) },
    variables: encoding.variables.map((variable, k) => ({ ...variable, ...unitsIn(covariates[k]) })),
  };
}

/** The categories that have columns, the baseline first. */
export const codedCategories = ({ categories, coded }: CategoryVariable): CategoryVariable['categories'] =>
  coded ? coded.map((index) => categories[index]) : categories;

/** The places of the variables whose categories have shifts. */
export const shiftedVariables = ({ variables }: Encoding): number[] =>
  variables.flatMap((variable, k) => ('coded' in variable && variable.coded ? [k] : []));

/** The places of the offsets that are taken from the response. A first stage makes terms of them instead. */
export const offsetVariables = ({ variables, terms }: Encoding): number[] =>
  variables.flatMap(({ offset }, k) => (offset && !terms.some((term) => term.includes(k)) ? [k] : []));

export interface TermLayout {
  readonly name: string;
  /** The term's first column in the design, and how many it has. */
  readonly start: number;
  readonly width: number;
  /** A part's columns are `stride` apart. `skipped` is 1 where a category leaves out its baseline. */
  readonly parts: readonly {
    readonly variable: number;
    readonly width: number;
    readonly stride: number;
    readonly skipped: number;
  }[];
}

/** The design's columns: the intercept, then each term's, coded as R's treatment contrasts are, then any bends. */
export function layoutOf({ variables, terms, stage }: Encoding): {
  terms: TermLayout[];
  termColumns: number;
  columns: number;
} {
  const present = new Set(['', ...terms.map((term) => term.join())]);
  let columns = 1;
  const layouts = terms.map((term): TermLayout => {
    let width = 1;
    const parts = term.map((index) => {
      const variable = variables[index];
      const hasMargin = present.has(term.filter((other) => other !== index).join());
      const skipped = Number(variable.kind === 'category' && hasMargin);
      const own =
        variable.kind === 'category'
          ? (variable.coded ?? variable.categories).length - skipped
          : (variable.knots?.length ?? 2) - 1;
      const part = { variable: index, width: own, stride: width, skipped };
      width *= own;
      return part;
    });
    columns += width;
    return {
      name: term.map((index) => variableName(variables[index])).join(':'),
      start: columns - width,
      width,
      parts,
    };
  });
  return { terms: layouts, termColumns: columns, columns: columns + bendNames(stage).length };
}

export function columnNames(encoding: Encoding): string[] {
  const namesOf = ({ width, parts }: TermLayout): string[] =>
    Array.from({ length: width }, (_, column) =>
      parts
        .map((part) => {
          const variable = encoding.variables[part.variable];
          const own = Math.floor(column / part.stride) % part.width;
          if (variable.kind === 'category')
            return `${variable.column}[${codedCategories(variable)[own + part.skipped].label}]`;
          return variable.knots ? `${variableName(variable)}${own + 1}` : variableName(variable);
        })
        .join(':'),
    );
  return ['(Intercept)', ...layoutOf(encoding).terms.flatMap(namesOf), ...bendNames(encoding.stage)];
}

const bendNames = (stage?: FirstStage): string[] =>
  predictorsOf(stage).flatMap(({ name, knots }) =>
    Array.from({ length: knots.length > 0 ? BENDS : 0 }, (_, k) => `bend(${name})${k + 1}`),
  );
