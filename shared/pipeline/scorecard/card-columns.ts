import type { Formula } from '../../config/formula.ts';
import type { Options } from '../../config/options.ts';
import { behavioursOf } from '../../config/scorecard-options.ts';
import { InputError } from '../../errors.ts';
import { type Encoding, requestsOf } from '../../model/encoding/encoding.ts';
import { type ByRole, byRole } from '../../model/encoding/observations.ts';
import { formulaText } from '../../scorecard/formulas.ts';
import { outputNames } from '../../scorecard/output.ts';
import type { Scorecard } from '../../scorecard/scorecard.ts';
import { looseKey, nameKey } from '../../table/names.ts';
import type { Period } from '../../trips/totals.ts';
import { type ColumnPlan, formulaOf, planColumns } from '../column-plan.ts';
import { type DriverRequest, placeIn } from './join-plan.ts';

export const encodingsOf = ({ behaviours }: Scorecard): Encoding[] => behaviours.map(({ model }) => model.encoding);

/** One formula for each behaviour. `available` are the columns of both tables. */
export const cardFormulas = (options: Options, available?: readonly string[]): Formula[] =>
  behavioursOf(options).map(({ column }) =>
    formulaOf({ ...options, formula: formulaText(column, options, available ?? []) }, available),
  );

export interface CardNeeds {
  /** What each behaviour is fitted by, or scored with. */
  readonly models: readonly (Formula | Encoding)[];
  readonly options: Options;
  readonly incumbent?: Scorecard;
  readonly available: readonly string[];
  readonly isScoring: boolean;
}

/** The columns of a scorecard's table of drivers. With trips, each total is there once for each period. */
export function planCardColumns({ models, options, incumbent, available, isScoring }: CardNeeds): {
  columns: ColumnPlan;
  missing: string[];
} {
  refuseClashes(options);
  const requests: DriverRequest[] = [];
  const placesOf = (own: readonly (Formula | Encoding)[], period?: Period): ByRole<number>[] =>
    own.map((model) => {
      const { response, covariates } = byRole(requestsOf(model));
      const isTotal = (name: string): boolean =>
        [response, covariates[0]].some((total) => looseKey(total.name) === looseKey(name));
      const [first, ...others] = covariates.map((request) =>
        placeIn(requests, { ...request, period, isTotal: isTotal(request.name) }),
      );
      return { covariates: [first, ...others], response: placeIn(requests, { ...response, period, isTotal: true }) };
    });

  const current = placesOf(models);
  const previous = options.trips && placesOf(models, 'previous');
  const halves =
    options.trips && !isScoring
      ? ([placesOf(models, 'firstHalf'), placesOf(models, 'secondHalf')] as const)
      : undefined;
  const keys = new Set(available.map(looseKey));
  const theirs = incumbent && encodingsOf(incumbent);
  const isComparable = theirs?.flatMap(requestsOf).every(({ name }) => keys.has(looseKey(name)));
  const card = { previous, halves, incumbent: theirs && isComparable ? placesOf(theirs) : undefined };
  const { columns, missing } = planColumns({ model: requests, options, available, isScoring });
  return { columns: { ...columns, models: current, card }, missing };
}

function refuseClashes(options: Options): void {
  const names = [options.id ?? 'row', ...outputNames(behavioursOf(options))].map(nameKey);
  const twice = names.find((name, k) => names.indexOf(name) < k);
  if (twice)
    throw new InputError(`The scores would have two columns called "${twice}". Rename the id, or the behaviour.`);
}
