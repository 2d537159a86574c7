import type { ObjectStore } from '../../storage/object-store.ts';
import { type SurveyPlanInput, type SurveyRound, shardTasks } from '../contract.ts';
import { surveyedSample } from '../sample/audit-sample.ts';
import { refuseTooFewDrivers } from '../scorecard/too-few-drivers.ts';
import { Surveyor, surveyTaskCount } from '../surveys/surveyor.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Lists the tasks that answer the next question of each model that has one. A small book needs none. */
export async function planSurvey(store: ObjectStore, { work, surveying }: SurveyPlanInput): Promise<SurveyRound> {
  const run = new Workspace(store, work);
  const [plan, schema] = await Promise.all([run.get('plan'), run.get('schema')]);
  const all = [...plan.formulas.keys()];
  const round = surveying ? surveying.round + 1 : 0;
  const taskCount = surveyTaskCount(schema);
  let models = all;
  if (surveying) {
    const asking = surveying.audits.map(({ model }) => model);
    const states = await Promise.all(asking.map((model) => run.ofModel(model).get('planning', surveying.round)));
    models = asking.filter((_, k) => !states[k].isDone);
  } else {
    if (plan.columns.card) await refuseTooFewDrivers(run, plan, schema);
    // The planning stops at once, at its first question.
    for (const model of taskCount > 0 ? all : [])
      await Surveyor.resume(run, { plan, schema, model }, 0, surveyedSample);
  }
  return {
    round,
    surveys: shardTasks(models.length > 0 ? taskCount : 0).map((task) => ({ ...task, round, models })),
    audits: models.map((model) => ({ model, round })),
    models: all.map((model) => ({ model })),
  };
}
