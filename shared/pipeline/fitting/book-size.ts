import { shapeOf } from '../../quantile/frame.ts';
import { rowBytesOf } from '../../quantile/rows.ts';
import type { FitPlan } from '../workspace/records.ts';

const SMALL_BOOK_BYTES = 32 * 2 ** 20;
/** So many rows, a block of them, are not worth dividing among scans. */
const UNDIVIDED_ROWS = 2 ** 17;

const bookBytesOf = ({ anchorRows, frame }: FitPlan): number => anchorRows * rowBytesOf(shapeOf(frame));

/** A fit task reads a small book for itself, to take the standard errors' sums. The scans take a larger one's. */
export const isSmallBook = (plan: FitPlan): boolean => !plan.population || bookBytesOf(plan) <= SMALL_BOOK_BYTES;

/** Without scans, a fit task solves the book that it has read, in one round. */
export const needsScans = (plan: FitPlan): boolean => !isSmallBook(plan) || plan.anchorRows > UNDIVIDED_ROWS;
