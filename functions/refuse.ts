import { Refusal, refuse } from './runs/refusal.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(Refusal, refuse);
