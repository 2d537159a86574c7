import * as z from 'zod';

/** The part of a config that only the AWS stack acts on. These have no flags. */
export const CloudOptions = z.object({
  /** Refit before each night's scoring. */
  refitNightly: z.boolean().default(false),
  /** What one run under incoming/ is: a file (the default), or a folder once it has its `_SUCCESS`. */
  drops: z.enum(['files', 'folders']).optional(),
  /** Use the book only when its `_SUCCESS` is no older than its files. */
  bookMarker: z.boolean().optional(),
  /** Report a book that has not changed for this long. */
  staleAfterDays: z.int('expected a whole number of days, 1 or more').min(1).optional(),
});
export type CloudOptions = z.infer<typeof CloudOptions>;
