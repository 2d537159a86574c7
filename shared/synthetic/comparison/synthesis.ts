import { quantileOfSorted } from '../../numeric/order-statistics.ts';
import type { Random } from '../../numeric/random.ts';
import type { NetworkSummary } from '../claim-model.ts';
import { permutation, rowsWhere } from '../sampling.ts';
import type { Smote } from '../smote.ts';
import type { Synthesizer } from '../synthesizer.ts';
import { type Portfolio, subportfolio, subtable, type Table } from '../table.ts';
import { type Check, checksOf } from './checks.ts';
import { type ClaimsComparison, compareClaims } from './claim-regressions.ts';
import { compareDistributions, type Distribution, mapPair } from './distributions.ts';
import { compareQuantileRegressions, type QuantileComparison } from './quantile-regressions.ts';

/** Each portfolio is compared on at most this many rows. */
export const COMPARED_ROWS = 100_000;

const MEASURED_ROWS = 2000;
const DISTANCE_LEVELS = [0.01, ...Array.from({ length: 19 }, (_, i) => (i + 1) / 20)];
/** Past this many synthetic rows for each real one, those made from the same real row begin to outline it. */
const MOST_REUSE = 3;

export interface Privacy {
  /** In standard deviations. No synthetic row with a continuous value is nearer than this to a source row. */
  readonly distance: number;
  /** The synthetic rows whose nearest source row was looked up afresh, and what that found. */
  readonly measured: number;
  readonly under: number;
  readonly nearest: readonly { readonly level: number; readonly heldOut: number; readonly synthetic: number }[];
}

export interface Comparison {
  readonly privacy: Privacy;
  readonly columns: readonly Distribution[];
  readonly claims?: ClaimsComparison;
  readonly quantileRegression?: QuantileComparison;
}

/** The content of synthesis.json. It holds summaries of groups only: no row, no extreme and no rare label. */
export interface Synthesis extends Comparison {
  readonly formatVersion: 1;
  readonly rows: { readonly source: number; readonly synthetic: number; readonly compared: number };
  readonly warnings: readonly string[];
  readonly checks: readonly Check[];
  readonly method: {
    readonly rowsMade: Smote['made'];
    readonly equations: readonly (readonly string[])[];
    readonly stretchedColumns: readonly string[];
    readonly derivedColumns: readonly string[];
    readonly networks: readonly NetworkSummary[];
  };
}

function measurePrivacy({ smote, space }: Synthesizer, synthetic: Table): Privacy {
  const { heldOut, distance } = smote.privacy;
  const isMeasured = (row: number): boolean =>
    distance === 0 || !smote.privacy.isExempt(synthetic.cells, row * synthetic.fields.length);
  const rows = rowsWhere(Math.min(synthetic.rows, MEASURED_ROWS), isMeasured);
  const points = space.placeAll(subtable(synthetic, rows));
  const distances = smote.neighbourhoods.index.nearest(points, 1).distances.sort();
  const nearest = DISTANCE_LEVELS.map((level) => ({
    level,
    heldOut: quantileOfSorted(heldOut, level),
    synthetic: quantileOfSorted(distances, level),
  }));
  return { distance, measured: rows.length, under: distances.filter((each) => each < distance).length, nearest };
}

function warningsOf({ source, smote }: Synthesizer, rows: number): string[] {
  const reuse = rows / source.features.rows;
  return [
    ...source.warnings,
    reuse > MOST_REUSE &&
      `Each real row gave rise to about ${Math.round(reuse)} synthetic ones, which together show roughly where it ` +
        'lies. Use this portfolio for load tests; to share one, make no more rows than the source has.',
    smote.exhausted > 0 && `Source rows with no private point near them were passed over: ${smote.exhausted}.`,
  ].filter((warning) => warning !== false);
}

export interface Run {
  readonly synthesizer: Synthesizer;
  /** The first rows made, up to `COMPARED_ROWS`. */
  readonly sample: Portfolio;
  readonly rows: number;
  /** The quantile regressions' response among the features, or -1. */
  readonly response: number;
}

export function describeSynthesis({ synthesizer, sample, rows, response }: Run, random: Random): Synthesis {
  const { source, smote } = synthesizer;
  const real = subportfolio(source, permutation(source.features.rows, random).subarray(0, COMPARED_ROWS));
  const tables = mapPair({ real, synthetic: sample }, ({ features }) => features);
  const withClaims = real.counts &&
    sample.counts && { real: { ...real, counts: real.counts }, synthetic: { ...sample, counts: sample.counts } };
  const comparison = {
    privacy: measurePrivacy(synthesizer, sample.features),
    columns: compareDistributions(tables),
    claims: withClaims && compareClaims(withClaims, source.exposureColumn),
    quantileRegression: response < 0 ? undefined : compareQuantileRegressions(tables, response),
  };
  const equations = smote.relations.filter(({ kind }) => kind === 'equation');
  return {
    formatVersion: 1,
    rows: { source: source.features.rows, synthetic: rows, compared: sample.features.rows },
    warnings: warningsOf(synthesizer, rows),
    checks: checksOf(comparison),
    method: {
      rowsMade: smote.made,
      equations: equations.map(({ columns }) => columns.map((j) => source.features.fields[j].name)),
      stretchedColumns: smote.stretched.map((j) => source.features.fields[j].name),
      derivedColumns: source.derived.map(({ field }) => field.name),
      networks: synthesizer.claims?.networks ?? [],
    },
    ...comparison,
  };
}
