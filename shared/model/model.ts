import * as z from 'zod';
import { InputError } from '../errors.ts';
import { hashText, toHex } from '../numeric/hash.ts';
import { InterpolationError } from './audit.ts';
import { Encoding, layoutOf } from './encoding.ts';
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
});

/** The content of model.json: all that scoring needs, and no driver's row. */
export type Model = z.infer<typeof Content>;

/** Of the values that decide a score, so it survives reformatting but not a changed digit. */
function checksumOf({ encoding, tolerance, coefficients, options }: Model): string {
  const text = JSON.stringify([Encoding.parse(encoding), tolerance, coefficients, options.scoreRule]);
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
    if (typeof source === 'string') raw = JSON.parse(source);
  } catch {
    refuse('it is not complete JSON');
  }
  const envelope =
    z.object({ formatVersion: z.int(), checksum: z.unknown().optional() }).safeParse(raw).data ??
    refuse('it has no formatVersion');
  if (envelope.formatVersion > FORMAT_VERSION) {
    throw new InputError(
      `${name} has format version ${envelope.formatVersion}, from a newer tauscore. This one reads up to version ${FORMAT_VERSION}: upgrade it.`,
    );
  }
  const { data: model, error } = Content.safeParse(raw);
  if (error) return refuse(`"${error.issues[0].path.join('.')}" is missing or wrong`);
  if (envelope.checksum !== checksumOf(model)) refuse('its coefficients or encoding do not match its checksum');
  const { columns } = layoutOf(model.encoding);
  const fits =
    [model.means, model.centre].every((list) => list.length === columns) &&
    model.reference.columns.length === model.encoding.variables.length + 1 &&
    (model.inference ?? []).every(({ terms }) => terms.length === columns);
  return fits ? model : refuse('its parts disagree on the number of columns');
}

export function rankerOf({
  coefficients,
  options,
  tolerance,
}: Pick<Model, 'coefficients' | 'options' | 'tolerance'>): Ranker {
  return new Ranker(coefficients, { scoreRule: options.scoreRule, tolerance });
}
