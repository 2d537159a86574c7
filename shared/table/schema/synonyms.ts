import type { ColumnProfile } from './cell-profile.ts';

/** The spellings of each truth value, in the order in which they are preferred. */
const TRUTHS = [
  ['true', 'yes', 't', 'y', '1'],
  ['false', 'no', 'f', 'n', '0'],
];

const truthOf = (key: string): string | undefined => TRUTHS.find((spellings) => spellings.includes(key))?.[0];
/** Single letters and digits may be codes, so they are truth values only beside a whole word. */
const isWord = (key: string): boolean => key.length > 1;

/** `1.5` for `1.50`. */
const withoutLastZeros = (key: string): string => (/^-?\d+\.\d+$/.test(key) ? key.replace(/0+$/, '') : key);

/**
 * Turns a key that is not known into the known one that means the same, if there is just one: `t` into `true`, and
 * `1.50` into `1.5` or the reverse.
 */
export function keyMatcher(keys: readonly string[] = []): (key: string) => string {
  const known = new Set(keys);
  const areTruths = keys.every(truthOf);
  const meaningOf = (key: string): string => (areTruths && truthOf(key)) || withoutLastZeros(key);
  let byMeaning: Map<string, string | undefined> | undefined;
  return (key) => {
    if (known.has(key)) return key;
    if (!byMeaning) {
      byMeaning = new Map();
      for (const each of keys) byMeaning.set(meaningOf(each), byMeaning.has(meaningOf(each)) ? undefined : each);
    }
    const match = byMeaning.get(meaningOf(key));
    return match !== undefined && (isWord(key) || isWord(match)) ? match : key;
  };
}

/** Of the keys in a column, those that the others should be matched to, if it spells one category in several ways. */
export function preferredKeys({ labels, largest, declared }: ColumnProfile): string[] | undefined {
  const keys = labels.map(([key]) => key).filter((key) => key !== 'na');
  if (keys.every(truthOf) && keys.some(isWord) && (largest === 0 || largest === 1)) {
    const place = TRUTHS.some(([word]) => keys.includes(word)) ? 0 : 1;
    return TRUTHS.map((spellings) => spellings[place]);
  }
  // Where one part holds a code as a number, its last zeros in another part mean nothing.
  return declared.includes('number') ? keys.filter((key) => key === withoutLastZeros(key)) : undefined;
}
