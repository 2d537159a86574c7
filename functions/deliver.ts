import { deliver } from './runs/delivery.ts';
import { PassInput } from './runs/pass.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(PassInput, deliver);
