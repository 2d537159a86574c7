import * as z from 'zod';

/** Settings for what a file cannot say about itself. A message names the one that is needed. */
export const ReadOptions = z.strictObject({
  decimal: z
    .enum(['point', 'comma'])
    .optional()
    .describe('the decimal mark, where numbers such as 1,234 could be read either way'),
  percent: z
    .enum(['fraction', 'points'])
    .optional()
    .describe('read 45% as 0.45 (fraction, the default) or as 45 (points)'),
  na: z.enum(['missing', 'label']).optional().describe('what NA means in a column of categories'),
  sheet: z.string().min(1).optional().describe('the sheet to read, where several in a workbook have the columns'),
});
export type ReadOptions = z.infer<typeof ReadOptions>;
