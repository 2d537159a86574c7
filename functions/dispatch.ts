import { dispatch, Prompt } from './runs/turns.ts';
import { eventHandler } from './runtime/handler.ts';

export const handler = eventHandler(Prompt, dispatch);
