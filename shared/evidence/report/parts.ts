import type { Tone } from '../quality/finding.ts';
import { type Content, type Html, html } from './html.ts';

export function section(title: string, ...contents: Content[]): Html {
  return html`<section><h2>${title}</h2>${contents}</section>\n`;
}

export const subheading = (title: string): Html => html`<h3>${title}</h3>`;

export const paragraph = (...contents: Content[]): Html => html`<p>${contents}</p>`;

/** Small print. */
export const note = (...contents: Content[]): Html => html`<p class="note">${contents}</p>`;

export const code = (text: string): Html => html`<code>${text}</code>`;

export const badge = (tone: Tone, text: string): Html => html`<span class="badge ${tone}">${text}</span>`;

export function list(items: readonly Content[]): Content {
  return items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

/** The finding that a page leads with, and its reasons. */
export function verdict(tone: Tone, headline: string, reasons: readonly Content[] = []): Html {
  return html`<div class="verdict ${tone}"><strong>${headline}</strong>${list(reasons)}</div>`;
}

/** A row of headline figures. */
export function facts(entries: readonly (readonly [label: string, value: Content])[]): Html {
  const tiles = entries.map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`);
  return html`<dl class="facts">${tiles}</dl>`;
}

export interface TableColumn<Row> {
  readonly heading: string;
  readonly cell: (row: Row) => Content;
  /** Words align left. The default, numbers, align right. */
  readonly text?: boolean;
}

export function table<Row>(rows: readonly Row[], columns: readonly TableColumn<Row>[]): Html {
  const kind = ({ text }: TableColumn<Row>): string => (text ? 'text' : 'number');
  const headings = columns.map((column) => html`<th scope="col" class="${kind(column)}">${column.heading}</th>`);
  const lines = rows.map(
    (row) => html`<tr>${columns.map((column) => html`<td class="${kind(column)}">${column.cell(row)}</td>`)}</tr>\n`,
  );
  return html`<div class="table"><table><thead><tr>${headings}</tr></thead><tbody>${lines}</tbody></table></div>`;
}

export function figure(title: string, chart: Html, explanation?: Content): Html {
  return html`<figure><figcaption>${title}</figcaption>${chart}${explanation && note(explanation)}</figure>\n`;
}

/** Figures side by side as the width allows: on a laptop two, or three whose charts are `small`. */
export function figures(items: readonly Content[], size: 'normal' | 'small' = 'normal'): Html {
  return html`<div class="figures ${size}">${items}</div>`;
}
