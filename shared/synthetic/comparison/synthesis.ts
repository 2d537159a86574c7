import { allRows } from '../../numeric/row-lists.ts';
import type { NetworkSummary } from '../claim-model.ts';
import { codeGroups } from '../codes.ts';
import { MOST_REUSE } from '../membership/membership-test.ts';
import type { SynthOptions } from '../options.ts';
import type { Privacy } from '../sampler.ts';
import type { Synthesizer } from '../synthesizer.ts';
import { type Portfolio, subportfolio } from '../table.ts';
import { type Check, checksOf } from './checks.ts';
import { type ClaimsComparison, compareClaims } from './claim-regressions.ts';
import { compareDistributions, type Distribution, mapPair } from './distributions.ts';
import { compareQuantileRegressions, type QuantileComparison } from './quantile-regressions.ts';

/** Each portfolio is compared on at most this many rows. */
export const COMPARED_ROWS = 100_000;

export interface Comparison {
  readonly columns: readonly Distribution[];
  readonly claims?: ClaimsComparison;
  readonly quantileRegression?: QuantileComparison;
}

/** The content of synthesis.json. It holds summaries of groups only: no row, no extreme and no rare label. */
export interface Synthesis extends Comparison {
  readonly formatVersion: 2;
  readonly privacy: Privacy;
  readonly rows: { readonly source: number; readonly synthetic: number; readonly compared: number };
  readonly warnings: readonly string[];
  readonly checks: readonly Check[];
  readonly method: {
    readonly name: SynthOptions['method'];
    readonly equations: readonly (readonly string[])[];
    /** Each is a code, followed by the columns that it determines. Labels that determine nothing are not listed. */
    readonly codes: readonly (readonly string[])[];
    readonly derivedColumns: readonly string[];
    readonly networks: readonly NetworkSummary[];
  };
}

function warningsOf({ source, sampler, privacy }: Synthesizer, rows: number): string[] {
  const reuse = rows / source.features.rows;
  return [
    ...source.warnings,
    ...sampler.warnings,
    privacy.shareable &&
      reuse > MOST_REUSE &&
      `There are about ${Math.round(reuse)} synthetic rows for each real one, and privacy was tested with ` +
        `${MOST_REUSE}. To share only what was tested, make fewer rows.`,
  ].filter((warning) => warning !== false);
}

export interface Run {
  readonly synthesizer: Synthesizer;
  readonly method: SynthOptions['method'];
  /** The first rows made, up to `COMPARED_ROWS`. */
  readonly sample: Portfolio;
  readonly rows: number;
  /** The quantile regressions' response among the features, or -1. */
  readonly response: number;
}

export function describeSynthesis({ synthesizer, method, sample, rows, response }: Run): Synthesis {
  const { source, sampler, privacy } = synthesizer;
  const real = subportfolio(source, allRows(Math.min(source.features.rows, COMPARED_ROWS)));
  const tables = mapPair({ real, synthetic: sample }, ({ features }) => features);
  const withClaims = real.counts &&
    sample.counts && { real: { ...real, counts: real.counts }, synthetic: { ...sample, counts: sample.counts } };
  const comparison = {
    columns: compareDistributions(tables),
    claims: withClaims && compareClaims(withClaims, source.exposureColumn),
    quantileRegression: response < 0 ? undefined : compareQuantileRegressions(tables, response),
  };
  const { fields } = source.features;
  const namesOf = (columns: readonly number[]): string[] => columns.map((j) => fields[j].name);
  return {
    formatVersion: 2,
    privacy,
    rows: { source: source.features.rows, synthetic: rows, compared: sample.features.rows },
    warnings: warningsOf(synthesizer, rows),
    checks: checksOf(comparison),
    method: {
      name: method,
      equations: sampler.relations.equations.map(({ columns }) => namesOf(columns)),
      codes: codeGroups(fields)
        .filter((group) => group.length > 1 || fields[group[0]].type !== 'label')
        .map(namesOf),
      derivedColumns: source.derived.map(({ field }) => field.name),
      networks: synthesizer.claims?.networks ?? [],
    },
    ...comparison,
  };
}
