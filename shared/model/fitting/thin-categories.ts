import { sum } from '../../numeric/vectors.ts';
import { MAX_COLUMNS } from '../encoding/census.ts';
import { type EncodedVariable, type Encoding, THIN_CATEGORY } from '../encoding/encoding.ts';

/** A category with this share of the rows keeps its own columns beside its shift. */
const LARGE_SHARE = 0.04;
/** However well filled, this many categories leave too little room for the other terms. */
const MOST_CATEGORIES = 0.8 * MAX_COLUMNS;

/**
 * Marks for shifts each variable that has a thin category: one with fewer rows than `THIN_CATEGORY`, or than the
 * variable has categories, since the more there are, the better they foretell each other.
 */
export function withThinCategoriesPooled(encoding: Encoding): Encoding {
  const variables = encoding.variables.map((variable): EncodedVariable => {
    if (variable.kind !== 'category') return variable;
    const rows = variable.categories.map((category) => category.rows);
    const enough = Math.max(THIN_CATEGORY, rows.length);
    if (rows.length < 2 || (rows.length <= MOST_CATEGORIES && rows.every((own) => own >= enough))) return variable;
    const large = Math.max(enough, LARGE_SHARE * sum(rows));
    const [largest, ...others] = [...rows.keys()].sort((a, b) => rows[b] - rows[a] || a - b);
    return { ...variable, coded: [largest, ...others.filter((k) => rows[k] >= large).sort((a, b) => a - b)] };
  });
  return { ...encoding, variables };
}
