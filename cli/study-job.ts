import type { Study } from '../shared/model/evidence/experiment.ts';
import { STUDY_FILES, study } from '../shared/pipeline/study.ts';
import { type Job, withFlow } from './jobs.ts';
import { ResultFolder } from './result-folder.ts';

export interface StudyJob extends Pick<Job, 'inputs' | 'options' | 'onProgress'> {
  readonly out: string;
}

/** Does what `tauscore study` does, and returns the content of study.json. */
export async function runStudyJob({ out, ...job }: StudyJob): Promise<Study> {
  const folder = new ResultFolder(out, job.inputs, STUDY_FILES);
  try {
    const result = await withFlow({ ...job, task: 'fit' }, folder.work, study);
    folder.replace();
    return result;
  } finally {
    folder.discard();
  }
}
