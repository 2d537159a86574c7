import { ScanInput } from '../shared/pipeline/contract.ts';
import { scan } from '../shared/pipeline/steps/scan.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ScanInput, (input) => scan(store, input));
