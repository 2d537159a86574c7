import { createHash } from 'node:crypto';
import { InputError } from '../errors.ts';
import { formatCount } from '../evidence/report/numbers.ts';
import { type Random, seededRandom } from '../numeric/random.ts';
import { quoted } from '../table/names.ts';
import { counted } from '../wording.ts';
import { asDerived, type Claims, type DerivedColumn } from './derived-columns.ts';
import type { Roles, SourceTable } from './reading.ts';
import { permutation, rowsWhere, takeRows } from './sampling.ts';
import { screen } from './screening.ts';
import { type Portfolio, type SourceColumn, tableOf } from './table.ts';

const LEAST_ROWS = 20;
/** The search for neighbours grows faster than the rows, so a larger source is sampled. */
const MOST_CELLS = 12_500_000;

/** The real portfolio, as the synthesizer learns from it. */
export interface Source extends Portfolio {
  /** Among the features, or -1. */
  readonly exposureColumn: number;
  readonly derived: readonly DerivedColumn[];
  readonly warnings: readonly string[];
}

/** Depends on the data too. Someone who could replay the weights from the seed alone could undo them. */
export function secretRandom(seed: number, variables: readonly SourceColumn[]): Random {
  const hash = createHash('sha256').update(String(seed));
  // NaN and zero each have several bit patterns.
  for (const { values } of variables) hash.update(values.map((value) => value || 0));
  return seededRandom(hash.digest().readUIntBE(0, 6));
}

function numbersOf(
  variables: readonly SourceColumn[],
  name: string | undefined,
  flag: string,
): Float64Array | undefined {
  const variable = variables.find((each) => each.name === name);
  if (!variable) return undefined;
  const { type, values } = variable;
  const isCount = flag === '--claim-count';
  const isNumeric = type === 'integer' || (type === 'real' && !isCount);
  const isValid = isNumeric && !(isCount && values.some((count) => count < 0)) && !values.every(Number.isNaN);
  if (isValid) return values;
  const wanted = isCount ? 'whole numbers from 0 up' : 'numbers';
  throw new InputError(`${flag} needs ${wanted}, which ${quoted(variable.name)} does not hold. Name another column.`);
}

function claimsOf(variables: readonly SourceColumn[], roles: Roles): Claims | undefined {
  const amounts = numbersOf(variables, roles.claimAmount, '--claim-amount');
  const exposures = numbersOf(variables, roles.exposure, '--exposure');
  const counts =
    numbersOf(variables, roles.claimCount, '--claim-count') ?? amounts?.map((amount) => Math.max(Math.sign(amount), 0));
  return counts && { counts, amounts, exposures };
}

function claimWarnings({ counts, amounts, exposures }: Claims): string[] {
  const oddities: [string, (row: number) => boolean][] = [
    ['Negative claim amounts count as 0', (row) => (amounts?.[row] ?? 0) < 0],
    ['Amounts without a claim are not reproduced', (row) => counts[row] === 0 && (amounts?.[row] ?? 0) > 0],
    ['The regressions leave out rows without a positive exposure', (row) => !((exposures?.[row] ?? 1) > 0)],
  ];
  return oddities.flatMap(([text, test]) => {
    const { length } = rowsWhere(counts.length, test);
    return length > 0 ? `${text}. Rows: ${formatCount(length)}.` : [];
  });
}

function sampled(variables: readonly SourceColumn[], random: Random, warnings: string[]): readonly SourceColumn[] {
  const rows = variables[0].values.length;
  if (rows < LEAST_ROWS) {
    throw new InputError(
      `The source has ${counted(rows, 'row')}. At least ${LEAST_ROWS} are needed to hide any one of them.`,
    );
  }
  const most = Math.floor(MOST_CELLS / variables.length);
  if (rows <= most) return variables;
  warnings.push(`A random ${formatCount(most)} of the source's ${formatCount(rows)} rows were used.`);
  const chosen = permutation(rows, random).subarray(0, most);
  return variables.map((variable) => ({ ...variable, values: takeRows(variable.values, 1, chosen) }));
}

/** Sorts the columns into claims, columns derived from them, features, and columns that must not be passed on. */
export function prepareSource({ roles, ...table }: SourceTable, random: Random): Source {
  const warnings = [...table.warnings];
  const variables = sampled(table.variables, random, warnings);
  const claims = claimsOf(variables, roles);
  if (claims) warnings.push(...claimWarnings(claims));
  const features: SourceColumn[] = [];
  const derived: DerivedColumn[] = [];
  for (const given of variables.filter(({ name }) => name !== roles.claimCount && name !== roles.claimAmount)) {
    const isExposure = given.name === roles.exposure;
    const isVouchedFor = isExposure || [...roles.keep, ...roles.categories].includes(given.name);
    const { variable, warning } = screen(given, isVouchedFor, random);
    if (warning) warnings.push(warning);
    if (!variable) continue;
    const fromClaims = claims && !isExposure && asDerived(variable, claims);
    if (fromClaims) derived.push(fromClaims);
    else features.push(variable);
  }
  if (features.length === 0) {
    throw new InputError(['No column is left to describe a policy, besides ids and claims.', ...warnings].join(' '));
  }
  return {
    features: tableOf(features),
    counts: claims?.counts,
    amounts: claims?.amounts?.map((amount) => Math.max(amount, 0)),
    exposureColumn: features.findIndex(({ name }) => name === roles.exposure),
    derived,
    warnings,
  };
}
