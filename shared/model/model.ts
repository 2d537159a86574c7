import * as z from 'zod';
import { LEVEL_COUNT } from '../config/levels.ts';
import { InputError } from '../errors.ts';
import { hashText, toHex } from '../numeric/hash.ts';
import { Encoding } from './encoding/encoding.ts';
import { InterpolationError, LevelInference, Leverage, Reference, Validation } from './stored-evidence.ts';
import { StoredOptions } from './stored-options.ts';
import { fromVersion1 } from './version-1.ts';

export const FORMAT_VERSION = 2;

const numbers = z.array(z.number());
const percentile = z.int().min(1).max(LEVEL_COUNT);

export const ModelContent = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  options: StoredOptions,
  /** `scale` is what the anchors are quantiles of. `adjustments` say how the model differs from the formula as written. */
  method: z.object({ name: z.enum(['auto', 'plain']), scale: z.string(), adjustments: z.array(z.string()) }),
  /** Of the training rows' values, whatever their order or file format. */
  dataHash: z.string(),
  /** `rows` were fitted: those read, less those rejected and those of weight 0. `repeated` of them repeat an id. */
  training: z.object({
    read: z.int().positive(),
    rejected: z.int(),
    rows: z.int().positive(),
    repeated: z.int().optional(),
  }),
  encoding: Encoding,
  /** A response this near to a quantile, on the model's scale, ties with it. */
  tolerance: z.number().nonnegative(),
  anchors: z.array(percentile).min(2),
  /** For each level, one for each of the design's columns, in their own units. */
  coefficients: z.array(numbers).length(LEVEL_COUNT),
  /** The design's columns at the average training row. */
  means: numbers,
  /** Subtracted from a row before the relations or the leverage's matrix are applied. */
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
export type Model = z.infer<typeof ModelContent>;

const withSortedKeys = (_key: string, value: unknown): unknown =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** Of every value, so it survives reformatting but not a changed digit. */
function checksumOf(content: object): string {
  const text = JSON.stringify({ ...content, checksum: undefined }, withSortedKeys);
  return toHex(hashText(text, 1), hashText(text, 2));
}

export function modelText(model: object): string {
  const lines = Object.entries({ ...model, checksum: checksumOf(model) }).filter(([, value]) => value !== undefined);
  return `{\n${lines.map(([key, value]) => `  "${key}": ${JSON.stringify(value)}`).join(',\n')}\n}\n`;
}

interface Envelope {
  readonly formatVersion: number;
  readonly kind?: unknown;
  readonly checksum?: unknown;
}

const damaged = (name: string, problem: string): InputError =>
  new InputError(`${name} is damaged, or is not a tauscore model: ${problem}. Restore it, or fit the model again.`);

/** Any kind of model.json, of a version that can be read, but not yet checked. */
export function envelopeOf(source: unknown, name: string): Envelope {
  let raw = source;
  try {
    if (typeof source === 'string') raw = JSON.parse(source.replace(/^\uFEFF/, ''));
  } catch {
    throw damaged(name, 'it is not complete JSON');
  }
  const version = z.object({ formatVersion: z.int() }).safeParse(raw).data?.formatVersion;
  if (version === undefined) throw damaged(name, 'it has no formatVersion');
  if (version > FORMAT_VERSION) {
    throw new InputError(
      `${name} has format version ${version}, from a newer tauscore. This one reads up to version ${FORMAT_VERSION}: upgrade it.`,
    );
  }
  return raw as Envelope;
}

/** The checksum is of the file's own values, not of what a migration or the schema makes of them. */
export function checkedContent<Content>(
  schema: z.ZodType<Content>,
  raw: Envelope,
  name: string,
  migrated: unknown = raw,
): Content {
  const { data, error } = schema.safeParse(migrated);
  if (error) throw damaged(name, `"${error.issues[0].path.join('.')}" is missing or wrong`);
  if (raw.checksum !== checksumOf(raw)) throw damaged(name, 'its content does not match its checksum');
  return data;
}

/** Takes the text of a formula's model.json, or the same parsed. `name` is what messages call it. */
export function parseModel(source: unknown, name = 'model.json'): Model {
  const raw = envelopeOf(source, name);
  if (raw.kind === 'scorecard') throw new InputError(`${name} is a scorecard, which parseStoredModel reads.`);
  if (raw.formatVersion !== 1) return checkedContent(ModelContent, raw, name);
  const model = checkedContent(ModelContent, raw, name, fromVersion1(raw));
  return { ...model, checksum: checksumOf(model) };
}
