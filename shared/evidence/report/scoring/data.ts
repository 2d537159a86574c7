import { type CategoryVariable, codedCategories } from '../../../model/encoding/encoding.ts';
import type { Model } from '../../../model/model.ts';
import { counted, listed, significant } from '../../../wording.ts';
import { ROWS_PER_COEFFICIENT, uncertainScores } from '../../quality/model-notes.ts';
import type { Content } from '../html.ts';
import { formatCount, formatPercent } from '../numbers.ts';
import { note, paragraph, section, table } from '../parts.ts';

const MOST_COLUMNS = 40;
const PERCENTILES = [
  ['5th', 0],
  ['Median', 2],
  ['95th', 4],
] as const;

/** What a factor's coefficients are measured from. */
function baselineOf(variable: CategoryVariable): string {
  const [first, ...others] = codedCategories(variable);
  if (!variable.coded) return first.label;
  return others.length === 0 ? 'none: each category has its own shift' : `${first.label}, with the thin categories`;
}

function largestOf({ categories }: CategoryVariable): string {
  const total = categories.reduce((sum, { rows }) => sum + rows, 0);
  const largest = categories.toSorted((a, b) => b.rows - a.rows);
  return listed(
    largest.map(({ label, rows }) => `${label} ${formatPercent(rows / total, 0)}`),
    4,
  );
}

/** The drivers that some models were fitted to: a formula's one, or a scorecard's, which share their drivers. */
export function dataSection(models: readonly Model[]): Content {
  const described = models.flatMap(({ encoding, reference }) =>
    [encoding.response, ...encoding.variables].map((variable, k) => ({
      variable,
      summary: reference.columns[k],
      isResponse: k === 0,
    })),
  );
  const columns = described
    .filter(({ variable }, k) => described.findIndex((other) => other.variable.column === variable.column) === k)
    .sort((a, b) => Number(b.isResponse) - Number(a.isResponse));
  const shown = columns.slice(0, MOST_COLUMNS);
  const numbers = shown.flatMap(({ variable, summary }) => (summary ? { column: variable.column, ...summary } : []));
  const factors = shown.flatMap(({ variable }) => (variable.kind === 'category' ? variable : []));
  const outer = Math.max(...models.map(uncertainScores));
  return section(
    'The data',
    paragraph(`The ${counted(models[0].training.rows, 'driver')} that the model was fitted to.`),
    table(numbers, [
      { heading: 'Column', cell: ({ column }) => column, text: true },
      ...PERCENTILES.map(([heading, k]) => ({
        heading,
        cell: ({ percentiles }: (typeof numbers)[number]) => significant(percentiles[k]),
      })),
      { heading: 'At 0', cell: ({ zeroShare }) => formatPercent(zeroShare, 0) },
    ]),
    factors.length > 0 && [
      table(factors, [
        { heading: 'Factor', cell: ({ column }) => column, text: true },
        { heading: 'Baseline', cell: baselineOf, text: true },
        { heading: 'Categories', cell: largestOf, text: true },
      ]),
      note('A category’s coefficient is its difference from the baseline. The choice of baseline changes no score.'),
    ],
    columns.length > shown.length && note(`model.json has ${formatCount(columns.length - shown.length)} more columns.`),
    outer > 0 &&
      outer < 50 &&
      note(
        `Scores up to ${outer} and from ${100 - outer} on are less certain: fewer than ${ROWS_PER_COEFFICIENT} drivers for each coefficient lie beyond them.`,
      ),
  );
}
