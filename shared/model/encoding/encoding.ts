import * as z from 'zod';
import type { Formula } from '../../config/formula.ts';
import { Variable, variableName } from '../../config/variable.ts';
import type { ColumnRequest } from '../../table/types.ts';

/** A category of fewer rows than this gives a driver no real peers. */
export const THIN_CATEGORY = 20;

const NumberVariable = Variable.extend({
  kind: z.literal('number'),
  /** The training range, before the transform. */
  min: z.number(),
  max: z.number(),
  /** A spline's knots, ends included, after the transform. */
  knots: z.array(z.number()).min(1).optional(),
});

const CategoryVariable = Variable.extend({
  kind: z.literal('category'),
  /** The first is the baseline. `rows` counts a weight above 1 as that many. */
  categories: z.array(z.object({ key: z.string(), label: z.string(), rows: z.number() })).min(1),
});
export type CategoryVariable = z.infer<typeof CategoryVariable>;

/** How a row becomes a response and a row of the design matrix. */
export const Encoding = z.object({
  /** Under `log`, a response below `floor` counts as `floor`. */
  response: Variable.extend({ kind: z.literal('number'), floor: z.number().positive().optional() }),
  variables: z.array(z.discriminatedUnion('kind', [NumberVariable, CategoryVariable])),
  terms: z.array(z.array(z.int().nonnegative()).min(1)),
});
export type Encoding = z.infer<typeof Encoding>;
export type EncodedVariable = Encoding['variables'][number];

/** The columns to read for a model, `inOrder`. */
export function requestsOf(model: Formula | Encoding): ColumnRequest[] {
  const fitted = 'kind' in model.response;
  const requestOf = (variable: Variable | EncodedVariable): ColumnRequest => {
    const name = variable.column;
    if ('categories' in variable) return { name, use: 'label', keys: variable.categories.map(({ key }) => key) };
    if (variable.factor) return { name, use: 'label' };
    const isOpen = !fitted && variable.transform === 'identity' && !variable.spline;
    return { name, use: isOpen ? 'either' : 'number', fitted };
  };
  return [{ name: model.response.column, use: 'number', fitted }, ...model.variables.map(requestOf)];
}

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

/** The design's columns: the intercept, then each term's, coded as R's treatment contrasts are. */
export function layoutOf({ variables, terms }: Encoding): { terms: TermLayout[]; columns: number } {
  const present = new Set(['', ...terms.map((term) => term.join())]);
  let columns = 1;
  const layouts = terms.map((term): TermLayout => {
    let width = 1;
    const parts = term.map((index) => {
      const variable = variables[index];
      const hasMargin = present.has(term.filter((other) => other !== index).join());
      const skipped = Number(variable.kind === 'category' && hasMargin);
      const own =
        variable.kind === 'category' ? variable.categories.length - skipped : (variable.knots?.length ?? 2) - 1;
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
  return { terms: layouts, columns };
}

export function columnNames(encoding: Encoding): string[] {
  const namesOf = ({ width, parts }: TermLayout): string[] =>
    Array.from({ length: width }, (_, column) =>
      parts
        .map((part) => {
          const variable = encoding.variables[part.variable];
          const own = Math.floor(column / part.stride) % part.width;
          if (variable.kind === 'category')
            return `${variable.column}[${variable.categories[own + part.skipped].label}]`;
          return variable.knots ? `${variableName(variable)}${own + 1}` : variableName(variable);
        })
        .join(':'),
    );
  return ['(Intercept)', ...layoutOf(encoding).terms.flatMap(namesOf)];
}
