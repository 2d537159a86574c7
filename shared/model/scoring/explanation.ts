import { variableName } from '../../config/variable.ts';
import { dot, sum } from '../../numeric/vectors.ts';
import type { EncodedRows } from '../encoding/encoder.ts';
import { offsetVariables } from '../encoding/encoding.ts';
import type { FirstStage } from '../first-stage/stage.ts';
import { anchorScaleOf, countName, massValues } from '../method.ts';
import type { BatchScorer, Flag } from './batch-scorer.ts';
import type { QuantileRanker } from './quantile-ranker.ts';

/** Why a driver's peers behave as they do, and what would lower the score. */
export interface Explanation {
  /** What `average`, `contributions` and `crossing` add up to, and the scale that they are on. */
  readonly subject: string;
  readonly scale: string;
  /** The same for the average training driver. */
  readonly average: number;
  readonly contributions: readonly { readonly term: string; readonly value: number }[];
  /** What sorting the quantiles adds, where fitted planes cross, or raising them to their lower bound. */
  readonly crossing: number;
  /** For each target under the score, a response that reaches it, in its own units; null where none can. */
  readonly targets: readonly { readonly score: number; readonly value: number | null }[];
}

export const FLAG_MEANINGS: Readonly<Record<Flag, string>> = {
  floored: "The observed value is 0 or near it, and counts as the model's floor.",
  extrapolated: "The driver's circumstances lie outside those seen in training.",
  thin_category: 'The driver is in a category with too few rows to have real peers.',
  new_category: 'The driver is in a category not seen in training, and is compared with the average one.',
};

const TARGETS = [75, 50];
const MEDIAN = 49;

export function explanationOf({ model, encoder, ranker }: BatchScorer, design: EncodedRows, row: number): Explanation {
  const { encoding } = model;
  const { stage, variables } = encoding;
  ranker.predict(design, row);
  // For a count it is the first stage that says how many to expect. The anchors only correct its shape.
  const { coefficients, shifts } =
    stage?.kind === 'count' ? stage.mean : { coefficients: model.coefficients[MEDIAN], shifts: encoding.shifts ?? [] };
  let average = dot(coefficients, model.means);
  const contributions: { term: string; value: number }[] = [];
  function add(term: string, value: number): void {
    const known = contributions.find((other) => other.term === term);
    if (known) known.value += value;
    else contributions.push({ term, value });
  }
  function addColumns(term: string, start: number, end: number): void {
    let value = 0;
    for (let j = start; j < end; j++) value += coefficients[j] * (design.x[row * design.columns + j] - model.means[j]);
    add(term, value);
  }
  for (const { name, start, width } of encoder.terms) addColumns(name, start, start + width);
  if (coefficients.length > encoder.termColumns) addColumns('(bends)', encoder.termColumns, coefficients.length);
  let offset = design.offsets?.[row] ?? 0;
  for (const { variable, values } of shifts) {
    const shift = values[design.categories[variable][row]] ?? 0;
    add(variables[variable].column, shift);
    offset -= shift;
  }
  const offsets = design.offsets ? offsetVariables(encoding).map((k) => variables[k]) : [];
  if (offsets.length > 0) {
    const mean = sum(offsets.map((variable) => (variable.kind === 'number' && variable.mean) || 0));
    add(offsets.map(variableName).join(' + '), offset - mean);
    average += mean;
  }

  const score = ranker.scoreOf(design, row, design.y[row]);
  const valueFor = (target: number): number | null =>
    stage ? stagedTarget(ranker, design, row, { target, stage }) : linearTarget(ranker, design, row, target);
  return {
    subject: subjectOf(stage),
    scale: stage?.kind === 'count' ? `log(${countName(encoding, stage)})` : anchorScaleOf(encoding),
    average,
    contributions,
    crossing: stage?.kind === 'count' ? 0 : ranker.sorted[MEDIAN] - ranker.predicted[MEDIAN],
    targets: TARGETS.filter((target) => target < score).map((target) => ({ score: target, value: valueFor(target) })),
  };
}

function subjectOf(stage?: FirstStage): string {
  if (!stage) return "the peers' median";
  if (stage.kind === 'count') return `the mean count of the peers${stage.never ? ' who ever have any' : ''}`;
  return `the median of the peers who are not at ${massValues(stage).join(' or ')}`;
}

function linearTarget(ranker: QuantileRanker, design: EncodedRows, row: number, target: number): number | null {
  const { least = -Infinity, tolerance } = ranker.rule;
  // A quantile that ties with higher ones scores above its own level, so go down until one will do.
  for (let percentile = target; percentile > 0; percentile--) {
    const y = ranker.sorted[percentile - 1];
    if (ranker.scoreOf(design, row, y) > target) continue;
    return y + (design.offsets?.[row] ?? 0) <= least + tolerance ? 0 : ranker.quantileOf(design, row, percentile);
  }
  return null;
}

function stagedTarget(
  ranker: QuantileRanker,
  design: EncodedRows,
  row: number,
  { target, stage }: { target: number; stage: FirstStage },
): number | null {
  for (let percentile = target; percentile > 0; percentile--) {
    const value = ranker.quantileOf(design, row, percentile);
    if (ranker.scoreOf(design, row, value) <= target) return value;
    // The count under a quantile has fewer peers up to it than the quantile's level.
    if (stage.kind === 'count') return value > stage.least ? value - stage.step : null;
  }
  return null;
}
