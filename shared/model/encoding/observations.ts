import { takeValues } from '../../numeric/row-lists.ts';
import { type Cells, sliceCells, takeCells, valuesOf } from './cells.ts';

/** One thing for each column that a model reads, such as its rule or its place in the input. */
export interface ByRole<Item> {
  readonly response: Item;
  /** One for each of the model's variables. */
  readonly covariates: readonly Item[];
  readonly weights?: Item;
}

/** The rows that one model reads. */
export interface Observations {
  readonly response: Float64Array;
  /** One for each of the model's variables. */
  readonly covariates: readonly Cells[];
  readonly weights?: Float64Array;
  /** For fitting counts: where in its interval each row is placed, in 65,536ths. */
  readonly draws?: Uint16Array;
  /** For fitting: the responses on a first stage's scale, where an earlier pass has worked them out. */
  readonly staged?: Float64Array;
}

/** The only order in which a model's columns are ever listed. */
export const inOrder = <Item>({ response, covariates, weights }: ByRole<Item>): Item[] =>
  weights === undefined ? [response, ...covariates] : [response, ...covariates, weights];

/** Names a list that is `inOrder` and has no weights. */
export const byRole = <Item>([response, ...covariates]: readonly Item[]): ByRole<Item> => ({ response, covariates });

export function mapRoles<From, To>(
  { response, covariates, weights }: ByRole<From>,
  map: (item: From) => To,
): ByRole<To> {
  return {
    response: map(response),
    covariates: covariates.map((item) => map(item)),
    weights: weights === undefined ? undefined : map(weights),
  };
}

export function observationsOf({ response, covariates, weights }: ByRole<Cells>): Observations {
  return { response: valuesOf(response), covariates, weights: weights && valuesOf(weights) };
}

export function cellsOf({ response, covariates, weights }: Observations): ByRole<Cells> {
  return {
    response: { kind: 'number', values: response },
    covariates,
    weights: weights && { kind: 'number', values: weights },
  };
}

export function takeObservations(
  { response, covariates, weights, draws }: Observations,
  rows: ArrayLike<number>,
): Observations {
  return {
    response: takeValues(response, rows),
    covariates: covariates.map((cells) => takeCells(cells, rows)),
    weights: weights && takeValues(weights, rows),
    draws: draws && new Uint16Array(rows.length).map((_, k) => draws[rows[k]]),
  };
}

export function sliceObservations(
  { response, covariates, weights, draws, staged }: Observations,
  start: number,
  end: number,
): Observations {
  return {
    response: response.subarray(start, end),
    covariates: covariates.map((cells) => sliceCells(cells, start, end)),
    weights: weights?.subarray(start, end),
    draws: draws?.subarray(start, end),
    staged: staged?.subarray(start, end),
  };
}
