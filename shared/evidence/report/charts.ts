import * as Plot from '@observablehq/plot';
import { type Content, Html, html } from './html.ts';
import { formatTick } from './numbers.ts';
import { COLOURS, type Colour } from './style.ts';
import { svgDocument } from './svg-document.ts';

export interface Axis {
  readonly label?: string;
  readonly domain?: readonly [number, number];
  readonly log?: boolean;
  /** Reach down to 0. */
  readonly zero?: boolean;
  readonly ticks?: readonly number[];
  readonly format?: (value: number) => string;
  /** Draw a dotted line across the chart at this value. */
  readonly reference?: number;
}

/** `low` and `high` bound `y`: a band round a line, or a whisker through a dot. NaN leaves a gap. */
export interface Point {
  readonly x: number;
  readonly y: number;
  readonly low?: number;
  readonly high?: number;
}

interface Styled {
  /** Only named series enter the legend. */
  readonly name?: string;
  /** By default, the next one in `COLOURS`. */
  readonly colour?: Colour;
}

export interface Series extends Styled {
  readonly points: readonly Point[];
  /** A `band` has no line through it. @default 'line' */
  readonly shape?: 'line' | 'dashed' | 'dots' | 'band';
}

export interface XyChart {
  readonly x: Axis;
  readonly y: Axis;
  readonly series: readonly Series[];
  /** Give both axes one range, and draw the line y = x. */
  readonly diagonal?: boolean;
  /** For `figures(..., 'small')`. */
  readonly small?: boolean;
}

export interface BarChart {
  readonly x: Pick<Axis, 'label'>;
  readonly y: Axis;
  /** Where they do not all fit, every second or third is shown. Long names read better in an `intervalChart`. */
  readonly labels: readonly string[];
  /** One value for each label. Several series stand side by side. */
  readonly series: readonly (Styled & { readonly values: readonly number[] })[];
  readonly small?: boolean;
}

export interface Histogram {
  readonly x: Axis;
  readonly y: Axis;
  /** One value for each whole number from `first` on. */
  readonly first: number;
  readonly values: readonly number[];
}

export interface Interval {
  readonly value: number;
  readonly low?: number;
  readonly high?: number;
}

export interface IntervalChart {
  readonly x: Axis;
  /** One line of the chart for each, from the top. */
  readonly labels: readonly string[];
  readonly series: readonly (Styled & { readonly values: readonly Interval[] })[];
  readonly small?: boolean;
}

/** In pixels, roughly. Capitals are wider. */
const widthOf = (text: string): number => 7 * text.length + 2.5 * (text.match(/\p{Lu}/gu)?.length ?? 0);
const DASHES = '5 4';
const GUIDE = { stroke: COLOURS.grey, strokeDasharray: '2 3' };
const MARGINS = { marginTop: 28, marginRight: 18, marginBottom: 42, marginLeft: 52 };

const sizeOf = (small?: boolean) => (small ? { width: 320, height: 220 } : { width: 460, height: 290 });

const colourOf = ({ colour }: Styled, index: number): string =>
  colour ? COLOURS[colour] : Object.values(COLOURS)[index % Object.keys(COLOURS).length];

function shorten(text: string, most: number): string {
  const characters = [...text.replace(/\s+/g, ' ')];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : characters.join('');
}

const sharedTick = (value: number, _: number, ticks: readonly number[] = []): string =>
  formatTick(value, Math.max(Math.abs(value), ...Array.from(ticks, Math.abs)));

function scaleOf({ label, domain, log, zero, ticks, format }: Axis): Plot.ScaleOptions {
  return {
    type: log ? 'log' : 'linear',
    label: label === undefined ? null : shorten(label, 44),
    labelArrow: 'none',
    domain,
    zero,
    ticks: ticks ?? (log ? 3 : 5),
    // Plot thins a log axis's labels only when it formats them itself.
    tickFormat: format ?? (log && !ticks ? ',~g' : sharedTick),
    tickSize: 0,
    tickPadding: 6,
  };
}

const horizontal = (axis: Axis): Plot.ScaleOptions => ({ ...scaleOf(axis), labelAnchor: 'center', inset: 6 });
const vertical = (axis: Axis): Plot.ScaleOptions => ({ ...scaleOf(axis), grid: true, nice: !axis.log });

function guide(rule: typeof Plot.ruleX | typeof Plot.ruleY, { reference }: Axis, stroke?: string): Plot.Markish {
  return reference === undefined ? null : rule([reference], { ...GUIDE, stroke: stroke ?? GUIDE.stroke });
}

function swatch(colour: string, shape: Series['shape'] | 'bar'): Html {
  if (shape === 'dots') return html`<circle cx="9" cy="5" r="3.5" fill="${colour}"/>`;
  if (shape === 'band') return html`<rect width="18" height="10" fill="${colour}" fill-opacity="0.25"/>`;
  const [width, dashes] = [shape === 'bar' ? 10 : 2.5, shape === 'dashed' ? DASHES : 'none'];
  return html`<path d="M0 5H18" stroke="${colour}" stroke-width="${width}" stroke-dasharray="${dashes}"/>`;
}

function legend(series: readonly (Styled & Pick<Series, 'shape'>)[], usual: Series['shape'] | 'bar'): Content {
  const entries = series.flatMap((one, i) => {
    const mark = swatch(colourOf(one, i), one.shape ?? usual);
    return one.name === undefined ? [] : html`<span><svg width="18" height="10">${mark}</svg>${one.name}</span>`;
  });
  return entries.length > 0 && html`<div class="legend">${entries}</div>`;
}

function draw(key: Content, options: Plot.PlotOptions): Html {
  const document = svgDocument as unknown as Document;
  const svg = Plot.plot({ ...MARGINS, ...options, className: 'chart', document });
  svg.setAttribute('role', 'img');
  svg.setAttribute('aria-label', ['Chart', options.y?.label, options.x?.label].filter(Boolean).join(', '));
  return html`${key}${new Html(svg.outerHTML)}`;
}

function seriesMarks(series: Series, index: number): Plot.Markish {
  const { points, shape } = series;
  const colour = colourOf(series, index);
  const bounded = points.some(({ low }) => low !== undefined);
  const bounds = { x: 'x', y1: 'low', y2: 'high' };
  if (shape === 'dots') {
    return [
      bounded ? Plot.ruleX(points, { ...bounds, stroke: colour, strokeWidth: 1.5 }) : null,
      Plot.dot(points, { x: 'x', y: 'y', fill: colour, r: points.length > 40 ? 2 : 3.2 }),
    ];
  }
  const strokeDasharray = shape === 'dashed' ? DASHES : undefined;
  return [
    bounded ? Plot.areaY(points, { ...bounds, fill: colour, fillOpacity: 0.16 }) : null,
    shape === 'band' ? null : Plot.line(points, { x: 'x', y: 'y', stroke: colour, strokeWidth: 2, strokeDasharray }),
  ];
}

function diagonalMark(series: readonly Series[]): Plot.Markish {
  const values = series.flatMap(({ points }) => points.flatMap(({ x, y }) => [x, y])).filter(Number.isFinite);
  const ends = [Math.min(...values), Math.max(...values)];
  return Plot.line(ends, { x: ends, y: ends, ...GUIDE });
}

/** Lines, bands and dots against two numeric axes. */
export function xyChart({ x, y, series, diagonal, small }: XyChart): Html {
  return draw(legend(series, 'line'), {
    ...sizeOf(small),
    marginTop: y.label === undefined ? 12 : MARGINS.marginTop,
    x: horizontal(x),
    y: vertical(y),
    marks: [
      guide(Plot.ruleX, x),
      guide(Plot.ruleY, y),
      diagonal ? diagonalMark(series) : null,
      series.map(seriesMarks),
    ],
  });
}

export function barChart({ x, y, labels, series, small }: BarChart): Html {
  const size = sizeOf(small);
  const shown = labels.map((label) => shorten(label, 12));
  const needed = labels.length * (Math.max(...shown.map(widthOf)) + 8);
  const step = Math.ceil(needed / (size.width - MARGINS.marginLeft - MARGINS.marginRight));
  const ticks = [...labels.keys()].filter((i) => i % step === 0);
  const width = 0.84 / series.length;
  const bars = series.map((one, s) => {
    const edge = (offset: number): number[] => labels.map((_, i) => i - 0.42 + (s + offset) * width);
    return Plot.rectY(one.values, { x1: edge(0), x2: edge(1), y1: 0, y2: one.values, fill: colourOf(one, s) });
  });
  return draw(legend(series, 'bar'), {
    ...size,
    x: horizontal({ ...x, ticks, domain: [-0.5, labels.length - 0.5], format: (i) => shown[i] }),
    y: vertical(y),
    marks: [bars, Plot.ruleY([0]), guide(Plot.ruleY, y)],
  });
}

/** Many touching bars, drawn as one shape. */
export function histogram({ x, y, first, values }: Histogram): Html {
  const edges = [...values, 0].map((_, k) => first + k - 0.5);
  const steps = Plot.areaY([...values, 0], { x: edges, y: [...values, 0], curve: 'step-after', fill: COLOURS.sky });
  return draw(false, {
    ...sizeOf(),
    x: horizontal(x),
    y: vertical(y),
    marks: [steps, Plot.ruleY([0]), guide(Plot.ruleY, y, 'currentColor')],
  });
}

/** A dot, with a whisker where it has bounds, on each labelled line. */
export function intervalChart({ x, labels, series, small }: IntervalChart): Html {
  const shown = labels.map((label) => shorten(label, small ? 16 : 24));
  const lines = [...labels.keys()];
  const marks = series.map((one, s) => {
    const place = { y: lines, dy: 5 * (s - (series.length - 1) / 2) };
    return [
      Plot.ruleY(one.values, { ...place, x1: 'low', x2: 'high', stroke: colourOf(one, s), strokeWidth: 1.5 }),
      Plot.dot(one.values, { ...place, x: 'value', fill: colourOf(one, s), r: 3.5 }),
    ];
  });
  return draw(legend(series, 'dots'), {
    width: sizeOf(small).width,
    height: 22 * labels.length + 8 + MARGINS.marginBottom,
    marginTop: 8,
    marginLeft: 16 + Math.max(0, ...shown.map(widthOf)),
    x: { ...horizontal(x), grid: true },
    y: { type: 'point', domain: lines, label: null, tickFormat: (i) => shown[i], tickSize: 0, grid: true },
    marks: [guide(Plot.ruleX, x), marks],
  });
}
