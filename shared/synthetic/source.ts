import { createHash } from 'node:crypto';
import { InputError } from '../errors.ts';
import { formatCount } from '../evidence/report/numbers.ts';
import { type Random, seededRandom } from '../numeric/random.ts';
import { rowsWhere } from '../numeric/row-lists.ts';
import { quoted } from '../table/names.ts';
import { counted } from '../wording.ts';
import { findCodes, withCommonCodes } from './codes.ts';
import { columnValues } from './column-values.ts';
import { asDerived, type Claims, type DerivedColumn } from './derived-columns.ts';
import type { SynthOptions } from './options.ts';
import type { Roles, SourceTable } from './reading.ts';
import { permutation, takeRows } from './sampling.ts';
import { looksLikeId, namesOwner, reasonToLeaveOut, withoutUnusedLabels } from './screening.ts';
import { LEAST_GROUP, type Portfolio, type SourceColumn, tableOf } from './table.ts';

const LEAST_ROWS = 20;
/** A larger source is sampled, which bounds the memory that learning takes. */
const MOST_CELLS = 12_500_000;

/** The real portfolio, as the synthesizer learns from it: in random order. */
export interface Source extends Portfolio {
  /** Among the features, or -1. */
  readonly exposureColumn: number;
  readonly derived: readonly DerivedColumn[];
  readonly warnings: readonly string[];
}

/** Depends on the data too. Someone who could replay the noise from the seed alone could undo it. */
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

/** The rows to learn from, in random order. */
function chosenRows(variables: readonly SourceColumn[], random: Random, warnings: string[]): Int32Array {
  const rows = variables[0].values.length;
  const most = Math.floor(MOST_CELLS / variables.length);
  if (rows > most) warnings.push(`A random ${formatCount(most)} of the source's ${formatCount(rows)} rows were used.`);
  return permutation(rows, random).subarray(0, most);
}

/** Whose each of `rows` is, if anyone has several. Without `--id`, a column such as `driver_id` tells. */
function peopleOf({ ids, variables, roles }: SourceTable, rows: Int32Array): Int32Array | undefined {
  const isOwner = (variable: SourceColumn): boolean =>
    namesOwner(variable.name) && ![...roles.keep, ...roles.categories].includes(variable.name) && looksLikeId(variable);
  const values = ids ?? variables.find(isOwner)?.values;
  if (!values) return undefined;
  const { distinct, places, counts } = columnValues(takeRows(values, 1, rows));
  if (distinct.length + counts[distinct.length] === rows.length) return undefined;
  return places.map((place, row) => (place < distinct.length ? place : -1 - row));
}

function requireCrowd(rows: number, people?: Int32Array): void {
  const count = people ? new Set(people).size : rows;
  if (count >= LEAST_ROWS) return;
  const found = counted(count, people ? 'different id' : 'row');
  throw new InputError(`The source has ${found}. At least ${LEAST_ROWS} are needed to hide any one of them.`);
}

/** Sorts the columns into claims, columns derived from them, features, and columns that must not be passed on. */
export function prepareSource(table: SourceTable, method: SynthOptions['method'], random: Random): Source {
  const [{ roles }, warnings] = [table, [...table.warnings]];
  const rows = chosenRows(table.variables, random, warnings);
  // SMOTE hides no one, so it needs no crowd.
  const people = method === 'smote' ? undefined : peopleOf(table, rows);
  requireCrowd(rows.length, people);
  const variables = table.variables.map((variable) => ({ ...variable, values: takeRows(variable.values, 1, rows) }));
  const claims = claimsOf(variables, roles);
  if (claims) warnings.push(...claimWarnings(claims));

  const vouchedFor = [roles.exposure ?? [], roles.keep, roles.categories].flat();
  function withoutRareCodes(some: readonly SourceColumn[], notes: string[]): SourceColumn[] {
    const pooled = withCommonCodes(findCodes(some, vouchedFor, people, notes), people, LEAST_GROUP, random);
    for (const { name, rows: changed } of pooled.changes) {
      notes.push(
        `Values of ${quoted(name)} that fewer than ${LEAST_GROUP} people have were replaced by commoner ones. ` +
          `Rows changed: ${formatCount(changed)}.`,
      );
    }
    return pooled.variables.map(withoutUnusedLabels);
  }
  const kept: SourceColumn[] = [];
  const derived: DerivedColumn[] = [];
  for (const variable of variables.filter(({ name }) => name !== roles.claimCount && name !== roles.claimAmount)) {
    const reason = reasonToLeaveOut(variable, vouchedFor.includes(variable.name), people);
    const safe = (): SourceColumn => (variable.type === 'label' ? withoutRareCodes([variable], [])[0] : variable);
    const fromClaims = !reason && claims && variable.name !== roles.exposure && asDerived(safe(), claims);
    if (reason) warnings.push(reason);
    else if (fromClaims) derived.push(fromClaims);
    else kept.push(variable);
  }
  const features = withoutRareCodes(kept, warnings);
  if (features.length === 0) {
    throw new InputError(['No column is left to describe a policy, besides ids and claims.', ...warnings].join(' '));
  }
  return {
    features: { ...tableOf(features), people },
    counts: claims?.counts,
    amounts: claims?.amounts?.map((amount) => Math.max(amount, 0)),
    exposureColumn: features.findIndex(({ name }) => name === roles.exposure),
    derived,
    warnings,
  };
}
