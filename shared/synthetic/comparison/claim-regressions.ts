import { type Family, fitGlm, linearPredictor } from '../../numeric/glm.ts';
import { allRows, rowsWhere } from '../../numeric/row-lists.ts';
import { sum } from '../../numeric/vectors.ts';
import { takeRows } from '../sampling.ts';
import { columnOf, LEAST_GROUP, type Table } from '../table.ts';
import { designMatrix, regressionTerms, type Term } from './design.ts';
import { mapPair, type Pair, type Quantile, quantilesOf } from './distributions.ts';
import { type OneWay, type Outcome, oneWays } from './one-ways.ts';

export interface ClaimsTable {
  readonly features: Table;
  readonly counts: Float64Array;
  readonly amounts?: Float64Array;
}

export interface Regression {
  /** On the log scale; a number's is per standard deviation of the source. */
  readonly coefficients: readonly (Pair & { readonly term: string })[];
  readonly byFeature: readonly OneWay[];
}

export interface ClaimsComparison {
  /** Claims per unit of exposure. */
  readonly frequency: Pair;
  /** The amount per claim, where it is above 0. */
  readonly meanSeverity?: Pair;
  readonly severityQuantiles: readonly Quantile[];
  /** Rows with a claim but a zero amount, which the gamma regression leaves out. */
  readonly zeroAmounts?: Pair;
  /** Absent where there are too few claims for the terms. */
  readonly poisson?: Regression;
  readonly gamma?: Regression;
  /** Each portfolio's predicted pure premium per unit of exposure, by its own regressions. */
  readonly premiumQuantiles: readonly Quantile[];
}

/** In `rows`, a total of something and what it is per: claims per exposure, or an amount per claim. */
type Rate = Omit<Outcome, 'predicted'>;

const LEAST_CLAIMS_PER_TERM = 5;
const PREMIUM_LEVELS = Array.from({ length: 99 }, (_, i) => (i + 1) / 100);

const overall = ({ totals, weights }: Rate): number => sum(totals) / sum(weights);
const perRow = ({ totals, weights }: Rate): Float64Array => totals.map((total, i) => total / weights[i]);

function rateOf(features: Table, totals: Float64Array, weights: Float64Array, leastTotal: number): Rate {
  const rows = rowsWhere(features.rows, (row) => totals[row] >= leastTotal && weights[row] > 0);
  return { features, rows, totals: takeRows(totals, 1, rows), weights: takeRows(weights, 1, rows) };
}

function fitRate(family: Family, rate: Rate, terms: readonly Term[]) {
  const { features, rows, totals, weights } = rate;
  const response = family === 'poisson' ? { y: totals, offsets: weights.map(Math.log) } : { y: perRow(rate), weights };
  const x = designMatrix(features, terms, allRows(features.rows));
  const { coefficients } = fitGlm(family, { x: takeRows(x, terms.length, rows), columns: terms.length, ...response });
  return { ...rate, coefficients, predicted: linearPredictor(x, coefficients).map(Math.exp) };
}

/** Whether enough rows have a term. The coefficient of a label that one claimant has would give that claim's amount. */
function isShared({ features: { fields, cells }, rows }: Rate, { j, of }: Term): boolean {
  let count = 0;
  return rows.some((row) => of(cells[row * fields.length + j]) !== 0 && ++count >= LEAST_GROUP);
}

function regress(family: Family, rates: Pair<Rate>, candidates: readonly Term[]) {
  const terms = candidates.filter((term, k) => k === 0 || isShared(rates.real, term));
  const claims = mapPair(rates, ({ totals }) => totals.filter((total) => total > 0).length);
  if (Math.min(claims.real, claims.synthetic) < LEAST_CLAIMS_PER_TERM * terms.length) return undefined;
  const fits = mapPair(rates, (rate) => fitRate(family, rate, terms));
  const coefficients = terms.map(({ name }, k) => ({ term: name, ...mapPair(fits, (fit) => fit.coefficients[k]) }));
  return { fits, regression: { coefficients, byFeature: oneWays(fits) } };
}

/** The paper's comparison: Poisson frequency and gamma severity regressions on every feature. */
export function compareClaims(tables: Pair<ClaimsTable>, exposureColumn: number): ClaimsComparison {
  const terms = regressionTerms(tables.real.features, exposureColumn);
  const frequencies = mapPair(tables, ({ features, counts }) => {
    const exposures = exposureColumn < 0 ? counts.map(() => 1) : columnOf(features, exposureColumn);
    return rateOf(features, counts, exposures, 0);
  });
  const poisson = regress('poisson', frequencies, terms);
  const ofCounts = { frequency: mapPair(frequencies, overall), poisson: poisson?.regression };

  const severities = mapPair(tables, ({ features, counts, amounts }) =>
    rateOf(features, amounts ?? new Float64Array(), counts, Number.MIN_VALUE),
  );
  if (severities.real.rows.length < LEAST_GROUP) return { ...ofCounts, severityQuantiles: [], premiumQuantiles: [] };
  const gamma = regress('gamma', severities, terms);
  const premiums = (side: keyof Pair): Float64Array =>
    poisson && gamma
      ? poisson.fits[side].predicted.map((frequency, row) => frequency * gamma.fits[side].predicted[row]).sort()
      : new Float64Array();
  return {
    ...ofCounts,
    meanSeverity: mapPair(severities, overall),
    severityQuantiles: quantilesOf(
      mapPair(severities, (rate) => perRow(rate).sort()),
      [0.5, 0.9, 0.99],
    ),
    zeroAmounts: mapPair(
      tables,
      ({ counts, amounts }) => counts.filter((n, row) => n > 0 && amounts?.[row] === 0).length,
    ),
    gamma: gamma?.regression,
    premiumQuantiles: quantilesOf({ real: premiums('real'), synthetic: premiums('synthetic') }, PREMIUM_LEVELS),
  };
}
