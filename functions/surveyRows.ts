import { SurveyInput } from '../shared/pipeline/contract.ts';
import { surveyRows } from '../shared/pipeline/steps/survey-rows.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(SurveyInput, (input) => surveyRows(store, input));
