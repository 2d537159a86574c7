import { parseOptions } from '../../shared/config/options.ts';
import { InputError } from '../../shared/errors.ts';
import type { InputLocation, Task } from '../../shared/pipeline/contract.ts';
import { readCurrent } from '../models/current.ts';
import { records } from '../runtime/bucket.ts';
import { hasBook } from './book.ts';
import { readConfig } from './config.ts';
import { readLatest } from './latest.ts';
import { bookPrefix, modelKey, passKey, passPrefix } from './layout.ts';
import type { Pass } from './pass.ts';
import { type Run, updateRun } from './run-record.ts';

function noModel({ portfolio, refit }: Run): InputError {
  const reasons = refit?.reasons.join(' ');
  return new InputError(
    `${portfolio} has no current model, as version ${refit?.version} was not promoted. ${reasons} ` +
      'Mend the book, or promote that version, then try again.',
  );
}

async function chooseTask(run: Run, wantsRefit: boolean, current: string | undefined): Promise<Task> {
  if (run.kind !== 'drop' && !(await hasBook(run.portfolio))) {
    throw new InputError(`There are no files under ${bookPrefix(run.portfolio)}. Upload the book there.`);
  }
  if (run.refit && !current) throw noModel(run);
  if (run.refit || (current && !wantsRefit)) return 'score';
  return run.kind === 'drop' && !(await hasBook(run.portfolio)) ? 'run' : 'fit';
}

async function choosePass(run: Run, work: string): Promise<Pass> {
  const startedAt = new Date().toISOString();
  const { portfolio, kind } = run;
  const options = await readConfig(portfolio);
  const { refitNightly } = parseOptions(options);
  const wantsRefit = kind === 'refit' || (kind === 'nightly' && refitNightly);
  const current = (await readCurrent(portfolio))?.version;
  const task = await chooseTask(run, wantsRefit, current);

  const input: InputLocation = run.file && task !== 'fit' ? run.file : { key: bookPrefix(portfolio) };
  const model = current ? { key: modelKey(portfolio, current) } : undefined;
  const previousRows = kind === 'nightly' ? (await readLatest(portfolio))?.rows.read : undefined;
  const baseline = task === 'score' ? { model, previousRows } : { incumbent: model };
  return { plan: { work, task, inputs: [input], options, ...baseline }, startedAt, current, firstModel: !wantsRefit };
}

/** Decides what a run does next. The decision is stored, so a retry cannot pick another config or model. */
export async function preparePass(id: string): Promise<{ run: string; work: string; task: Task }> {
  const run = await updateRun(id, (stored) => (stored.state === 'queued' ? { ...stored, state: 'running' } : stored));
  const work = passPrefix(id, run.refit ? 2 : 1);
  const { plan } = await records.getOrCreate(passKey(work), () => choosePass(run, work));
  return { run: id, work, task: plan.task };
}
