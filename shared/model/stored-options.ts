import * as z from 'zod';

const columns = z.array(z.string());

/**
 * The options that a model was fitted with, under the names that model.json gives them for good. The live options may
 * be renamed without touching these. Keys that scoring has no use for are kept as a record, and not checked.
 */
export const StoredOptions = z.looseObject({
  formula: z.string().optional(),
  id: z.string().optional(),
  weights: z.string().optional(),
  anchors: z.string(),
  interpolation: z.enum(['shaped', 'linear']),
  scoreRule: z.enum(['midrank', 'paper']),
  quantiles: z.array(z.number()).optional(),
  groups: columns.optional(),
  protected: columns.optional(),
  claims: z.string().optional(),
  exposure: z.string().optional(),
  evidence: z.enum(['on', 'off']),
  gate: z.looseObject({ miscalibration: z.number(), movement: z.number() }),
});
export type StoredOptions = z.infer<typeof StoredOptions>;
