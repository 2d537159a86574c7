import { quantileOfSorted } from '../numeric/order-statistics.ts';
import { present, sum } from '../numeric/vectors.ts';
import { quoted } from '../table/names.ts';
import { columnValues, rareRows } from './column-values.ts';
import { isDateType } from './dates.ts';
import { tally } from './summaries.ts';
import { LEAST_GROUP, type SourceColumn } from './table.ts';

const OWNER = '(pol|policy|policyholder|holder|driver|cust|customer|client|member|account|contract|user|person|device)';
/** On a name's letters alone, in lower case. */
const OWNER_ID = new RegExp(`^(id${OWNER}?|${OWNER}(id|key|no|nr|num|number|ref|name))$`);
const OWNER_ALONE = new RegExp(`^${OWNER}$`);
const ID_WORDS = new Set(['id', 'key', 'uuid', 'ssn', 'phone', 'mobile', 'imei', 'iban', 'vin', 'plate', 'email']);
const LAST_ID_WORDS = new Set(['no', 'nr', 'number', 'ref', 'name', 'surname', 'address']);
const LEAST_ID_DIGITS = 7;

const lettersOf = (name: string): string => name.toLowerCase().replaceAll(/[^a-z]/g, '');

/** Whether a column's name says that it identifies a person or a policy. */
export const namesOwner = (name: string): boolean =>
  OWNER_ID.test(lettersOf(name)) || OWNER_ALONE.test(lettersOf(name));

/** How many different values a column of this name may have before it is taken for an id, which may repeat. */
function mostValuesFor(name: string, rows: number): number {
  const words = name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  const letters = lettersOf(name);
  if (OWNER_ID.test(letters)) return 0;
  if (OWNER_ALONE.test(letters)) return Math.min(20, rows / LEAST_GROUP);
  const isIdLike = words.some((word) => ID_WORDS.has(word)) || LAST_ID_WORDS.has(words[words.length - 1]);
  return isIdLike ? Math.min(100, rows / LEAST_GROUP) : Infinity;
}

export function looksLikeId({ name, type, values }: SourceColumn): boolean {
  const { distinct, counts } = tally(values);
  const rows = sum(counts);
  if (isDateType(type) || !distinct.every(Number.isInteger)) return false;
  if (distinct.length > mostValuesFor(name, rows)) return true;
  if (type === 'label' || distinct.length < rows) return false;
  const [fewest, most] = [distinct[0], distinct[rows - 1]].map((value) => String(value).length);
  // Measurements this close together would repeat some value, as birthdays do.
  const middleWidth = quantileOfSorted(distinct, 0.75) - quantileOfSorted(distinct, 0.25);
  const expectedRepeats = (rows / 2) ** 2 / (2 * middleWidth);
  return expectedRepeats > 10 || (rows > 0 && fewest === most && most >= LEAST_ID_DIGITS);
}

/** Why a column would name people and must be left out, if it would. The reason never quotes a value. */
export function reasonToLeaveOut(
  variable: SourceColumn,
  isVouchedFor: boolean,
  people?: Int32Array,
): string | undefined {
  const name = quoted(variable.name);
  if (!isVouchedFor && looksLikeId(variable)) {
    return `${name} was left out, as it looks like an id. If it is not, name it in --keep.`;
  }
  const known = present(variable.values).length;
  if (variable.type === 'label' && rareRows(columnValues(variable.values, people), LEAST_GROUP) > known / 2) {
    return `${name} was left out: most of its values are rare, like ids, names or free text.`;
  }
  return known > 0 && known < LEAST_GROUP
    ? `${name} was left out: fewer than ${LEAST_GROUP} rows have a value.`
    : undefined;
}

/** Forgets the labels that no row has, or a file's dictionary would list them. */
export function withoutUnusedLabels(variable: SourceColumn): SourceColumn {
  if (variable.type !== 'label') return variable;
  const { distinct, places } = columnValues(variable.values);
  const values = Float64Array.from(places, (place) => (place < distinct.length ? place : Number.NaN));
  return { ...variable, labels: Array.from(distinct, (code) => variable.labels[code]), values };
}
