import { MANIFEST, type Manifest, outputPrefix } from '../../shared/pipeline/contract.ts';
import { readJson } from '../../shared/storage/object-store.ts';
import { versionPrefix } from '../runs/layout.ts';
import { type PassInput, readPass } from '../runs/pass.ts';
import { portfolioOf } from '../runs/run-id.ts';
import { type Refit, updateRun } from '../runs/run-record.ts';
import { alert } from '../runtime/alerts.ts';
import { store } from '../runtime/bucket.ts';
import { count } from '../runtime/telemetry.ts';
import { updateCurrent } from './current.ts';
import { saveFirstFit } from './first-fit.ts';
import { afterRefit, type Candidate, obstacleTo, wasCurrent } from './promotion.ts';
import { saveVersion, versionName } from './versions.ts';

async function offer(portfolio: string, candidate: Candidate): Promise<Refit> {
  const { version, run } = candidate;
  const current = await updateCurrent(portfolio, (stored) => afterRefit(stored, candidate, new Date().toISOString()));
  const obstacle = wasCurrent(version, current) ? undefined : obstacleTo(candidate, current);
  if (obstacle?.outcome === 'waiting') {
    await alert(`a model of ${portfolio} waits for promotion`, [
      `Run ${run} fitted version ${version}, which did not become current.`,
      ...obstacle.reasons,
      `Its files are in ${versionPrefix(portfolio, version)}. To promote it: tauscore cloud promote ${portfolio} ${version}`,
    ]);
    count('ModelsWaiting');
  }
  return obstacle ?? { outcome: 'promoted', version, reasons: [] };
}

function oneOff({ version, gate }: Candidate): Refit {
  const reason = 'There was no model and no book, so this one was fitted on a drop and does not become current.';
  return { outcome: 'one-off', version, reasons: [reason, ...gate.reasons] };
}

/** Keeps a fitted model as a version, and makes it current if it may be. `again` sends the run on to score. */
export async function register({ run, work }: PassInput): Promise<{ run: string; work: string; again: boolean }> {
  const portfolio = portfolioOf(run);
  const { plan, startedAt, firstModel, basis } = await readPass(work);
  const { gate, model, rows, inputs, files } = await readJson<Manifest>(store, outputPrefix(work) + MANIFEST);
  if (!gate) throw new Error('The fit left no verdict of its gate.');
  const fitted = { version: versionName(run, startedAt), run, startedAt, gate };
  const version = { ...fitted, options: plan.options, dataHash: model.dataHash, rows, inputs };
  await saveVersion(portfolio, version, work, files);

  const candidate = { ...fitted, firstModel };
  const refit = plan.task === 'run' ? oneOff(candidate) : await offer(portfolio, candidate);
  if (basis)
    await saveFirstFit(portfolio, { basis, refit, passedGate: gate.passed, finishedAt: new Date().toISOString() });
  const { kind } = await updateRun(run, (stored) => ({ ...stored, refit }));
  return { run, work, again: plan.task === 'fit' && kind !== 'refit' };
}
