import { type Cells, compareKeys, type LabelCells } from '../../model/encoding/cells.ts';
import { THIN_CATEGORY } from '../../model/encoding/encoding.ts';
import { cellsOf, inOrder, type Observations } from '../../model/encoding/observations.ts';
import type { Standings } from '../../model/scoring/standings.ts';
import type { DriverGroup, NumberReference, Reference } from '../../model/stored-evidence.ts';
import { ascending } from '../../numeric/column-sweeps.ts';
import { countUpTo, quantileOfSorted } from '../../numeric/order-statistics.ts';
import { allRows } from '../../numeric/row-lists.ts';
import { countInto, joinArrays } from '../../numeric/vectors.ts';
import { calibrationOf, tallyScores } from '../calibration.ts';
import { inFifths } from '../ranges.ts';
import { countRanks, membersOf, sharesOf } from './score-drift.ts';

const STEPS = 40;
/** Scores are also compared in each fifth of a number, and in this many of a factor's commonest categories. */
const MOST_CATEGORIES = 20;

/** What a sample of the training rows looks like. It leaves weights out, as a batch has none. */
export function referenceOf(observations: Observations, standings: Standings): Reference {
  const { response, covariates } = observations;
  const all = allRows(response.length);
  const calibration = calibrationOf(tallyScores(standings));
  const sharesIn = (rows: Int32Array): number[] =>
    sharesOf(countRanks(standings, rows)).shares.map((share) => Number(share.toFixed(4)));
  const groups = covariates
    .flatMap((cells, k) => (cells.kind === 'number' ? rangeGroups(cells.values, k) : categoryGroups(cells, k)))
    .map((group) => {
      const members = membersOf(group, covariates, all);
      return { ...group, rows: members.length, shares: sharesIn(members) };
    })
    // A smaller group would show no fault, and might show its drivers' own ranks.
    .filter(({ rows }) => rows >= THIN_CATEGORY);
  return {
    rows: all.length,
    columns: inOrder(cellsOf({ response, covariates })).map(columnReference),
    coverage: calibration.map((level) => level.coverage),
    strictCoverage: calibration.map((level) => level.strictCoverage),
    scores: { shares: sharesIn(all), groups },
  };
}

function leastByCode(values: Float64Array, codes: Int32Array, count: number): Float64Array {
  const least = new Float64Array(count).fill(Infinity);
  for (let i = 0; i < values.length; i++) least[codes[i]] = Math.min(least[codes[i]], values[i]);
  return least;
}

function rangeGroups(values: Float64Array, variable: number): DriverGroup[] {
  const { codes, labels } = inFifths(values);
  const least = leastByCode(values, codes, labels.length);
  return labels
    .map((label, code) => ({ label, from: least[code] }))
    .filter(({ from }) => from < Infinity)
    .sort((a, b) => a.from - b.from)
    .map(({ label, from }, k, all) => ({ variable, label, from: k > 0 ? from : undefined, under: all[k + 1]?.from }));
}

function categoryGroups({ codes, keys, labels }: LabelCells, variable: number): DriverGroup[] {
  const counts = countInto(new Float64Array(keys.length), codes);
  return [...keys.keys()]
    .sort((a, b) => counts[b] - counts[a] || compareKeys(keys[a], keys[b]))
    .slice(0, MOST_CATEGORIES)
    .map((code) => ({ variable, label: labels[code], key: keys[code] }));
}

/** Whether some value comes `further` more times after its first. */
function hasRun(sorted: Float64Array, further: number): boolean {
  for (let k = further; k < sorted.length; k++) if (sorted[k] === sorted[k - further]) return true;
  return false;
}

function columnReference(cells: Cells): NumberReference | null {
  if (cells.kind === 'label') return null;
  const all = ascending(cells.values);
  const sorted = joinArrays(Float64Array, [
    all.subarray(0, countUpTo(all, -Number.MIN_VALUE)),
    all.subarray(countUpTo(all, 0)),
  ]);
  const edges = new Set<number>();
  for (let step = 1; step < STEPS && sorted.length > 0; step++) {
    const value = sorted[Math.floor((step / STEPS) * sorted.length)];
    const next = sorted[countUpTo(sorted, value)] ?? value + Math.abs(value) / 10;
    edges.add((value + next) / 2);
  }
  if (sorted.length > 0 && countUpTo(sorted, sorted[0]) > sorted.length / STEPS)
    edges.add(sorted[0] - Math.abs(sorted[0]) / 20);
  const sortedEdges = [...edges].sort((a, b) => a - b);
  const exact = [0.05, 0.25, 0.5, 0.75, 0.95].map((level) => quantileOfSorted(all, level));
  const unit = 10 ** (Math.floor(Math.log10(exact[4] - exact[0] || Math.abs(exact[2]) || 1)) - 3);
  return {
    percentiles: exact.map((value) => Number((Math.round(value / unit) * unit).toPrecision(15))),
    zeroShare: 1 - sorted.length / all.length,
    isContinuous: !hasRun(all, Math.floor(all.length / 100)),
    edges: sortedEdges,
    shares: sortedEdges.map((edge) => countUpTo(sorted, edge) / sorted.length),
  };
}
