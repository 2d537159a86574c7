import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
import { InputError } from '../errors.ts';
import { ReadOptions } from '../table/read-options.ts';
import { parseAnchorChoice } from './anchor-choice.ts';
import { CloudOptions } from './cloud-options.ts';
import { parseFormula } from './formula.ts';
import { percentileOf } from './levels.ts';
import { AsOf, checkScorecard, ScorecardOptions, TripOptions } from './scorecard-options.ts';

const column = z.string("expected a column's name").trim().min(1, "expected a column's name");
const splitAtCommas = (value: unknown): unknown => (typeof value === 'string' ? value.split(',') : value);
const asNumber = (value: unknown): unknown => (typeof value === 'string' && value.trim() ? Number(value) : value);
const level = z
  .number('expected one of the levels 0.01, 0.02 ... 0.99')
  .refine((value) => percentileOf(value) !== undefined, 'expected one of the levels 0.01, 0.02 ... 0.99');
const points = z.number('expected percentage points, from 0 to 100').min(0).max(100);
const growth = z.number('expected a percentage, from 0 up').min(0);
const threads = z.int('expected a whole number from 1 to 1024').min(1).max(1024);

/** When a refit may become current by itself. All in percentage points, beyond sampling error where there is any. */
const GateLimits = z.strictObject({
  miscalibration: points.default(5),
  rejected: points.default(20),
  extraRejected: points.default(5),
  extraRepeated: points.default(5),
  shrinkage: points.default(50),
  growth: growth.default(75),
  skillLoss: points.default(50),
  movement: points.default(5),
});

/** When a scoring run is held. All in percentage points, which for `drift` are on the arcsine scale. */
const HoldLimits = z.strictObject({
  drift: points.default(5),
  extraRejected: points.default(5),
  extraRepeated: points.default(5),
  extraUnscored: points.default(10),
  shrinkage: points.default(20),
  growth: growth.default(25),
});

/** A config file, and the command line's flags. */
export const Options = z.strictObject({
  formula: z.string().optional().describe('the model in R\'s notation, as in "log(speeding) ~ log(km) + region"'),
  id: column.optional().describe('the column that identifies a driver (default: rows are numbered)'),
  weights: column.optional().describe('a column of weights: 3 counts as three copies of a row, 0 as none'),
  method: z
    .enum(['auto', 'plain'])
    .optional()
    .describe('auto (default) adapts to counts, zeros, caps and thin categories; plain fits the formula as written'),
  anchors: z
    .preprocess(
      (value) => (typeof value === 'number' || Array.isArray(value) ? String(value) : value),
      z.string().trim(),
    )
    .default('auto')
    .describe('levels to fit exactly: auto (default), all, 13, even:13, ecdf:13 or 0.01,0.5,0.99'),
  interpolation: z.enum(['shaped', 'linear']).default('shaped').describe("shaped (default) or linear, the paper's"),
  scoreRule: z.enum(['midrank', 'paper']).default('midrank').describe('midrank (default) or paper, its equation 5'),
  format: z.enum(['parquet', 'csv']).default('parquet').describe('of the scores: parquet (default) or csv'),
  quantiles: z
    .preprocess(splitAtCommas, z.array(z.preprocess(asNumber, level)))
    .optional()
    .describe('further peer quantiles to write, as in 0.1,0.75'),
  groups: z.preprocess(splitAtCommas, z.array(column)).optional().describe('columns to report scores and coverage by'),
  protected: z
    .preprocess(splitAtCommas, z.array(column))
    .optional()
    .describe('columns to report by, and to refuse in the formula'),
  claims: column.optional().describe('a column of claim counts, or of yes and no, to report lift on'),
  exposure: column.optional().describe("the claims' exposure, as in policy years"),
  evidence: z
    .enum(['on', 'off'])
    .default('on')
    .describe('on (default), or off to leave out standard errors, validation, intervals and the report'),
  threads: z.preprocess(asNumber, threads).optional().describe("the most to use (default: the machine's cores)"),
  asOf: AsOf.optional().describe("the window's last day, as in 2026-06-29 (default: the last day with trips)"),
  ...ScorecardOptions.shape,
  ...ReadOptions.shape,
  ...CloudOptions.shape,
  gate: GateLimits.prefault({}),
  hold: HoldLimits.prefault({}),
});
export type Options = z.infer<typeof Options>;

/** The paper's rule has no meaning for a model with a first stage, so asking for it asks for the paper's model too. */
export const methodOf = ({ method, scoreRule }: Options): 'auto' | 'plain' =>
  method ?? (scoreRule === 'paper' ? 'plain' : 'auto');

export const flagOf = (key: string): string => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** Checks all that can be checked without the data, and reports every fault at once. */
export function parseOptions(raw: unknown): Options {
  const { data, error } = Options.safeParse(raw);
  if (error) throw new InputError([...new Set(error.issues.flatMap(describeIssue))]);
  parseAnchorChoice(data.anchors);
  checkScorecard(data);
  if (data.formula !== undefined) parseFormula(data.formula);
  if (data.method === 'auto' && data.scoreRule === 'paper')
    throw new InputError('--score-rule paper applies to the formula as written, so it needs --method plain.');
  if (data.exposure && !data.claims) throw new InputError('--exposure is the exposure of --claims, so give that too.');
  return data;
}

const SECTIONS: Readonly<Record<string, z.ZodObject>> = { gate: GateLimits, hold: HoldLimits, trips: TripOptions };

function describeIssue(issue: z.core.$ZodIssue): string | string[] {
  const [key, ...inner] = issue.path.map(String);
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys((SECTIONS[key] ?? Options).shape);
    const unknown = (name: string): string =>
      `The config has an unknown key "${name}". Did you mean "${closest(name.slice(0, 50), known)}"?`;
    return issue.keys.map(unknown);
  }
  if (key === undefined) return 'The config must be a JSON object, as in {"formula": "speeding ~ km"}.';
  const name = ['gate', 'hold', ...Object.keys({ ...CloudOptions.shape, ...ScorecardOptions.shape })].includes(key)
    ? `The config's ${[key, ...inner].join('.')}`
    : flagOf(key);
  return `${name} is not valid: ${issue.message.replace(/^Invalid (input|option): /, '').replaceAll('"|"', '", "')}.`;
}
