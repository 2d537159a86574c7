import { formatCount } from '../evidence/report/numbers.ts';
import { quantileOfSorted } from '../numeric/order-statistics.ts';
import type { Random } from '../numeric/random.ts';
import { sum } from '../numeric/vectors.ts';
import { quoted } from '../table/names.ts';
import { isDateType } from './dates.ts';
import { present, tally } from './summaries.ts';
import { LEAST_GROUP, type SourceColumn } from './table.ts';

/** `variable` is absent where the whole column had to go. */
export interface Screened {
  readonly variable?: SourceColumn;
  readonly warning?: string;
}

const OWNER = '(pol|policy|policyholder|holder|driver|cust|customer|client|member|account|contract|user|person|device)';
/** On a name's letters alone, in lower case. */
const OWNER_ID = new RegExp(`^(id${OWNER}?|${OWNER}(id|key|no|nr|num|number|ref|name))$`);
const OWNER_ALONE = new RegExp(`^${OWNER}$`);
const ID_WORDS = new Set(['id', 'key', 'uuid', 'ssn', 'phone', 'mobile', 'imei', 'iban', 'vin', 'plate', 'email']);
const LAST_ID_WORDS = new Set(['no', 'nr', 'number', 'ref', 'name', 'surname', 'address']);
const LEAST_ID_DIGITS = 7;

/** How many different values a column of this name may have before it is taken for an id, which may repeat. */
function mostValuesFor(name: string, rows: number): number {
  const words = name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  const letters = name.toLowerCase().replaceAll(/[^a-z]/g, '');
  if (OWNER_ID.test(letters)) return 0;
  if (OWNER_ALONE.test(letters)) return Math.min(20, rows / LEAST_GROUP);
  const isIdLike = words.some((word) => ID_WORDS.has(word)) || LAST_ID_WORDS.has(words[words.length - 1]);
  return isIdLike ? Math.min(100, rows / LEAST_GROUP) : Infinity;
}

function looksLikeId({ name, type, values }: SourceColumn): boolean {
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

function withoutRareLabels(variable: SourceColumn, random: Random): Screened {
  const { name, labels, values } = variable;
  const { distinct, counts } = tally(values);
  const common = distinct.filter((_, i) => counts[i] >= LEAST_GROUP);
  const codeOf = new Map(Array.from(common, (code, i) => [code, i]));
  const donors = present(values.map((code) => codeOf.get(code) ?? Number.NaN));
  const rare = sum(counts) - donors.length;
  if (rare > donors.length) {
    return { warning: `${quoted(name)} was left out: most of its values are rare, like ids, names or free text.` };
  }
  const recode = (code: number): number =>
    Number.isNaN(code) ? code : (codeOf.get(code) ?? donors[random.below(donors.length)]);
  const warning =
    `Labels of ${quoted(name)} that fewer than ${LEAST_GROUP} rows have were replaced by commoner ones. ` +
    `Rows changed: ${formatCount(rare)}.`;
  return {
    variable: { ...variable, labels: Array.from(common, (code) => labels[code]), values: values.map(recode) },
    warning: rare > 0 ? warning : undefined,
  };
}

/** Removes from a column what would name a person. Warnings never quote a value. */
export function screen(variable: SourceColumn, isVouchedFor: boolean, random: Random): Screened {
  const name = quoted(variable.name);
  if (!isVouchedFor && looksLikeId(variable)) {
    return { warning: `${name} was left out, as it looks like an id. If it is not, name it in --keep.` };
  }
  if (variable.type === 'label') return withoutRareLabels(variable, random);
  const known = present(variable.values).length;
  if (known === 0 || known >= LEAST_GROUP) return { variable };
  return { warning: `${name} was left out: fewer than ${LEAST_GROUP} rows have a value.` };
}
