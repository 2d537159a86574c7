import { RunInput } from '../shared/pipeline/contract.ts';
import { drawSample } from '../shared/pipeline/steps/draw-sample.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(RunInput, (input) => drawSample(store, input));
