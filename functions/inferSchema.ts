import { RunInput } from '../shared/pipeline/contract.ts';
import { inferSchemaAndIdRanges } from '../shared/pipeline/steps/count-ids.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(RunInput, (input) => inferSchemaAndIdRanges(store, input));
