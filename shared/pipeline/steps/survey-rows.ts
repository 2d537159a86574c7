import type { ObjectStore } from '../../storage/object-store.ts';
import type { SurveyInput } from '../contract.ts';
import { COPY_COUNTS_SURVEY, COPY_DRAWS_SURVEY } from '../surveys/copies.ts';
import { EXCEPTIONS_SURVEY } from '../surveys/exceptions.ts';
import { BETWEEN_SURVEY, SHIFTS_SURVEY } from '../surveys/first-stage.ts';
import { SAMPLE_SURVEY } from '../surveys/sampling.ts';
import { answerQuestion } from '../surveys/surveyor.ts';
import { TAMING_SURVEY } from '../surveys/taming.ts';
import { Workspace } from '../workspace/workspace.ts';

const SURVEYS = [
  SAMPLE_SURVEY,
  TAMING_SURVEY,
  SHIFTS_SURVEY,
  BETWEEN_SURVEY,
  COPY_COUNTS_SURVEY,
  COPY_DRAWS_SURVEY,
  EXCEPTIONS_SURVEY,
];

/** Answers each model's question for some shards' rows. */
export async function surveyRows(store: ObjectStore, { work, round, shard, models }: SurveyInput): Promise<void> {
  const run = new Workspace(store, work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  for (const model of models) await answerQuestion(run, { plan, schema, model }, { round, part: shard }, SURVEYS);
}
