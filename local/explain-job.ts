import path from 'node:path';
import { InputError } from '../shared/errors.ts';
import type { DriverExplanation } from '../shared/evidence/account/explained.ts';
import { explainResult } from '../shared/pipeline/queries/explain-result.ts';
import { folderStore } from '../shared/storage/folder-store.ts';

export interface ExplainJob {
  /** The path of a result folder of `run` or `score`. */
  readonly result: string;
  /** An id or, where the scores have none, a row number. */
  readonly driver: string;
  /** The path of an earlier result, to compare with. */
  readonly previous?: string;
}

function folderKey(folder: string): string {
  if (folder === '') throw new InputError('A result is empty. Give a folder.');
  return path.join(folder, '/').replaceAll(path.sep, '/');
}

/** Does what `tauscore explain RESULT` does. */
export const explainDriver = ({ result, driver, previous }: ExplainJob): Promise<DriverExplanation> =>
  explainResult(folderStore(), {
    result: folderKey(result),
    previous: previous === undefined ? undefined : folderKey(previous),
    driver,
  });
