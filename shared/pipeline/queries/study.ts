import { setImmediate } from 'node:timers/promises';
import { countRejections } from '../../evidence/rejection-counts.ts';
import { Experiment, METHODS, type MethodTrials, type Study } from '../../evidence/study/experiment.ts';
import { studyReport } from '../../evidence/study/study-report.ts';
import { Audit } from '../../model/anchors/audit.ts';
import { keptTerms } from '../../model/coefficient-table.ts';
import { anchorScaleOf, methodRecord } from '../../model/method.ts';
import { scoreRuleOf } from '../../model/scoring/quantile-ranker.ts';
import { sum } from '../../numeric/vectors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import type { OutputColumn } from '../../table/types.ts';
import { encodeTable } from '../../table/write.ts';
import { MANIFEST, type PlanInput } from '../contract.ts';
import { type Flow, runFlow } from '../flow.ts';
import { auditSample, droppedIn } from '../sample/audit-sample.ts';
import { Workspace } from '../workspace/workspace.ts';

export const STUDY_FILES = ['study.json', 'errors.csv', 'report.html'] as const;

/** Runs the paper's experiment on the audit sample, and leaves `STUDY_FILES` under `outputPrefix(work)`. */
export async function study(flow: Flow, input: PlanInput, store: ObjectStore): Promise<Study> {
  // Yielding lets the text be shown, and an interruption be noticed, between long computations.
  const announce = (text: string): Promise<void> => {
    flow.onProgress?.(text);
    return setImmediate();
  };
  await runFlow(flow, input, 'filterRows');
  const space = new Workspace(store, input.work);
  const [plan, schema] = await Promise.all([space.get('plan'), space.get('schema')]);
  const { formula = '', scoreRule } = plan.options;

  await announce('Fitting all 99 levels');
  const { encoding, design, frame, filtered, isWhole } = await auditSample(space, { plan, schema, model: 0 });
  const audit = new Audit(design, frame, scoreRuleOf(encoding, scoreRule), isWhole);
  const experiment = new Experiment(audit);
  const methods: MethodTrials[] = [];
  for (const method of METHODS) {
    await announce(`Trying ${method.placement} anchors with ${method.interpolation} interpolation`);
    methods.push(experiment.trialsOf(method));
  }

  await announce('Writing the report');
  const rejections = countRejections(filtered.flatMap((shard) => shard.rejections));
  const terms = keptTerms({ encoding, dropped: droppedIn(frame) });
  const result: Study = {
    formatVersion: 1,
    formula,
    method: methodRecord(plan.options, encoding, rejections),
    response: anchorScaleOf(encoding),
    scoreRule,
    rows: {
      read: schema.rows,
      rejected: sum(rejections.map(({ rows }) => rows)),
      usable: sum(filtered.map(({ rows }) => rows)),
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
