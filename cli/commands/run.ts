import type { Command } from 'commander';
import type { Task } from '../../shared/pipeline/contract.ts';
import {
  addOptionFlags,
  addTripFlags,
  examples,
  MODEL_FLAGS,
  optionsOf,
  READ_FLAGS,
  REPORT_FLAGS,
  somePath,
  wholeNumber,
} from '../flags.ts';
import { HELD, summaryOf } from '../summary.ts';
import { print, printJson, withProgress } from '../terminal.ts';

interface Flags {
  readonly out: string;
  readonly drivers?: string;
  readonly json?: boolean;
  readonly model?: string;
  readonly incumbent?: string;
  readonly previousRows?: number;
}

function addJobCommand(program: Command, task: Task, description: string): Command {
  return addTripFlags(program.command(task))
    .description(description)
    .argument('<input...>', 'Parquet, CSV or xlsx files, or folders of them')
    .requiredOption('--out <folder>', 'where the result goes; it replaces an earlier one there')
    .option('--json', 'print the content of metrics.json in place of the summary')
    .action(
      async (inputs: string[], { out, drivers, model, incumbent, previousRows, json }: Flags, command: Command) => {
        const [{ runJob }, { filesIn }] = await Promise.all([
          import('../../local/jobs.ts'),
          import('../../local/result-folder.ts'),
        ]);
        const job = { task, inputs, drivers, out, model, incumbent, previousRows, options: optionsOf(command) };
        const metrics = await withProgress((onProgress) => runJob({ ...job, onProgress }));
        if (json) printJson(metrics, 0);
        else print(summaryOf(metrics, out, filesIn(out)));
        if (metrics.hold?.held) process.exitCode = HELD;
      },
    );
}

export function addRunCommands(program: Command): void {
  for (const [task, description] of [
    ['run', 'fit a model, then score the same drivers'],
    ['fit', 'fit a model only'],
  ] as const) {
    addOptionFlags(addJobCommand(program, task, description), [
      ...MODEL_FLAGS,
      ...REPORT_FLAGS,
      'threads',
      ...READ_FLAGS,
    ])
      .option('--incumbent <model.json>', 'a model to compare the new one with', somePath)
      .addHelpText(
        'after',
        examples(
          `${task} drivers.csv --formula "log(speeding) ~ log(km) + urban + region" --id driver --out result`,
          `${task} book/ --formula "log1p(brakes) ~ ns(age, 4) + factor(territory)" --protected sex --out result`,
          `${task} trips/ --drivers policies.csv --config scorecard.json --as-of 2026-06-30 --out june`,
        ),
      );
  }
  const score = addJobCommand(program, 'score', 'score drivers with a stored model').requiredOption(
    '--model <model.json>',
    'written by run or fit',
    somePath,
  );
  addOptionFlags(score, ['id', ...REPORT_FLAGS, 'threads', ...READ_FLAGS])
    .option(
      '--previous-rows <count>',
      "rows in the book's previous run; 20% fewer or 25% more holds this one",
      wholeNumber(0, 2 ** 31 - 1),
    )
    .addHelpText(
      'after',
      `${examples('score march.parquet --model result/model.json --out march')}\n\nExits 3 when the results are written but the batch fails the drift checks.`,
    );
}
