import { currentKey } from '../runs/layout.ts';
import { records } from '../runtime/bucket.ts';
import type { Current } from './promotion.ts';

export const readCurrent = (portfolio: string): Promise<Current | undefined> => records.get(currentKey(portfolio));

export const updateCurrent = <Next extends Current | undefined>(
  portfolio: string,
  change: (current: Current | undefined) => Next,
): Promise<Next> => records.update<Next>(currentKey(portfolio), change);
