import type * as z from 'zod';
import { synthesisFiles, synthesize } from '../shared/pipeline/queries/synthesize.ts';
import { folderStore } from '../shared/storage/folder-store.ts';
import type { Synthesis } from '../shared/synthetic/comparison/synthesis.ts';
import { parseSynthOptions, type SynthOptions } from '../shared/synthetic/options.ts';
import { sourcesOf } from './jobs.ts';
import { writeResult } from './result-folder.ts';

export interface SynthJob {
  /** Paths of files, or of folders of files. */
  readonly inputs: readonly string[];
  readonly out: string;
  /** The flags of `tauscore synth`, in camel case. */
  readonly options?: z.input<typeof SynthOptions>;
  readonly onProgress?: (text: string) => void;
}

/** Does what `tauscore synth` does, and returns the content of synthesis.json. */
export async function runSynthJob({ inputs, out, onProgress, ...job }: SynthJob): Promise<Synthesis> {
  const options = parseSynthOptions(job.options ?? {});
  return writeResult({ out, inputs, files: synthesisFiles(options) }, (work) =>
    synthesize(folderStore(), { work, inputs: sourcesOf(inputs), options, onProgress }),
  );
}
