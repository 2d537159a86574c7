import { RoundInput } from '../shared/pipeline/contract.ts';
import { planRound } from '../shared/pipeline/steps/plan-round.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(RoundInput, (input) => planRound(store, input));
