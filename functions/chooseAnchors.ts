import { AuditInput } from '../shared/pipeline/contract.ts';
import { chooseAnchors } from '../shared/pipeline/steps/choose-anchors.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(AuditInput, (input) => chooseAnchors(store, input));
