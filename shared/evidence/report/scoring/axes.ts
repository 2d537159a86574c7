import type { Axis } from '../charts.ts';
import { formatTick } from '../numbers.ts';

export const SCORE_AXIS: Axis = { label: 'Score', domain: [0, 100], ticks: [1, 25, 50, 75, 99] };

export const LEVEL_AXIS: Axis = { label: 'Level', domain: [0, 1], ticks: [0, 0.25, 0.5, 0.75, 1] };

export const percentTick = (share: number): string => `${formatTick(100 * share)}%`;
