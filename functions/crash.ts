import { ExecutionEnded, recordCrash } from './runs/crash.ts';
import { eventHandler } from './runtime/handler.ts';

export const handler = eventHandler(ExecutionEnded, recordCrash);
