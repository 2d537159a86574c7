import { poisson, type Random, seededRandom } from '../shared/numeric/random.ts';
import { dot } from '../shared/numeric/vectors.ts';
import type { Design } from '../shared/quantile/whitening.ts';

/** Each gives a response from a row's linear signal and its first covariate. */
const RESPONSES = {
  smooth: (random: Random, signal: number, first: number) => signal + Math.exp(0.2 * first) * random.normal(),
  'heavy-tailed': (random: Random, signal: number) => signal + Math.tan(Math.PI * (random.uniform() - 0.5)),
  skewed: (random: Random, signal: number) => Math.exp(signal + random.normal()),
  'tied counts': (random: Random, signal: number) => poisson(random, Math.exp(0.5 + 0.4 * signal)),
  'mostly zeros': (random: Random, signal: number) =>
    Math.log(Math.max(Math.ceil(4 * (0.5 * signal + random.normal() - 1.2)), 0.5)),
};

export const KINDS = [...Object.keys(RESPONSES), 'discrete', 'categories', 'sorted', 'mixed', 'territories'] as const;

/** Simulated rows of one kind. The first column is the intercept. */
export function designOf(kind: string, rows: number, columns: number, seed: number): Design {
  if (kind === 'sorted') return sortedByResponse(designOf('smooth', rows, columns, seed));
  if (kind === 'mixed') return insurersDesign(rows, columns, columns, seed);
  if (kind === 'territories') return insurersDesign(rows, columns, Math.min(columns - 2, 6), seed);
  const random = seededRandom(seed);
  const slopes = Array.from({ length: columns }, () => random.normal() / Math.sqrt(columns));
  const respond =
    RESPONSES[kind as keyof typeof RESPONSES] ?? RESPONSES[kind === 'discrete' ? 'tied counts' : 'smooth'];
  const x = new Float64Array(rows * columns);
  const y = new Float64Array(rows);
  for (let i = 0; i < rows; i++) {
    const row = x.subarray(i * columns, (i + 1) * columns);
    const common = random.normal();
    const numeric = kind === 'categories' ? 3 : columns;
    row[0] = 1;
    for (let j = 1; j < numeric; j++) row[j] = kind === 'discrete' ? random.below(3) : 0.4 * common + random.normal();
    // Squaring makes some categories far rarer than others.
    const category = Math.floor((columns - numeric + 1) * random.uniform() ** 2);
    if (category > 0) row[numeric + category - 1] = 1;
    let signal = 0;
    for (let j = 1; j < columns; j++) signal += slopes[j] * row[j];
    y[i] = respond(random, signal, row[1]);
  }
  return { x, y, columns };
}

/** A draw from the gamma law of a whole shape. */
function gamma(random: Random, shape: number): number {
  let product = 1;
  for (let k = 0; k < shape; k++) product *= random.uniform();
  return -Math.log(product);
}

/**
 * Gamma covariates, every third one 0 or 1, and a skewed response whose spread grows with the first. The columns past
 * `numeric` mark territories. Each has a row, and the k-th largest has about 1/k as many as the largest.
 */
function insurersDesign(rows: number, columns: number, numeric: number, seed: number): Design {
  const random = seededRandom(seed);
  const slopes = Array.from({ length: columns }, () => random.normal() / Math.sqrt(numeric));
  const territories = columns - numeric + 1;
  const x = new Float64Array(rows * columns);
  const y = new Float64Array(rows);
  for (let i = 0; i < rows; i++) {
    const row = x.subarray(i * columns, (i + 1) * columns);
    row[0] = 1;
    for (let j = 1; j < numeric; j++)
      row[j] = j % 3 === 0 ? Number(random.uniform() < 0.1 + (j % 4) / 10) : gamma(random, j % 3);
    const territory = i < territories ? i : Math.floor((territories + 1) ** random.uniform()) - 1;
    if (territory > 0) row[numeric + territory - 1] = 1;
    y[i] = dot(slopes, row) + (1 + 0.5 * row[1]) * gamma(random, 2);
  }
  return { x, y, columns };
}

function sortedByResponse({ x, y, columns }: Design): Design {
  const order = Int32Array.from(y, (_, i) => i).sort((a, b) => y[a] - y[b]);
  return {
    x: x.map((_, at) => x[order[Math.floor(at / columns)] * columns + (at % columns)]),
    y: y.map((_, i) => y[order[i]]),
    columns,
  };
}
