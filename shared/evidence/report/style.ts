/** Series colours, which stay apart for colour-blind readers. */
export const COLOURS = {
  blue: '#1f63b0',
  orange: '#dd7400',
  green: '#00896b',
  purple: '#9a4fa3',
  sky: '#56a9dc',
  red: '#b8322a',
  grey: '#7b8591',
} as const;

export type Colour = keyof typeof COLOURS;

export const STYLE = `
:root { --ink: #1b2430; --muted: #566170; --rule: #d9dee5; --wash: #f4f6f9; }
* { box-sizing: border-box; }
body { max-width: 64rem; margin: 0 auto; padding: 2.5rem clamp(1rem, 4vw, 2rem); color: var(--ink); background: #fff;
  font: 16px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: break-word;
  print-color-adjust: exact; }
h1 { margin: 0; font-size: clamp(1.5rem, 5vw, 2rem); line-height: 1.2; letter-spacing: -.02em; }
h2 { margin: 2.75rem 0 .5rem; padding-top: 1rem; border-top: 1px solid var(--rule); font-size: 1.3rem; }
h3 { margin: 1.75rem 0 .25rem; font-size: 1.05rem; }
h2, h3, h2 + p, h3 + p { break-after: avoid; }
p, li { max-width: 48rem; }
p { margin: .5rem 0; }
header p, footer, .note, dt, th, .legend { color: var(--muted); }
footer { margin-top: 3rem; }
footer, .note { font-size: .85rem; }
code { font: .9em ui-monospace, Menlo, Consolas, monospace; }

.good { --tone: #16693f; --tint: #eaf6ef; }
.caution { --tone: #855400; --tint: #fdf4e1; }
.bad { --tone: #ab2a22; --tint: #fcecea; }
.verdict { margin: 1.5rem 0; padding: .9rem 1.1rem; border-left: 5px solid var(--tone); border-radius: 4px;
  background: var(--tint); }
.verdict > strong { color: var(--tone); font-size: 1.15rem; }
.verdict ul { margin: .4rem 0 0; padding-left: 1.2rem; }
.badge { padding: .1rem .5rem; border-radius: 1rem; color: var(--tone); background: var(--tint); font-size: .85em;
  font-weight: 600; white-space: nowrap; }

.facts { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: .6rem; margin: 1.25rem 0; }
.facts div { padding: .6rem .9rem; border-radius: 4px; background: var(--wash); }
dt { font-size: .85rem; }
dd { margin: 0; font-size: 1.35rem; font-weight: 600; }

.table { margin: 1rem 0; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: .9rem; }
th, td { padding: .35rem .6rem; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline; }
th { border-bottom-color: var(--muted); font-weight: 600; vertical-align: bottom; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
td.number { white-space: nowrap; }
td small { display: inline-block; min-width: 4.6rem; color: var(--muted); }
td .margin { min-width: 0; }

.figures { --least: 22rem; display: grid; grid-template-columns: repeat(auto-fill, minmax(min(var(--least), 100%), 1fr));
  gap: 0 2rem; }
.figures.small { --least: 15rem; }
figure { min-width: 0; margin: 1rem 0; }
figcaption { font-size: .95rem; font-weight: 600; }
figure, p, tr, .verdict, .facts { break-inside: avoid; }
.chart { display: block; width: 100%; max-width: 40rem; height: auto; color: #39434f; font: 13px system-ui, sans-serif; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; margin: .15rem 0; font-size: .85rem; }
.legend svg { margin-right: .3rem; }

.narrow { max-width: 32rem; padding-top: 1.5rem; }
.narrow h2 { margin-top: 1.5rem; }
.narrow main { margin-top: 1.25rem; }
.narrow ul { padding-left: 1.2rem; }
.narrow footer { margin-top: 1.5rem; }
.conduct { margin: .6rem 0; padding: .3rem .9rem; border-radius: 4px; background: var(--wash); font-size: 1.1rem; }
.conduct .note { margin: 0 0 .3rem; }
.score { margin: 0; color: var(--muted); }
.score b { color: var(--ink); font-size: 3.2rem; line-height: 1.2; }
.scale { display: block; width: 100%; height: 20px; }
.scale line { stroke: var(--rule); stroke-width: 6; stroke-linecap: round; }
.scale .middle { stroke: var(--muted); stroke-width: 2; }
.ends { display: flex; justify-content: space-between; color: var(--muted); font-size: .85rem; }

@media screen and (max-width: 52rem) {
  td small { display: block; min-width: 0; }
}
@media screen and (max-width: 30rem) {
  table { font-size: .75rem; }
  th, td { padding: .35rem .2rem; }
  .text:first-child { min-width: 5.4rem; overflow-wrap: anywhere; }
}

@page { margin: 16mm; }
@media print {
  html { font-size: 12px; }
  body { max-width: none; padding: 0; font-size: 1rem; }
  .table { overflow: visible; }
  section:last-child { break-inside: avoid; }
}
`;
