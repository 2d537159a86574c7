import type { Formula } from '../../config/formula.ts';
import { TRANSFORMS } from '../../config/transforms.ts';
import { InputError } from '../../errors.ts';
import { type Extremes, extremesOf } from '../../numeric/column-sweeps.ts';
import { Ranked } from '../../numeric/order-statistics.ts';
import { dot, sum } from '../../numeric/vectors.ts';
import { type Cells, compareKeys, firstSpelling, valuesOf } from './cells.ts';
import { transformed } from './encoder.ts';
import { type CategoryVariable, type EncodedVariable, type Encoding, layoutOf } from './encoding.ts';
import { type ByRole, byRole, cellsOf, inOrder, mapRoles, type Observations } from './observations.ts';

export const MAX_COLUMNS = 500;

/** What the training rows of one column hold. Censuses of parts merge into that of the whole. */
export type Census =
  | ({ readonly kind: 'number' } & Extremes)
  | { readonly kind: 'label'; readonly categories: CategoryVariable['categories'] };

export const censusesOf = ({ weights, ...observations }: Observations): ByRole<Census> =>
  mapRoles(cellsOf(observations), (cells) => censusOf(cells, weights));

export function mergeAllCensuses(parts: readonly ByRole<Census>[]): ByRole<Census> {
  return byRole(parts.map(inOrder).reduce((a, b) => a.map((census, k) => mergeCensuses(census, b[k]))));
}

function censusOf(cells: Cells, weights?: Float64Array): Census {
  if (cells.kind === 'label') {
    const rows = new Float64Array(cells.keys.length);
    for (let i = 0; i < cells.codes.length; i++) rows[cells.codes[i]] += weights ? Math.max(weights[i], 1) : 1;
    const categories = cells.keys.map((key, k) => ({ key, label: cells.labels[k], rows: rows[k] }));
    return { kind: 'label', categories: categories.filter((category) => category.rows > 0) };
  }
  return { kind: 'number', ...extremesOf(cells.values) };
}

function mergeCensuses(a: Census, b: Census): Census {
  if (a.kind === 'number' && b.kind === 'number') {
    const leastPositive = Math.min(a.leastPositive, b.leastPositive);
    return { kind: 'number', min: Math.min(a.min, b.min), max: Math.max(a.max, b.max), leastPositive };
  }
  if (a.kind === 'number' || b.kind === 'number') throw new Error('A column changed its kind between blocks.');
  const byKey = new Map(a.categories.map((category) => [category.key, category]));
  for (const { key, label, rows } of b.categories) {
    const known = byKey.get(key);
    byKey.set(key, { key, label: firstSpelling(known?.label, label), rows: rows + (known?.rows ?? 0) });
  }
  return { kind: 'label', categories: [...byKey.values()] };
}

/** The encoding of a formula, from one census for each of its columns. Splines have only their end knots so far. */
export function encodingOf(formula: Formula, { response, covariates: censuses }: ByRole<Census>): Encoding {
  if (response.kind !== 'number') throw new Error('The response was not read as numbers.');
  if (response.min === response.max) {
    throw new InputError(
      `The response "${formula.response.column}" is constant (always ${response.min}), so drivers cannot be ranked by it.`,
    );
  }
  const variables = formula.variables.map((variable, k): EncodedVariable => {
    const census = censuses[k];
    if (census.kind === 'label') {
      return {
        ...variable,
        kind: 'category',
        categories: census.categories.toSorted((a, b) => compareKeys(a.key, b.key)),
      };
    }
    const knots = variable.spline ? [census.min, census.max].map(TRANSFORMS[variable.transform].apply) : undefined;
    return { ...variable, kind: 'number', min: census.min, max: census.max, knots };
  });
  const floor =
    formula.response.transform === 'log' ? Math.max(response.leastPositive / 2, Number.MIN_VALUE) : undefined;
  return {
    response: { ...formula.response, kind: 'number', floor, least: response.min >= 0 ? 0 : undefined },
    variables,
    terms: formula.terms.map((term) => [...term]),
  };
}

/** Puts each spline's inner knots at evenly spaced quantiles of a sample, as R's `ns` does, and notes each offset's mean. */
export function withKnots(encoding: Encoding, { covariates, weights }: Observations): Encoding {
  const variables = encoding.variables.map((variable, k): EncodedVariable => {
    if (variable.kind === 'number' && variable.offset) {
      const values = transformed(valuesOf(covariates[k]), variable.transform);
      return { ...variable, mean: weights ? dot(values, weights) / sum(weights) : sum(values) / values.length };
    }
    if (variable.kind !== 'number' || !variable.spline || !variable.knots) return variable;
    const { spline, knots: ends } = variable;
    const ranked = new Ranked(transformed(valuesOf(covariates[k]), variable.transform), weights);
    const inner = Array.from({ length: spline - 1 }, (_, j) => ranked.quantile((j + 1) / spline));
    return { ...variable, knots: [...new Set([...ends, ...inner])].sort((a, b) => a - b) };
  });
  return withinLimit({ ...encoding, variables });
}

/** Refuses a model with too many coefficients. */
export function withinLimit(encoding: Encoding): Encoding {
  const { terms, columns } = layoutOf(encoding);
  if (columns <= MAX_COLUMNS) return encoding;
  const widest = terms.reduce((a, b) => (b.width > a.width ? b : a));
  throw new InputError(
    `The model has ${columns} coefficients, and the limit is ${MAX_COLUMNS}. The term "${widest.name}" alone has ${widest.width}. ` +
      'If it is an id, give it to --id and take it out of the formula; otherwise merge its categories or use fewer terms.',
  );
}
