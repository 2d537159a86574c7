import { setImmediate } from 'node:timers/promises';
import { Audit } from '../model/audit.ts';
import { keptTerms } from '../model/coefficient-table.ts';
import { Experiment, METHODS, type MethodTrials, type Study } from '../model/evidence/experiment.ts';
import { variableName } from '../model/variable.ts';
import { sum } from '../numeric/vectors.ts';
import { studyReport } from '../report/study-report.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import type { OutputColumn } from '../table/types.ts';
import { encodeTable } from '../table/write.ts';
import { auditSample, droppedIn } from './audit-sample.ts';
import { MANIFEST, type PlanInput } from './contract.ts';
import { type Flow, readInput, screenInput } from './flow.ts';
import { countRejections } from './rejections.ts';
import { Workspace } from './workspace.ts';

export const STUDY_FILES = ['study.json', 'errors.csv', 'report.html'] as const;

/** Runs the paper's experiment on the audit sample, and leaves `STUDY_FILES` under `outputPrefix(work)`. */
export async function study(flow: Flow, input: PlanInput, store: ObjectStore): Promise<Study> {
  // Yielding lets the text be shown, and an interruption be noticed, between long computations.
  const announce = (text: string): Promise<void> => {
    flow.onProgress?.(text);
    return setImmediate();
  };
  await screenInput(flow, input.work, await readInput(flow, input));
  const space = new Workspace(store, input.work);
  const [plan, agreement] = await Promise.all([space.get('plan'), space.get('agreement')]);
  const screenings = await space.getEach('screening', agreement.shards.keys());
  const { formula = '', scoreRule } = plan.options;

  await announce('Fitting all 99 levels');
  const { encoding, design, frame, isWhole } = await auditSample(space, plan, agreement, screenings);
  const audit = new Audit(design, frame, scoreRule, isWhole);
  const experiment = new Experiment(audit);
  const methods: MethodTrials[] = [];
  for (const method of METHODS) {
    await announce(`Trying ${method.placement} anchors with ${method.interpolation} interpolation`);
    methods.push(experiment.trialsOf(method));
  }

  await announce('Writing the report');
  const rejections = countRejections(screenings.flatMap((screening) => screening.rejections));
  const terms = keptTerms({ encoding, dropped: droppedIn(frame) });
  const result: Study = {
    formatVersion: 1,
    formula,
    response: variableName(encoding.response),
    scoreRule,
    rows: {
      read: agreement.rows,
      rejected: sum(rejections.map(({ rows }) => rows)),
      usable: sum(screenings.map(({ rows }) => rows)),
      studied: design.y.length,
    },
    rejections,
    exact: experiment.exact(),
    auto: experiment.auto(),
    methods,
    responseQuantiles: audit.responseQuantiles,
    spreads: experiment.spreads(),
    terms: terms.map(({ name }) => name),
    paths: experiment.paths(terms.map(({ column }) => column)),
  };
  await Promise.all([
    space.writeOutputJson('study.json', result),
    store.write(space.outputKey('errors.csv'), encodeTable(errorTable(result), 'csv')),
    store.write(space.outputKey('report.html'), studyReport(result)),
  ]);
  await space.writeOutputJson(MANIFEST, { formatVersion: 1, task: 'study', files: STUDY_FILES });
  return result;
}

function errorTable({ methods }: Study): OutputColumn[] {
  const rows = methods.flatMap(({ trials, ...method }) => trials.map((trial) => ({ ...method, ...trial })));
  const numbers = (key: 'mse' | 'rmse' | 'mae' | 'maxError' | 'seconds'): Float64Array =>
    Float64Array.from(rows, (row) => row[key] ?? Number.NaN);
  return [
    { name: 'placement', values: rows.map(({ placement }) => placement) },
    { name: 'interpolation', values: rows.map(({ interpolation }) => interpolation) },
    { name: 'm', values: Int32Array.from(rows, ({ anchors }) => anchors.length) },
    { name: 'mse', values: numbers('mse') },
    { name: 'rmse', values: numbers('rmse') },
    { name: 'mae', values: numbers('mae') },
    { name: 'max_error', values: numbers('maxError') },
    { name: 'seconds', values: numbers('seconds') },
    { name: 'anchors', values: rows.map(({ anchors }) => anchors.join(' ')) },
  ];
}
