import * as z from 'zod';
import { InputError } from '../errors.ts';
import { hashText, toHex } from '../numeric/hash.ts';
import { InterpolationError } from './audit.ts';
import { Encoding } from './encoding.ts';
import { Validation } from './evidence/validation.ts';
import { LEVEL_COUNT } from './levels.ts';
import { Reference } from './monitoring/reference.ts';
import { Options } from './options.ts';
import { Ranker } from './ranking.ts';

export const FORMAT_VERSION = 1;

const numbers = z.array(z.number());
const percentile = z.int().min(1).max(LEVEL_COUNT);

/** At an anchor or a quartile. Terms follow the design's columns; on a mass point they have only an estimate. */
const LevelInference = z.object({
  percentile,
  pseudoR1: z.number(),
  massPoint: z.boolean(),
  terms: z.array(
    z.object({
      estimate: z.number(),
      standardError: z.number().optional(),
      lower: z.number().optional(),
      upper: z.number().optional(),
      pValue: z.number().optional(),
    }),
  ),
});
export type LevelInference = z.infer<typeof LevelInference>;

const Leverage = z.object({ mixtures: z.array(numbers) });
export type Leverage = z.infer<typeof Leverage>;

const Content = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  options: Options,
  /** Of the training rows' values, whatever their order or file format. */
  dataHash: z.string(),
  /** `rows` were fitted: those read, less those rejected and those of weight 0. */
  training: z.object({ read: z.int().positive(), rejected: z.int(), rows: z.int().positive() }),
  encoding: Encoding,
  /** A response this near to a quantile, on the model's scale, ties with it. */
  tolerance: z.number().nonnegative(),
  anchors: z.array(percentile).min(2),
  /** For each level, one for each of the design's columns, in their own units. */
  coefficients: z.array(numbers).length(LEVEL_COUNT),
  /** The design's columns at the average training row. */
  means: numbers,
  /** Subtracted from a row before the relations or the leverage's mixtures are applied. */
  centre: numbers,
  /** Redundant columns, whose coefficients are 0. In training, each relation is within `tolerance` of 0. */
  dropped: z.array(z.object({ column: z.int(), relation: numbers, tolerance: z.number() })),
  interpolation: InterpolationError,
  reference: Reference,
  leverage: Leverage.optional(),
  inference: z.array(LevelInference).optional(),
  validation: Validation.optional(),
  warnings: z.array(z.string()),
  /** Added when the model is written. */
  checksum: z.string().optional(),
});

/** The content of model.json: all that scoring needs, and no driver's row. */
export type Model = z.infer<typeof Content>;

const withSortedKeys = (_key: string, value: unknown): unknown =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** Of every value, so it survives reformatting but not a changed digit. */
function checksumOf(content: object): string {
  const text = JSON.stringify({ ...content, checksum: undefined }, withSortedKeys);
  return toHex(hashText(text, 1), hashText(text, 2));
}

export function modelText(model: Model): string {
  const lines = Object.entries({ ...model, checksum: checksumOf(model) }).filter(([, value]) => value !== undefined);
  return `{\n${lines.map(([key, value]) => `  "${key}": ${JSON.stringify(value)}`).join(',\n')}\n}\n`;
}

/** Takes model.json's text, or the same parsed. `name` is what messages call it. */
export function parseModel(source: unknown, name = 'model.json'): Model {
  const refuse = (problem: string): never => {
    throw new InputError(
      `${name} is damaged, or is not a tauscore model: ${problem}. Restore it, or fit the model again.`,
    );
  };
  let raw = source;
  try {
    if (typeof source === 'string') raw = JSON.parse(source.replace(/^\uFEFF/, ''));
  } catch {
    refuse('it is not complete JSON');
  }
  const envelope = z.object({ formatVersion: z.int() }).safeParse(raw).data ?? refuse('it has no formatVersion');
  if (envelope.formatVersion > FORMAT_VERSION) {
    throw new InputError(
      `${name} has format version ${envelope.formatVersion}, from a newer tauscore. This one reads up to version ${FORMAT_VERSION}: upgrade it.`,
    );
  }
  const { data: model, error } = Content.safeParse(raw);
  if (error) return refuse(`"${error.issues[0].path.join('.')}" is missing or wrong`);
  // Of the file's own values, as a later release may give an option that it lacks a default.
  if (model.checksum !== checksumOf(raw as object)) refuse('its content does not match its checksum');
  return model;
}

export function rankerOf({
  coefficients,
  options,
  tolerance,
}: Pick<Model, 'coefficients' | 'options' | 'tolerance'>): Ranker {
  return new Ranker(coefficients, { scoreRule: options.scoreRule, tolerance });
}
