#!/usr/bin/env node
import { constants } from 'node:os';
import { Command, CommanderError } from 'commander';
import packageJson from '../package.json' with { type: 'json' };
import { isInputError } from '../shared/errors.ts';
import { addCloudCommand } from './commands/cloud.ts';
import { addCompareCommand } from './commands/compare.ts';
import { addExplainCommand } from './commands/explain.ts';
import { addPriceCommand } from './commands/price.ts';
import { addRunCommands } from './commands/run.ts';
import { addSampleCommand } from './commands/sample.ts';
import { addStudyCommand } from './commands/study.ts';
import { addSynthCommand } from './commands/synth.ts';
import { examples } from './flags.ts';
import { printable } from './terminal.ts';

const [OUR_FAULT, INPUT_FAULT] = [1, 2];

/** Faults of the user's files and disk, which no change of ours would mend. */
const FILE_PROBLEMS = new Map([
  ['ENOENT', 'does not exist'],
  ['EACCES', 'may not be used: check its permissions'],
  ['EPERM', 'may not be used: check its permissions, and that no other program has it open'],
  ['EBUSY', 'is open in another program'],
  ['EROFS', 'is on a read-only disk'],
  ['EISDIR', 'is a folder, where a file is needed'],
  ['ENOTDIR', 'has a file in its path, where a folder is needed'],
  ['EEXIST', 'is a file, where a folder is needed'],
  ['ELOOP', 'is a loop of links'],
  ['ENAMETOOLONG', 'is too long a name'],
  ['ENOSPC', 'is on a full disk'],
]);

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : INPUT_FAULT;
  const { code = '', path = 'The output' } = error as NodeJS.ErrnoException;
  const message = isInputError(error)
    ? error.message
    : FILE_PROBLEMS.has(code) && `${path} ${FILE_PROBLEMS.get(code)}.`;
  if (message) console.error(printable(message));
  else console.error('tauscore failed through a fault of its own. Please report this:\n', error);
  return message ? INPUT_FAULT : OUR_FAULT;
}

// Exiting runs the handlers that clear away unfinished work.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
  process.on(signal, () => process.exit(128 + constants.signals[signal]));

const program = new Command('tauscore')
  .description("Scores each driver's risky behaviour as a percentile, 1-99, among drivers in the same circumstances.")
  .version(packageJson.version)
  .exitOverride()
  .addHelpText(
    'after',
    examples(
      'sample --out simulated.csv',
      'run simulated.csv --formula "log(Speed_km) ~ lnKm + P_urban + Age" --id id --out result',
      'run --help',
    ),
  );
for (const add of [
  addRunCommands,
  addExplainCommand,
  addPriceCommand,
  addCompareCommand,
  addStudyCommand,
  addSynthCommand,
  addSampleCommand,
  addCloudCommand,
])
  add(program);

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
