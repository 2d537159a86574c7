import * as z from 'zod';
import { TRANSFORM_NAMES } from './transforms.ts';

/** A column, as a formula uses it. */
export const Variable = z.object({
  column: z.string(),
  transform: z.enum(TRANSFORM_NAMES),
  /** Inside `factor()`. */
  factor: z.boolean().optional(),
  /** The degrees of freedom, inside `ns()`. */
  spline: z.int().positive().optional(),
  /** Inside `offset()`. */
  offset: z.boolean().optional(),
});
export type Variable = z.infer<typeof Variable>;

/** As coefficients.csv writes it. */
export function variableName({ column, transform, spline, offset }: Variable): string {
  const inner = transform === 'identity' ? column : `${transform}(${column})`;
  if (offset) return `offset(${inner})`;
  return spline ? `ns(${inner}, ${spline})` : inner;
}
