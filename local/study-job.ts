import { InputError } from '../shared/errors.ts';
import type { Study } from '../shared/evidence/study/experiment.ts';
import { STUDY_FILES, study } from '../shared/pipeline/queries/study.ts';
import { type Job, withFlow } from './jobs.ts';
import { writeResult } from './result-folder.ts';

export interface StudyJob extends Pick<Job, 'inputs' | 'options' | 'onProgress'> {
  readonly out: string;
}

/** Does what `tauscore study` does, and returns the content of study.json. */
export async function runStudyJob({ out, ...job }: StudyJob): Promise<Study> {
  if (job.options?.behaviours) throw new InputError('A study is of one formula. Give --formula, and no scorecard.');
  return writeResult({ out, inputs: job.inputs, files: STUDY_FILES }, (work) =>
    withFlow({ ...job, task: 'fit' }, work, study),
  );
}
