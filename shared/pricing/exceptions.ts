import { type Book, isTested } from './book.ts';
import { type Join, rowsByDriver } from './id-join.ts';

/** What exceptions.csv may say of a row, and what follows for it. */
export const EXCEPTIONS = {
  blank_id: 'the policy has no id, and keeps its price',
  not_in_result: 'the policy has no row among the scores, and keeps its price',
  repeated_in_table: 'policies with one id get one relativity, and are tested as one driver',
  no_tariff: 'the policy has no tariff or exposure over 0, so it is priced but not tested',
  no_claim_count: 'the policy has no usable claim count, so it is priced but not tested',
  not_in_table: 'the scored driver has no policy',
  repeated_in_result: 'the scores have the id more than once; if they disagree, the policy keeps its price',
} as const;
export type Exception = keyof typeof EXCEPTIONS;

/** The rows that have each exception, in the policy table or in the scores. */
export type ExceptionRows = Readonly<Record<'policies' | 'scores', readonly (readonly [Exception, number[]])[]>>;

function rowsWith(
  drivers: Int32Array,
  tests: Partial<Record<Exception, (driver: number, row: number) => boolean>>,
): ExceptionRows['scores'] {
  return Object.entries(tests).map(([exception, applies]) => [exception as Exception, rowsByDriver(drivers, applies)]);
}

export function exceptionRows(join: Join, book: Book): ExceptionRows {
  const { resultRows, policyRows } = join;
  const isLeftOut = (row: number): boolean => !!book.claims && book.scores[row] > 0 && !isTested(book, row);
  return {
    policies: rowsWith(join.policyDrivers, {
      blank_id: (driver) => driver === 0,
      not_in_result: (driver) => driver > 0 && resultRows[driver] === 0,
      repeated_in_table: (driver) => driver > 0 && policyRows[driver] > 1,
      no_tariff: (_, row) => isLeftOut(row) && !(book.tariff[row] > 0),
      no_claim_count: (_, row) => isLeftOut(row) && book.tariff[row] > 0,
    }),
    scores: rowsWith(join.resultDrivers, {
      not_in_table: (driver) => driver === 0 || policyRows[driver] === 0,
      repeated_in_result: (driver) => driver > 0 && resultRows[driver] > 1,
    }),
  };
}
