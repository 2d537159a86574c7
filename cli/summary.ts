import path from 'node:path';
import type { Metrics } from '../shared/evidence/metrics.ts';
import { originText } from '../shared/evidence/provenance.ts';
import { formatPercent } from '../shared/evidence/report/numbers.ts';
import { methodLines } from '../shared/model/method.ts';
import { sum } from '../shared/numeric/vectors.ts';
import { counted, whole } from '../shared/wording.ts';
import { cardLines } from './card-summary.ts';

/** The exit status when results are written, but should not be used yet. */
export const HELD = 3;
const MOST_REASONS = 8;
const SCORE_RANGES = [
  [1, 25],
  [26, 50],
  [51, 75],
  [76, 90],
  [91, 99],
];

export const section = (title: string, items: readonly string[]): string[] =>
  items.length > 0 ? ['', title, ...items.map((item) => `  - ${item}`)] : [];

export const filesLine = (out: string, files: readonly string[]): string =>
  `In ${path.join(out, '/')}: ${[...new Set(files.map((file) => file.replace(/\/.*/, '/')))].join(', ')}`;

/** What a person needs to know when a run ends. */
export function summaryOf(metrics: Metrics, out: string, files: readonly string[]): string[] {
  const { scorecard, rejections, provenance, drift, hold, gate, comparison } = metrics;
  const [count, ...details] = scorecard ? cardLines(metrics, scorecard) : formulaLines(metrics);
  return [
    count,
    ...distributionLines(metrics),
    ...(provenance ? [originText(provenance)] : []),
    ...section('Rejected rows:', reasonsOf(rejections)),
    '',
    ...details,
    ...metrics.findings.filter(({ topic }) => topic === 'Claims').map(({ text }) => text),
    ...(comparison
      ? [`Against the earlier model, scores move by ${comparison.meanAbsoluteChange.toFixed(1)} points on average.`]
      : []),
    ...section(
      scorecard?.window ? 'Rejected trips:' : 'Rejected rows of totals:',
      reasonsOf(scorecard?.trips?.rejections ?? []),
    ),
    ...section(
      'Warnings:',
      metrics.warnings.filter((warning) => !hold?.reasons.includes(warning)),
    ),
    ...section('Notes:', drift?.columns.filter(({ kind }) => kind === 'mix').map(({ message }) => message) ?? []),
    ...section('This model would not replace the earlier one by itself:', comparison ? (gate?.reasons ?? []) : []),
    ...section('HELD. The results are written, but check the input before using them:', hold?.reasons ?? []),
    '',
    filesLine(out, files),
  ];
}

function formulaLines(metrics: Metrics): string[] {
  const { task, rows, anchors, interpolation, validation } = metrics;
  const { weightless = 0 } = rows;
  const leftOut = weightless > 0 ? `, left out ${whole(weightless)} of weight 0` : '';
  return [
    `${task === 'fit' ? 'Fitted on' : 'Scored'} ${whole(rows.scored - weightless)} of ${counted(rows.read, 'row')}${leftOut}, and rejected ${whole(rows.rejected)}, in ${metrics.timings.total.toFixed(1)} s.`,
    ...methodLines(metrics.method),
    `Anchors: ${anchors.length === 99 ? 'all 99 levels' : `${anchors.length}, at percentiles ${anchors.join(' ')}`}.`,
    `Interpolation error: ${interpolation.rmse.toFixed(2)} points RMSE, at most ${interpolation.maxError}, on ${counted(interpolation.rows, 'training row')}.`,
    ...(validation ? [heldOutLine(validation)] : []),
  ];
}

function distributionLines({ scoreCounts }: Metrics): string[] {
  const total = sum(scoreCounts);
  const shares = SCORE_RANGES.map(
    ([from, to]) => `${formatPercent(sum(scoreCounts.slice(from - 1, to)) / total, 0)} from ${from} to ${to}`,
  );
  return total > 0 ? [`Scores: ${shares.join(', ')}.`] : [];
}

function reasonsOf(rejections: Metrics['rejections']): string[] {
  const reasons = rejections
    .slice(0, MOST_REASONS)
    .map(({ column, reason, rows }) => `${whole(rows)}: ${column ? `${column}: ` : ''}${reason}`);
  return rejections.length > MOST_REASONS ? [...reasons, 'and others'] : reasons;
}

function heldOutLine({ levels, skill }: NonNullable<Metrics['validation']>): string {
  const calibrated = levels.filter((level) => level.calibrated).length;
  return `Held out: ${calibrated} of 99 levels calibrated; pinball loss ${Math.abs(100 * skill).toFixed(0)}% ${skill < 0 ? 'over' : 'under'} that with no covariates.`;
}
