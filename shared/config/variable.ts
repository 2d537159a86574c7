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
});
export type Variable = z.infer<typeof Variable>;

/** As coefficients.csv writes it. */
export function variableName({ column, transform, spline }: Variable): string {
  const inner = transform === 'identity' ? column : `${transform}(${column})`;
  return spline ? `ns(${inner}, ${spline})` : inner;
}
