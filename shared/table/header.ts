import { closest, distance } from 'fastest-levenshtein';
import { InputError } from '../errors.ts';
import { looseKey, nameKey, quoted, tidy } from './names.ts';

const NAMES_SHOWN = 30;

/** Not so the index that pandas, R or Spark saves without a name. */
export function isNamed(name: string): boolean {
  return !/^(|unnamed: \d+|__index_level_\d+__|__null_dask_index__)$/.test(nameKey(name));
}

/** Finds a column by name, or gives -1. Among names that are alike, the closest spelling wins. */
export function columnFinder(header: readonly string[], owner: string): (name: string) => number {
  const byKey = new Map<string, number[]>();
  for (const [j, key] of header.map(looseKey).entries()) {
    if (!byKey.get(key)?.push(j)) byKey.set(key, [j]);
  }
  return (name) => {
    let found = byKey.get(looseKey(name)) ?? [-1];
    for (const spelling of found.length > 1 ? [nameKey, tidy] : []) {
      const closer = found.filter((j) => spelling(header[j]) === spelling(name));
      if (closer.length > 0) found = closer;
    }
    if (found.length === 1) return found[0];
    throw new InputError(`${owner} has ${found.length} columns named ${quoted(name)}. Rename or remove all but one.`);
  };
}

export function noSuchColumn(name: string, header: readonly string[], owner: string): InputError {
  const names = header.filter(isNamed).map((each) => quoted(tidy(each)).slice(1, -1));
  const keys = names.map(nameKey);
  const near = closest(nameKey(name), keys) ?? '';
  const isSlip =
    near !== '' && distance(nameKey(name), near) <= Math.min(name.length - 1, Math.max(2, name.length / 3));
  const hint = isSlip ? ` Did you mean "${names[keys.indexOf(near)]}"?` : '';
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
  const shown = names.slice(0, NAMES_SHOWN).join(', ') || 'none';
  return new InputError(`${owner} has no column ${quoted(name)}.${hint} Its columns: ${shown}${more}.`);
}
