import { SurveyPlanInput } from '../shared/pipeline/contract.ts';
import { planSurvey } from '../shared/pipeline/steps/plan-survey.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(SurveyPlanInput, (input) => planSurvey(store, input));
