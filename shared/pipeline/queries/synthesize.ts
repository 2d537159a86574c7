import { setTimeout } from 'node:timers/promises';
import { type ObjectStore, writeJson } from '../../storage/object-store.ts';
import { responseColumn } from '../../synthetic/comparison/quantile-regressions.ts';
import { COMPARED_ROWS, describeSynthesis, type Synthesis } from '../../synthetic/comparison/synthesis.ts';
import type { SynthOptions } from '../../synthetic/options.ts';
import { outputLayout } from '../../synthetic/output.ts';
import { readSource } from '../../synthetic/reading.ts';
import { synthesisReport } from '../../synthetic/report.ts';
import { prepareSource, secretRandom } from '../../synthetic/source.ts';
import { Synthesizer } from '../../synthetic/synthesizer.ts';
import { joinPortfolios, type Portfolio } from '../../synthetic/table.ts';
import { encodeBatches } from '../../table/write.ts';
import { counted } from '../../wording.ts';
import { type InputLocation, MANIFEST, outputPrefix } from '../contract.ts';
import { listInputs } from '../inputs.ts';

const BATCH_ROWS = 25_000;

export interface SynthesisInput {
  readonly work: string;
  readonly inputs: readonly InputLocation[];
  readonly options: SynthOptions;
  readonly onProgress?: (text: string) => void;
}

export const synthesisFiles = ({ format }: SynthOptions): string[] => [
  `synthetic.${format}`,
  'synthesis.json',
  'report.html',
];

/** Leaves a synthetic portfolio, and its comparison with the real one, under `outputPrefix(work)`. */
export async function synthesize(store: ObjectStore, input: SynthesisInput): Promise<Synthesis> {
  const { work, inputs, options, onProgress } = input;
  const files = synthesisFiles(options);
  const [portfolioKey, jsonKey, reportKey] = files.map((file) => outputPrefix(work) + file);
  // The pause lets the text be shown, and an interruption be noticed, before the next long computation.
  const announce = (text: string): Promise<void> => {
    onProgress?.(text);
    return setTimeout(onProgress ? 100 : 0);
  };

  await announce('Reading');
  const table = await readSource(store, await listInputs(store, inputs), options);
  const random = secretRandom(options.seed, table.variables);
  const source = prepareSource(table, options.method, random);
  await announce(options.tune ? 'Learning and tuning' : 'Learning');
  const rows = options.rows ?? table.variables[0].values.length;
  const synthesizer = new Synthesizer(source, options, rows, random);
  const response = responseColumn(source, synthesizer.sampler.relations.equations, table.roles.response);

  const layOut = outputLayout(table);
  const compared: Portfolio[] = [];
  async function* batches() {
    for (let made = 0; made < rows; made += BATCH_ROWS) {
      onProgress?.(`Made ${counted(made, 'row')}`);
      const batch = synthesizer.draw(Math.min(BATCH_ROWS, rows - made));
      if (made < COMPARED_ROWS) compared.push(batch);
      yield layOut(batch);
    }
  }
  await store.write(portfolioKey, encodeBatches(batches(), options.format));

  await announce('Comparing');
  const synthesis = describeSynthesis({
    synthesizer,
    method: options.method,
    sample: joinPortfolios(compared),
    rows,
    response,
  });
  await writeJson(store, jsonKey, synthesis);
  await store.write(reportKey, synthesisReport(synthesis));
  await writeJson(store, outputPrefix(work) + MANIFEST, { formatVersion: 1, task: 'synth', files });
  return synthesis;
}
