import type { Span } from '../numeric/matrix.ts';
import { dot, plusScaled, sum } from '../numeric/vectors.ts';
import type { CategoryMeans, SplitDesign } from './split-design.ts';
import { type Dependency, earlierColumnsIn, mattersIn, scalesOf, type Whitening, whitened } from './whitening.ts';

/**
 * How a factor stays sparse. Its categories are orthogonal already, so they are only scaled, and come first among the
 * whitened columns. The other columns are centred within each category, and then whitened among themselves.
 */
export interface WhitenedFactor extends Span {
  /** For each category, its whitened column. One without rows has none. */
  readonly places: readonly number[];
  /** For each of those columns, the value that it has on its category's rows. */
  readonly indicators: readonly number[];
  readonly means: CategoryMeans;
  /** For each remaining whitened column, its multiples of the other columns, less those means. */
  readonly matrix: Whitening['matrix'];
}

/** A combination of the centred columns that is 0 on every row, to within `tolerance`. */
interface Relation {
  values: number[];
  tolerance: number;
}

/** Undefined if the baseline has rows but no intercept gives it a height, or if the intercept comes after the factor. */
export function factorWhiteningOf(others: SplitDesign): (Whitening & { factor: WhitenedFactor }) | undefined {
  const { factor } = others;
  const { sizes, means } = others.byCategory();
  const scales = scalesOf(others);
  const { intercept } = scales;
  if (intercept ? intercept.column >= factor.first : sizes[0] > 0) return undefined;
  const total = sum(sizes);
  const within = whitened(others.centred(means), { ...scales, centre: scales.centre.map(() => 0) });

  /** A value for each of the design's columns, from those for the other columns and for the categories. */
  const merged = (own: readonly number[], byCategory: readonly number[]): number[] =>
    own.slice(0, factor.first).concat(byCategory.slice(1), own.slice(factor.first));
  /** The multiples of the centred columns that give `heights` by category, plus `own` times the other columns. */
  function combination(heights: readonly number[], own: readonly number[] = []): number[] {
    const padded = scales.centre.map((_, j) => own[j] ?? 0);
    if (!intercept || heights[0] === 0) return merged(padded, heights);
    padded[intercept.column] += heights[0] / intercept.value;
    return merged(
      padded,
      heights.map((height) => height - heights[0]),
    );
  }
  const zeros = sizes.map(() => 0);
  const offsets = means.map((mean, k) => plusScaled(scales.centre, -1, sizes[k] > 0 ? mean : scales.centre));
  const ofOthers = (own: readonly number[]) =>
    combination(
      offsets.map((offset) => dot(own, offset)),
      own,
    );
  const ofCategory = (category: number, height: number) => combination(zeros.with(category, height));

  const filled = [...sizes.keys()].filter((category) => sizes[category] > 0);
  const empty = [...sizes.keys()].filter((category) => sizes[category] === 0 && (intercept || category > 0));
  const indicators = filled.map((category) => Math.sqrt(total / sizes[category]));
  const relations = [
    ...empty.map((category) => ({ values: ofCategory(category, 1), tolerance: 0 })),
    ...within.dependencies
      .filter(({ column }) => column !== intercept?.column)
      .map(({ relation, tolerance }) => ({ values: ofOthers(relation), tolerance })),
  ];
  // A constant column counts as spread enough to matter in its own relation.
  const ownSpreads = scales.spreads.map((spread, j) => spread + 20 * scales.tolerances[j] || 1);
  const spreads = merged(
    ownSpreads,
    sizes.map((size) => Math.sqrt((size || total) / total)),
  );
  if (intercept) spreads[intercept.column] = 0;
  const dependencies = dependenciesOf(relations, spreads);
  const matrix = [...filled.map((category, k) => ofCategory(category, indicators[k])), ...within.matrix.map(ofOthers)];
  // A relation is 0 on every row, so adding it changes no whitened column, and can clear the redundant one's multiple.
  for (const { column, relation } of dependencies)
    for (const row of matrix)
      if (row[column] !== 0) for (let j = 0; j <= column; j++) row[j] -= row[column] * relation[j];
  return {
    intercept,
    centre: merged(scales.centre, zeros),
    matrix,
    dependencies,
    factor: { ...factor, places: sizes.map((_, k) => filled.indexOf(k)), indicators, means, matrix: within.matrix },
  };
}

/** Combines the relations, by Gauss-Jordan elimination from the last column back, so that each has its own last one. */
function dependenciesOf(relations: readonly Relation[], spreads: readonly number[]): Dependency[] {
  const lastColumns = new Map<Relation, number>();
  for (let column = spreads.length - 1; column >= 0; column--) {
    const doubtOf = ({ values, tolerance }: Relation): number => tolerance / Math.abs(values[column]);
    const [surest] = relations
      .filter((one) => !lastColumns.has(one) && mattersIn(one.values[column], spreads[column], one.tolerance))
      .sort((a, b) => doubtOf(a) - doubtOf(b));
    if (!surest) continue;
    lastColumns.set(surest, column);
    const last = surest.values[column];
    // Later columns do not matter in it, and what they held becomes part of its tolerance.
    const cut = sum(spreads.map((spread, j) => (j > column ? spread * Math.abs(surest.values[j]) : 0)));
    surest.tolerance = (surest.tolerance + cut) / Math.abs(last);
    surest.values = surest.values.map((value, j) => (j > column ? 0 : value / last));
    for (const other of relations) {
      const multiple = other.values[column];
      if (other === surest || multiple === 0) continue;
      other.tolerance += Math.abs(multiple) * surest.tolerance;
      other.values = other.values.map((value, j) => value - multiple * surest.values[j]);
    }
  }
  return [...lastColumns].toReversed().map(([{ values, tolerance }, column]) => {
    const relation = values.slice(0, column + 1);
    return { column, relation, on: earlierColumnsIn(relation, spreads, tolerance), tolerance };
  });
}
