import { createHash } from 'node:crypto';
import { type Content, Html, html } from './html.ts';
import { STYLE } from './style.ts';

export interface Page {
  readonly title: string;
  readonly subtitle?: Content;
  readonly body: Content;
  readonly footer?: Content;
  /** One column of a phone's width, on any screen. */
  readonly isNarrow?: boolean;
}

/** A whole self-contained document. Its policy lets the browser apply our one style sheet, and run or fetch nothing. */
export function page({ title, subtitle, body, footer, isNarrow }: Page): string {
  const styleHash = createHash('sha256').update(STYLE).digest('base64');
  const policy = `default-src 'none'; style-src 'sha256-${styleHash}'; img-src data:; base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Html(STYLE)}</style>
</head>
<body${isNarrow && html` class="narrow"`}>
<header><h1>${title}</h1>${subtitle && html`<p>${subtitle}</p>`}</header>
<main>${body}</main>
${footer && html`<footer>${footer}</footer>`}
</body>
</html>
`.markup;
}
