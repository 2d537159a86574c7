import { FitInput } from '../shared/pipeline/contract.ts';
import { fit } from '../shared/pipeline/steps/fit.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(FitInput, (input) => fit(store, input));
