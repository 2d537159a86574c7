#!/usr/bin/env node
import { constants } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import packageJson from '../package.json' with { type: 'json' };
import { addCloudCommand } from './commands/cloud.ts';
import { addCompareCommand } from './commands/compare.ts';
import { addExplainCommand } from './commands/explain.ts';
import { addPriceCommand } from './commands/price.ts';
import { addRunCommands } from './commands/run.ts';
import { addSampleCommand } from './commands/sample.ts';
import { addStudyCommand } from './commands/study.ts';
import { addSynthCommand } from './commands/synth.ts';
import { reportFailure } from './failure.ts';
import { examples } from './flags.ts';

// Exiting runs the handlers that clear away unfinished work.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
  process.on(signal, () => process.exit(128 + constants.signals[signal]));

// A reader such as `head` may close its pipe early. `console` ignores that, but help and usage errors bypass it.
for (const stream of [process.stdout, process.stderr])
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });

// V8 counts typed arrays against a thread's heap, which is small, and would collect all of it every few blocks.
setFlagsFromString('--initial-old-space-size=128');
// A long loop that V8's middle tier has copied into its caller can stay there, and never be fully optimised.
setFlagsFromString('--no-maglev-inlining');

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
  process.exitCode = reportFailure(error);
}
