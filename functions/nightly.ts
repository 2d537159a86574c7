import { Night, startNight } from './runs/nights.ts';
import { eventHandler } from './runtime/handler.ts';

export const handler = eventHandler(Night, startNight);
