import type { InputLocation, Task } from '../../shared/pipeline/contract.ts';
import { isoDay, localDays } from '../../shared/table/times/days.ts';
import { readCurrent } from '../models/current.ts';
import { basisOf, type FirstFit, standingFit } from '../models/first-fit.ts';
import { records } from '../runtime/bucket.ts';
import { SafeInputError } from '../runtime/safe-reasons.ts';
import { hasBook, hasData } from './book.ts';
import { checkConfig, readConfig } from './config.ts';
import { readLatest } from './latest.ts';
import { bookPrefix, driversPrefix, modelKey, passKey, passPrefix } from './layout.ts';
import type { Pass } from './pass.ts';
import { timeOfNight } from './run-id.ts';
import { type Refit, type Run, updateRun } from './run-record.ts';

function noModel(portfolio: string, { version, reasons }: Refit): SafeInputError {
  return new SafeInputError(
    `${portfolio} has no current model, as version ${version} was not promoted. ${reasons.join(' ')} ` +
      `Put a sound book under ${bookPrefix(portfolio)}, or promote that version, then try again.`,
  );
}

/** The version that a drop can borrow from one before it, in a portfolio with no current model. */
function borrowedVersion(portfolio: string, fit: FirstFit | undefined): string | undefined {
  if (fit && !fit.passedGate) throw noModel(portfolio, fit.refit);
  return fit?.refit.version;
}

async function chooseTask(run: Run, wantsRefit: boolean, version: string | undefined): Promise<Task> {
  if (run.kind !== 'drop' && !(await hasBook(run.portfolio))) {
    throw new SafeInputError(`There are no files under ${bookPrefix(run.portfolio)}. Upload the book there.`);
  }
  if (run.refit && !version) throw noModel(run.portfolio, run.refit);
  if (run.refit || (version && !wantsRefit)) return 'score';
  return run.kind === 'drop' && !(await hasBook(run.portfolio)) ? 'run' : 'fit';
}

async function choosePass(run: Run, work: string): Promise<Pass> {
  const startedAt = new Date().toISOString();
  const { portfolio, kind } = run;
  const options = await readConfig(portfolio);
  const { refitNightly, bookMarker, behaviours, trips } = checkConfig(options);
  const wantsRefit = kind === 'refit' || (kind === 'nightly' && refitNightly);
  const promoted = (await readCurrent(portfolio))?.version;
  const basis = kind === 'drop' && !promoted ? await basisOf(portfolio, options) : undefined;
  const current = basis ? borrowedVersion(portfolio, await standingFit(portfolio, basis)) : promoted;
  const task = await chooseTask(run, wantsRefit, current);

  const input: InputLocation = run.file && task !== 'fit' ? run.file : { key: bookPrefix(portfolio) };
  const needsMarker = input === run.file ? input.key.endsWith('/') : bookMarker;
  const model = current ? { key: modelKey(portfolio, current) } : undefined;
  const previousRows = kind === 'nightly' ? (await readLatest(portfolio))?.rows.read : undefined;
  const baseline = task === 'score' ? { model, previousRows } : { incumbent: model };
  const drivers =
    behaviours && (await hasData(driversPrefix(portfolio))) ? [{ key: driversPrefix(portfolio) }] : undefined;
  // A night scores the window that ends the day before, and so never part of a day.
  const asOf = trips && kind === 'nightly' && isoDay(localDays(trips.timeZone)(timeOfNight(run.id)) - 1);
  return {
    plan: {
      work,
      task,
      inputs: [input],
      drivers,
      options: asOf ? { ...(options as object), asOf } : options,
      ...baseline,
    },
    startedAt,
    current,
    firstModel: !wantsRefit,
    basis,
    markedFolder: needsMarker ? input.key : undefined,
  };
}

/** Decides what a run does next. The decision is stored, so a retry cannot pick another config or model. */
export async function preparePass(id: string): Promise<{ run: string; work: string; task: Task }> {
  const run = await updateRun(id, (stored) => (stored.state === 'queued' ? { ...stored, state: 'running' } : stored));
  const work = passPrefix(id, run.refit ? 2 : 1);
  const { plan } = await records.getOrCreate(passKey(work), () => choosePass(run, work));
  return { run: id, work, task: plan.task };
}
