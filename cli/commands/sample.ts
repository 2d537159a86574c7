import fs from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../shared/errors.ts';
import { SIMULATED_FORMULA, simulatedDrivers } from '../../shared/simulation/simulated-drivers.ts';
import { folderStore } from '../../shared/storage/folder-store.ts';
import { counted } from '../../shared/wording.ts';
import { examples, wholeNumber } from '../flags.ts';
import { print, withProgress } from '../terminal.ts';

interface Flags {
  readonly rows: number;
  readonly seed: number;
  readonly out: string;
}

export function addSampleCommand(program: Command): void {
  program
    .command('sample')
    .description('write simulated drivers, to try tauscore on')
    .option('--rows <count>', 'how many', wholeNumber(1, 2 ** 31 - 1), 9614)
    .option('--seed <number>', 'the same seed gives the same file', wholeNumber(0, Number.MAX_SAFE_INTEGER), 1)
    .requiredOption('--out <file>', 'a .parquet or .csv file')
    .addHelpText('after', examples('sample --rows 9614 --seed 1 --out simulated.parquet'))
    .action(async ({ rows, seed, out }: Flags) => {
      const format = path.extname(out).slice(1).toLowerCase();
      if (format !== 'csv' && format !== 'parquet') throw new InputError(`--out ${out} must end in .parquet or .csv.`);
      if (fs.statSync(out, { throwIfNoEntry: false })?.isDirectory())
        throw new InputError(`--out ${out} is a folder. Give a file.`);
      const { encodeBatches } = await import('../../shared/table/write.ts');
      await withProgress((onProgress) => {
        onProgress?.('Simulating');
        return folderStore().write(out, encodeBatches(simulatedDrivers(rows, seed), format));
      }).catch((error) => {
        // The fault names the temporary file, which means nothing to the user.
        throw Object.assign(error, { path: out });
      });
      print([
        `Wrote ${counted(rows, 'simulated driver')} to ${out}. To score them:`,
        `  tauscore run ${/^[\w./-]+$/.test(out) ? out : 'FILE'} --formula "${SIMULATED_FORMULA}" --id id --out result`,
      ]);
    });
}
