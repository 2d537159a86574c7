import { quantileOfSorted } from '../numeric/order-statistics.ts';
import type { Random } from '../numeric/random.ts';
import { sum } from '../numeric/vectors.ts';
import { formatCount } from '../report/numbers.ts';
import { quoted } from '../table/names.ts';
import { present, tally } from './summaries.ts';
import { LEAST_GROUP, type Variable } from './table.ts';

/** `variable` is absent where the whole column had to go. */
export interface Screened {
  readonly variable?: Variable;
  readonly warning?: string;
}

const ID_WORDS = new Set(['id', 'key', 'uuid', 'ssn', 'phone', 'mobile', 'imei', 'iban']);

function isNamedLikeId(name: string): boolean {
  const words = name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  return words.some((word) => ID_WORDS.has(word)) || ['no', 'nr', 'number'].includes(words[words.length - 1]);
}

function looksLikeId({ name, type, values }: Variable): boolean {
  const { distinct, counts } = tally(values);
  const rows = sum(counts);
  if (type === 'label' || type === 'date' || type === 'time' || !distinct.every(Number.isInteger)) return false;
  if (isNamedLikeId(name)) return distinct.length > Math.min(100, rows / LEAST_GROUP);
  // Measurements this close together would repeat some value, as birthdays do.
  const middleWidth = quantileOfSorted(distinct, 0.75) - quantileOfSorted(distinct, 0.25);
  const expectedRepeats = (rows / 2) ** 2 / (2 * middleWidth);
  return distinct.length === rows && expectedRepeats > 10;
}

function withoutRareLabels(variable: Variable, random: Random): Screened {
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
export function screen(variable: Variable, isVouchedFor: boolean, random: Random): Screened {
  if (variable.type === 'label') return withoutRareLabels(variable, random);
  const known = present(variable.values).length;
  if (known > 0 && known < LEAST_GROUP) {
    return { warning: `${quoted(variable.name)} was left out: fewer than ${LEAST_GROUP} rows have a value.` };
  }
  if (isVouchedFor || !looksLikeId(variable)) return { variable };
  return { warning: `${quoted(variable.name)} was left out, as it looks like an id. If it is not, name it in --keep.` };
}
