import type { Formula } from '../config/formula.ts';
import type { ScorecardOptions } from '../config/scorecard-options.ts';
import { variableName } from '../config/variable.ts';
import type { Census } from '../model/encoding/census.ts';
import { looseKey } from '../table/names.ts';

const MOST_DEGREES = 5;

const inFormula = (column: string): string => (/^[\p{L}_][\p{L}\p{N}_.]*$/u.test(column) ? column : `\`${column}\``);

/** A peer is a column's name, unless it is written as a formula's term and no column is called that. */
const isTerm = (peer: string, available: readonly string[]): boolean =>
  /[(:*`]/.test(peer) && !available.some((name) => looseKey(name) === looseKey(peer));

/** One behaviour's formula, before any splines. The distance is its first variable. */
export function formulaText(behaviour: string, options: ScorecardOptions, available: readonly string[]): string {
  const peers = (options.peers ?? []).map((peer) => (isTerm(peer, available) ? peer : inFormula(peer)));
  return `log(${inFormula(behaviour)}) ~ ${[`log(${inFormula(options.distance ?? '')})`, ...peers].join(' + ')}`;
}

/** The degrees of freedom that so many drivers can afford a curve: 2 from about 400, 4 from 5,400. 1 is a line. */
export const degreesFor = (drivers: number): number =>
  Math.min(Math.max(Math.round(Math.cbrt(drivers) / 5), 1), MOST_DEGREES);

/** Makes curves of the distance, and of the numeric peers that the config names alone. */
export function withSplines(
  formula: Formula,
  { peers = [] }: ScorecardOptions,
  censuses: readonly Census[],
  drivers: number,
): Formula {
  const spline = degreesFor(drivers);
  const named = new Set(peers.map(looseKey));
  const variables = formula.variables.map((variable, k) => {
    const isOpen = k === 0 || (variable.transform === 'identity' && named.has(looseKey(variable.column)));
    return isOpen && spline > 1 && !variable.spline && censuses[k].kind === 'number'
      ? { ...variable, spline }
      : variable;
  });
  return { ...formula, variables };
}

/** A formula as it would be written. */
export function textOf({ response, variables, terms }: Formula): string {
  const nameOf = (variable: Formula['response']): string => {
    const name = variableName({ ...variable, column: inFormula(variable.column) });
    return variable.factor ? `factor(${name})` : name;
  };
  return `${nameOf(response)} ~ ${terms.map((term) => term.map((k) => nameOf(variables[k])).join(':')).join(' + ')}`;
}
