import { variableName } from '../../config/variable.ts';
import { columnNames, type Encoding, layoutOf, THIN_CATEGORY } from '../../model/encoding/encoding.ts';
import type { Model } from '../../model/model.ts';
import type { Dependency } from '../../quantile/whitening.ts';
import { counted, listed, whole } from '../../wording.ts';

export const ROWS_PER_COEFFICIENT = 20;
const MOST_DROPPED_NAMED = 10;

/** Facts about a model that a reviewer should know. They pass no judgement: model-checks.ts does that. */
export function modelNotes(model: Model, dependencies: readonly Dependency[], meanWeight: number): string[] {
  return [
    ...droppedWarnings(model.encoding, dependencies),
    ...variableWarnings(model.encoding),
    ...supportWarnings(model),
    ...weightWarnings(model, meanWeight),
  ];
}

function droppedWarnings(encoding: Encoding, all: readonly Dependency[]): string[] {
  // Bends are the method's own columns, and nobody's to mend.
  const dependencies = all.filter(({ column }) => column < layoutOf(encoding).termColumns);
  const names = columnNames(encoding);
  const warnings = dependencies.slice(0, MOST_DROPPED_NAMED).map(({ column, on }) => {
    const cause = on.length === 0 ? 'it is constant' : `it follows from ${listed(on.map((other) => names[other]))}`;
    return `${names[column]} was dropped, as ${cause}. Scores are the same without it.`;
  });
  const rest = dependencies.slice(MOST_DROPPED_NAMED).map(({ column }) => names[column]);
  return rest.length === 0 ? warnings : [...warnings, `Also dropped as redundant: ${listed(rest, 50)}.`];
}

function variableWarnings({ variables }: Encoding): string[] {
  return variables.flatMap((variable) => {
    if (variable.kind === 'number') {
      const freedom = (variable.knots?.length ?? 0) - 1;
      const isShort = variable.spline && freedom < variable.spline;
      return isShort
        ? [
            `${variableName(variable)} has ${counted(freedom, 'degree')} of freedom, as tied values put some knots together.`,
          ]
        : [];
    }
    if (variable.categories.length === 1)
      return [`${variable.column} was dropped, as it is constant. Scores are the same without it.`];
    if (variable.coded) return [];
    const thin = variable.categories
      .filter(({ rows }) => rows < THIN_CATEGORY)
      .map(({ label, rows }) => `${label} (${whole(rows)})`);
    if (thin.length === 0) return [];
    return [
      `${variable.column} has ${counted(thin.length, 'thin category', 'thin categories')}, of under ${THIN_CATEGORY} rows: ${listed(thin)}. ` +
        'Their drivers have no real peers and are flagged; consider merging them, or --method auto.',
    ];
  });
}

/** How many scores at each end have fewer than `ROWS_PER_COEFFICIENT` rows for each coefficient beyond them. */
export function uncertainScores({ training, coefficients, dropped }: Model): number {
  return Math.ceil((100 * ROWS_PER_COEFFICIENT * (coefficients[0].length - dropped.length)) / training.rows) - 1;
}

function supportWarnings(model: Model): string[] {
  const { encoding, training, coefficients, dropped, reference } = model;
  const warnings: string[] = [];
  const columns = coefficients[0].length - dropped.length;
  // Every small book has some, which the report notes. Only where that is all of them is there something to do.
  if (uncertainScores(model) >= 50) {
    warnings.push(
      `Too few rows: ${whole(training.rows)} for ${counted(columns, 'coefficient')}, so every score is uncertain. ` +
        `Use fewer terms, or at least ${whole(2 * ROWS_PER_COEFFICIENT * columns)} rows.`,
    );
  }
  const ties = reference.coverage.map((coverage, k) => coverage - reference.strictCoverage[k]);
  const tied = ties.flatMap((share, k) => (share > 0.02 + (4 * columns) / reference.rows ? [k + 1] : []));
  if (tied.length > 0 && !encoding.stage) {
    warnings.push(
      `The response has a mass point: up to ${Math.round(100 * Math.max(...ties))}% of drivers tie with their fitted quantile, at ${counted(tied.length, 'level')} ` +
        `between ${tied[0] / 100} and ${tied[tied.length - 1] / 100}. They get the middle score of their tie, and standard errors there are left blank.`,
    );
  }
  return warnings;
}

function weightWarnings({ options: { weights }, inference = [] }: Model, meanWeight: number): string[] {
  const isBlank = inference.some(
    ({ massPoint, terms }) => !massPoint && terms.every(({ standardError }) => !standardError),
  );
  if (!weights || !isBlank) return [];
  if (meanWeight >= 1)
    return [
      `A few rows carry nearly all of the weight in ${weights}, so there are no standard errors. Check its largest values.`,
    ];
  return [
    `${weights} counts copies of a row, and adds up to too few for standard errors or useful score intervals. ` +
      'If it holds shares, scale it to a mean of 1: the scores stay the same.',
  ];
}
