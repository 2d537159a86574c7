import path from 'node:path';
import type { Command } from 'commander';
import type { Study, Trial } from '../../shared/evidence/study/experiment.ts';
import { methodLines } from '../../shared/model/method.ts';
import { counted, whole } from '../../shared/wording.ts';
import { addOptionFlags, examples, optionsOf, READ_FLAGS } from '../flags.ts';
import { aligned, print, printJson, withProgress } from '../terminal.ts';

export function addStudyCommand(program: Command): void {
  const command = program
    .command('study')
    .description('measure how few anchors your data needs, as the paper did')
    .argument('<input...>', 'Parquet, CSV or xlsx files, or folders of them')
    .requiredOption('--out <folder>', 'where the result goes; it replaces an earlier one there')
    .option('--json', 'print study.json in place of the summary');
  addOptionFlags(command, ['formula', 'id', 'weights', 'method', 'scoreRule', 'threads', ...READ_FLAGS])
    .addHelpText('after', examples('study drivers.csv --formula "log(speeding) ~ log(km) + region" --out study'))
    .action(async (inputs: string[], { out, json }: { out: string; json?: boolean }) => {
      const { runStudyJob } = await import('../../local/study-job.ts');
      const options = optionsOf(command);
      const study = await withProgress((onProgress) => runStudyJob({ inputs, out, options, onProgress }));
      if (json) printJson(study);
      else print([...linesOf(study), '', `In ${path.join(out, '/')}: study.json, errors.csv, report.html`]);
    });
}

function linesOf({ rows, method, methods, auto }: Study): string[] {
  const timed = (trials: readonly Trial[]): Trial[] => trials.filter(({ seconds }) => seconds !== undefined);
  const counts = timed(methods[0].trials).map(({ anchors }) => String(anchors.length));
  const errors = methods.map(({ placement, interpolation, trials }) => [
    `${placement}, ${interpolation}`,
    ...timed(trials).map(({ mse }) => mse.toFixed(2)),
  ]);
  return [
    `Studied ${whole(rows.studied)} of ${counted(rows.read, 'row')}, and rejected ${whole(rows.rejected)}.`,
    ...methodLines(method),
    '',
    'Mean square error of the scores against 99 exact fits, by the number of anchors:',
    ...aligned([['', ...counts], ...errors]),
    '',
    `By default, run takes ${auto.anchors.length} anchors, for a mean square error of ${auto.mse.toFixed(2)}.`,
  ];
}
