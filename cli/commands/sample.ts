import fs from 'node:fs';
import path from 'node:path';
import { type Command, Option } from 'commander';
import { InputError } from '../../shared/errors.ts';
import { SIMULATED_FORMULA, simulatedDrivers } from '../../shared/simulation/simulated-drivers.ts';
import { folderStore } from '../../shared/storage/folder-store.ts';
import type { OutputFormat } from '../../shared/table/types.ts';
import { counted } from '../../shared/wording.ts';
import { examples, somePath, wholeNumber } from '../flags.ts';
import { print, printJson, withProgress } from '../terminal.ts';

interface Flags {
  readonly rows?: number;
  readonly seed: number;
  readonly out: string;
  readonly json?: boolean;
  readonly trips?: boolean;
  readonly format?: OutputFormat;
}

interface Written {
  readonly files: readonly string[];
  readonly lines: readonly string[];
}

const [DRIVERS, FLEET_DRIVERS, MOST_FLEET_DRIVERS] = [9614, 5000, 2_000_000];

/** A path as it can be shown in a command to copy. */
const typed = (file: string, standIn: string): string => (/^[\w./-]+$/.test(file) ? file : standIn);

export function addSampleCommand(program: Command): void {
  program
    .command('sample')
    .description('write simulated drivers, or a fleet and its trips, to try tauscore on')
    .option('--trips', "write a fleet to a folder: 180 days of trips, a table of drivers, and a scorecard's config")
    .option(
      '--rows <count>',
      `how many drivers (default: ${DRIVERS}, or ${FLEET_DRIVERS} with --trips)`,
      wholeNumber(1, 2 ** 31 - 1),
    )
    .option('--seed <number>', 'the same seed gives the same file', wholeNumber(0, Number.MAX_SAFE_INTEGER), 1)
    .addOption(
      new Option('--format <choice>', "of a fleet's two tables (default: parquet)").choices(['parquet', 'csv']),
    )
    .requiredOption('--out <path>', 'a .parquet or .csv file or, with --trips, a folder', somePath)
    .option('--json', "print the files' paths as JSON")
    .addHelpText('after', examples('sample --trips --out fleet', 'sample --rows 9614 --seed 1 --out simulated.parquet'))
    .action(async (flags: Flags) => {
      const { files, lines } = await withProgress((onProgress) => {
        onProgress?.('Simulating');
        return flags.trips ? writeFleet(flags) : writeDrivers(flags);
      }).catch((error) => {
        // The fault names the temporary file, which means nothing to the user.
        throw Object.assign(error, { path: flags.out });
      });
      if (flags.json) printJson({ files });
      else print(lines);
    });
}

async function writeDrivers({ rows = DRIVERS, seed, out, format: asked }: Flags): Promise<Written> {
  const format = path.extname(out).slice(1).toLowerCase();
  if ((format !== 'csv' && format !== 'parquet') || (asked && asked !== format))
    throw new InputError(`--out ${out} must end in ${asked ? `.${asked}` : '.parquet or .csv'}.`);
  if (fs.statSync(out, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`--out ${out} is a folder. Give a file.`);
  const { encodeBatches } = await import('../../shared/table/write.ts');
  await folderStore().write(out, encodeBatches(simulatedDrivers(rows, seed), format));
  const lines = [
    `Wrote ${counted(rows, 'simulated driver')} to ${out}. To score them:`,
    `  tauscore run ${typed(out, 'FILE')} --formula "${SIMULATED_FORMULA}" --id id --out result`,
  ];
  return { files: [out], lines };
}

async function writeFleet({ rows = FLEET_DRIVERS, seed, out, format = 'parquet' }: Flags): Promise<Written> {
  if (rows > MOST_FLEET_DRIVERS)
    throw new InputError(`A simulated fleet has at most ${counted(MOST_FLEET_DRIVERS, 'driver')}.`);
  if (/\.(csv|parquet)$/i.test(out))
    throw new InputError('With --trips, --out is a folder, as a fleet is three files.');
  const [{ encodeBatches }, { driverTable, FLEET_CONFIG, simulatedFleet, simulatedTrips }] = await Promise.all([
    import('../../shared/table/write.ts'),
    import('../../shared/simulation/simulated-fleet.ts'),
  ]);
  // The names say what they are, and so never replace a real fleet's trips.csv.
  const names = [`simulated-trips.${format}`, `simulated-policies.${format}`, 'simulated-scorecard.json'];
  const [trips, drivers, config] = names.map((name) => path.join(out, name));
  const fleet = simulatedFleet(rows, seed);
  await folderStore().write(trips, encodeBatches(simulatedTrips(fleet, seed), format));
  await folderStore().write(drivers, encodeBatches([driverTable(fleet)], format));
  await folderStore().write(config, `${JSON.stringify(FLEET_CONFIG, null, 2)}\n`);
  const [shownTrips, shownDrivers, shownConfig] = names.map((name) => path.join(typed(out, 'FOLDER'), name));
  const lines = [
    `Wrote a simulated fleet of ${counted(rows, 'driver')} to ${path.join(out, '/')}. To score it:`,
    `  tauscore run ${shownTrips} --drivers ${shownDrivers} --config ${shownConfig} --out result`,
  ];
  return { files: [trips, drivers, config], lines };
}
