import { startDrops } from './runs/drops.ts';
import { queueHandler } from './runtime/queue-handler.ts';

export const handler = queueHandler(startDrops);
