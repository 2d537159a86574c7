import pMap from 'p-map';
import { MANIFEST, type Manifest, outputPrefix } from '../../shared/pipeline/contract.ts';
import { readJson, writeJson } from '../../shared/storage/object-store.ts';
import { PARALLEL_REQUESTS } from '../../shared/storage/s3-store.ts';
import { alert } from '../runtime/alerts.ts';
import { store } from '../runtime/bucket.ts';
import { announce } from '../runtime/event-bus.ts';
import { hasSetting, WORK_DAYS } from '../runtime/settings.ts';
import { count } from '../runtime/telemetry.ts';
import { dataAgeOf, reportStaleBook } from './data-age.ts';
import { advanceLatest, type Publication, readLatest } from './latest.ts';
import { errorKey, heldKey, resultPrefix } from './layout.ts';
import { type Pass, type PassInput, readPass } from './pass.ts';
import { originOf, type ResultKeys, type Run, readRun, updateRun } from './run-record.ts';

async function hold(run: Run, work: string, manifest: Manifest, modelVersion: string | undefined): Promise<void> {
  const reasons = manifest.hold?.reasons ?? [];
  const next = `To publish it as it is, within ${WORK_DAYS} days: tauscore cloud release ${run.id}`;
  const preview = outputPrefix(work);
  await writeJson(store, heldKey(run.id), { run: run.id, file: run.file?.key, reasons, preview, next });
  if (await store.head(errorKey(run.id))) await store.remove(errorKey(run.id));
  await alert(`a run of ${run.portfolio} is held`, [
    `Run ${run.id} is held.`,
    ...reasons,
    `Its files are in ${preview}.`,
    next,
  ]);
  await announce('Run held', { ...originOf(run), modelVersion, rows: manifest.rows, reasons, preview });
  const held = { state: 'held', reasons, rows: manifest.rows, modelVersion, work } as const;
  await updateRun(run.id, (stored) =>
    stored.release ? stored : { ...stored, ...held, finishedAt: new Date().toISOString() },
  );
  count('RunsHeld');
}

/** The manifest goes last: a result that has one is whole, and is never written again. */
async function copyResult(
  run: Run,
  { plan }: Pass,
  manifest: Manifest,
  { modelVersion, data }: Publication,
): Promise<void> {
  const prefix = resultPrefix(run.id);
  const present = new Set<string>();
  for await (const { key } of store.entries(prefix, { shallow: true })) present.add(key);
  for (const note of [errorKey(run.id), heldKey(run.id)]) if (present.has(note)) await store.remove(note);
  if (present.has(prefix + MANIFEST)) return;
  const copy = (file: string): Promise<void> => store.copy(outputPrefix(plan.work) + file, prefix + file);
  await pMap(manifest.files, copy, { concurrency: PARALLEL_REQUESTS });
  const provenance = {
    run: run.id,
    release: run.release,
    options: plan.options,
    model: { ...manifest.model, version: modelVersion },
    data,
  };
  await writeJson(store, prefix + MANIFEST, { ...manifest, ...provenance });
}

function resultKeys({ id, kind }: Run, { files }: Manifest): ResultKeys {
  const prefix = resultPrefix(id);
  const scores = kind === 'refit' ? undefined : `${prefix}scores/`;
  const report = files.includes('report.html') ? `${prefix}report.html` : undefined;
  return { manifest: prefix + MANIFEST, metrics: `${prefix}metrics.json`, report, scores };
}

async function publishNight(night: Publication, work: string, { files }: Manifest): Promise<void> {
  await advanceLatest(night);
  const part = files.find((file) => file.startsWith('scores/'));
  if (!part || !hasSetting('ATHENA_DATABASE')) return;
  const { pointTableAt } = await import('./athena-table.ts');
  await pointTableAt(night, outputPrefix(work) + part);
}

/** Publishes a finished pass, or holds it. The record changes last, so a retry repeats whatever may be missing. */
export async function deliver({ run: id, work }: PassInput): Promise<void> {
  const run = await readRun(id);
  if (run.state === 'succeeded' || run.state === 'held') return;
  const [pass, manifest] = await Promise.all([
    readPass(work),
    readJson<Manifest>(store, outputPrefix(work) + MANIFEST),
  ]);
  const modelVersion = pass.plan.task === 'score' ? pass.current : run.refit?.version;
  if (manifest.hold?.held && !run.release) return hold(run, work, manifest, modelVersion);

  const isNight = run.kind === 'nightly';
  const previous = isNight ? (await readLatest(run.portfolio))?.data : undefined;
  const data = await dataAgeOf(run, pass, previous);
  const outcome = { modelVersion, rows: manifest.rows, data, result: resultKeys(run, manifest) };
  const publication: Publication = { ...originOf(run), asOf: pass.startedAt, ...outcome };
  await copyResult(run, pass, manifest, publication);
  if (isNight) {
    await reportStaleBook(run, pass, data, previous);
    await publishNight(publication, work, manifest);
  }
  await announce('Run published', publication);
  const finishedAt = new Date().toISOString();
  await updateRun(id, (stored) => ({ ...stored, ...outcome, state: 'succeeded', reasons: undefined, finishedAt }));
  if (run.kind === 'refit') return;
  count('RowsScored', manifest.rows.scored);
  count('RowsRejected', manifest.rows.rejected);
}
