import * as z from 'zod';
import { checkedContent, envelopeOf, FORMAT_VERSION, type Model, ModelContent, parseModel } from '../model/model.ts';
import { StoredOptions } from '../model/stored-options.ts';
import { DATE_ORDERS } from '../table/times/day-reader.ts';
import { CredibilityCurve } from './credibility.ts';
import { Overall } from './overall.ts';

const count = z.int().nonnegative();

/** As with a model's other options, these names are for good. */
const CardOptions = StoredOptions.extend({
  behaviours: z.union([z.array(z.string()), z.record(z.string(), z.number())]),
  peers: z.array(z.string()).optional(),
  distance: z.string(),
  minimumDistance: z.number().optional(),
  trips: z
    .object({
      time: z.string(),
      window: z.string().optional(),
      id: z.string().optional(),
      timeZone: z.string().optional(),
      dateOrder: z.enum(DATE_ORDERS).optional(),
      maximumDistance: z.number().optional(),
    })
    .optional(),
});

/** How alike the two halves of the window were, for some drivers of about one distance. */
const Agreement = z.object({ distance: z.number(), drivers: count, correlation: z.number() });
export type Agreement = z.infer<typeof Agreement>;

const Content = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  kind: z.literal('scorecard'),
  options: CardOptions,
  dataHash: z.string(),
  /** Of drivers. `rows` were fitted, and those neither fitted nor rejected drove too little. */
  training: z.object({ read: count, rejected: count, rows: count }),
  /** The trips that were not outside the windows. One sent twice is not among those `lost`. */
  trips: z.object({ read: count, lost: count }).optional(),
  behaviours: z.array(z.object({ column: z.string(), weight: z.number().positive(), model: ModelContent })).min(1),
  overall: Overall,
  /** Absent without trips, or where too few drivers drove enough in both halves of the window. */
  credibility: CredibilityCurve.extend({ halves: z.array(Agreement) }).optional(),
  /** Between the behaviours' normal scores. */
  correlations: z.array(z.array(z.number())),
  /** The least distance of each band that evidence is given by. */
  bands: z.array(z.number()).min(1),
  checksum: z.string().optional(),
});

/** The content of a scorecard's model.json. */
export type Scorecard = z.infer<typeof Content>;

/** The content of any model.json. */
export type StoredModel = Model | Scorecard;

export const isScorecard = (stored: object): stored is Scorecard => 'kind' in stored && stored.kind === 'scorecard';

/** Takes model.json's text, or the same parsed. `name` is what messages call it. */
export function parseStoredModel(source: unknown, name = 'model.json'): StoredModel {
  const raw = envelopeOf(source, name);
  return isScorecard(raw) ? checkedContent(Content, raw, name) : parseModel(raw, name);
}

export const asScorecard = (stored?: StoredModel): Scorecard | undefined =>
  stored && isScorecard(stored) ? stored : undefined;
export const asModel = (stored?: StoredModel): Model | undefined =>
  stored && !isScorecard(stored) ? stored : undefined;

/** Stands for the overall score where a model's evidence is asked for. It has that of no single behaviour. */
export function overallModel(stored: StoredModel): Model {
  if (!isScorecard(stored)) return stored;
  const models = stored.behaviours.map(({ model }) => model);
  const roughest = models.reduce((a, b) => (b.interpolation.rmse > a.interpolation.rmse ? b : a));
  const anchors = [...new Set(models.flatMap((model) => model.anchors))].sort((a, b) => a - b);
  return {
    ...roughest,
    anchors,
    method: { ...roughest.method, adjustments: [] },
    validation: undefined,
    inference: undefined,
  };
}
