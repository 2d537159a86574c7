import { LEVELS } from '../../../config/levels.ts';
import type { EncodedVariable } from '../../../model/encoding/encoding.ts';
import { byRole } from '../../../model/encoding/observations.ts';
import type { Model } from '../../../model/model.ts';
import { listed } from '../../../wording.ts';
import { type PeerCurve, PeerCurves } from '../../peer-curves.ts';
import { intervalChart, xyChart } from '../charts.ts';
import type { Content, Html } from '../html.ts';
import { formatTick } from '../numbers.ts';
import { figure, figures, note, paragraph, section } from '../parts.ts';
import { LEVEL_AXIS } from './axes.ts';

const CURVES = [
  [95, 'purple'],
  [90, 'red'],
  [75, 'orange'],
  [50, 'grey'],
  [25, 'blue'],
  [10, 'sky'],
] as const;

const settingText = (variable: EncodedVariable, setting: number): string =>
  variable.kind === 'category' ? variable.categories[setting].label : formatTick(Number(setting.toPrecision(4)));

/** Percentile curves against the main numeric covariate, and against the strongest of the others. */
export function referenceSection(model: Model): Content {
  const { response, variables } = model.encoding;
  const curves = new PeerCurves(model);
  const ranked = curves.byInfluence();
  // A column of 0 and 1 has no curve to show.
  const isMeasure = (k: number): boolean => (byRole(model.reference.columns).covariates[k]?.edges.length ?? 0) > 3;
  const shown = [...new Set([...ranked.filter(isMeasure).slice(0, 1), ...ranked])].slice(0, 2);
  const charts = shown.map((k) => curveFigure(response.column, curves.along(k)));
  const typical = variables.map((variable, k) => `${variable.column} ${settingText(variable, curves.typical[k])}`);
  return section(
    'Reference chart',
    paragraph(
      `What the model expects of a driver’s peers, in the units of ${response.column}. `,
      'Read it as a growth chart: a driver on the 90th percentile scores 90.',
    ),
    figures(charts.length < 2 ? [...charts, typicalFigure(response.column, curves.typicalQuantiles())] : charts),
    typical.length > 0 &&
      note(`What a chart does not vary is held at its median or commonest value: ${listed(typical, 12)}.`),
    response.floor !== undefined &&
      (byRole(model.reference.columns).response?.zeroShare ?? 0) > 0.05 &&
      note(
        `Under log, 0 counts as ${formatTick(Number(response.floor.toPrecision(3)))}, so a curve at that height means 0.`,
      ),
  );
}

function curveFigure(response: string, { variable, settings, quantiles }: PeerCurve): Html {
  if (variable.kind === 'category') {
    const values = quantiles.map((own) => ({ value: own[49], low: own[9], high: own[89] }));
    const labels = settings.map((setting) => settingText(variable, setting));
    const rest = variable.categories.length - settings.length;
    return figure(
      `Peers by ${variable.column}`,
      intervalChart({ x: { label: response }, labels, series: [{ values }] }),
      `The median, and the 10th to the 90th percentile.${rest > 0 ? ` The ${rest} rarer categories are left out.` : ''}`,
    );
  }
  // Curves on one mass point would hide each other, so they are drawn as one.
  const coincide = (a: number, b: number): boolean =>
    quantiles.every((own) => Math.abs(own[a - 1] - own[b - 1]) <= 1e-6 * Math.abs(own[a - 1]) + 1e-12);
  const series = CURVES.flatMap(([percentile, colour]) => {
    const alike = CURVES.map(([other]) => other).filter((other) => coincide(percentile, other));
    if (alike[0] !== percentile) return [];
    const name = alike.length > 1 ? `${alike.at(-1)}th to ${percentile}th` : `${percentile}th`;
    return [{ name, colour, points: settings.map((x, i) => ({ x, y: quantiles[i][percentile - 1] })) }];
  });
  const isWhole = settings[0] === variable.min && settings.at(-1) === variable.max;
  return figure(
    `Percentiles against ${variable.column}`,
    xyChart({ x: { label: variable.column }, y: { label: response, zero: true }, series }),
    `Over ${isWhole ? 'the whole range' : 'the middle 90%'} of ${variable.column} in training.`,
  );
}

function typicalFigure(response: string, quantiles: readonly number[]): Html {
  const points = LEVELS.map((x, k) => ({ x, y: quantiles[k] }));
  return figure(
    'The typical driver’s peers, at every level',
    xyChart({ x: LEVEL_AXIS, y: { label: response }, series: [{ points }] }),
  );
}
