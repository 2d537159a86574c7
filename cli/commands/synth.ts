import path from 'node:path';
import type { Command } from 'commander';
import { formatPercent } from '../../shared/evidence/report/numbers.ts';
import type { Synthesis } from '../../shared/synthetic/comparison/synthesis.ts';
import { chanceRange, privacyHeadline } from '../../shared/synthetic/membership/wording.ts';
import { counted } from '../../shared/wording.ts';
import { addReadFlags, examples, wholeNumber } from '../flags.ts';
import { aligned, print, withProgress } from '../terminal.ts';

const columnList = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(',')];

function summaryOf({ rows, privacy, checks, warnings }: Synthesis): string[] {
  const results = checks.map(({ name, difference, limit, met }) => [
    name,
    formatPercent(difference),
    formatPercent(limit, 0),
    met ? 'close' : 'differs',
  ]);
  const attacks = privacy.attacks.map(({ name, value, met }) => [
    name,
    formatPercent(value),
    chanceRange(privacy.tolerance),
    met ? 'chance' : 'leaks',
  ]);
  return [
    `${privacyHeadline(privacy.shareable)}.`,
    '',
    ...aligned([[`Attack, with ${counted(privacy.heldOut, 'row')} held out`, 'Found', 'Chance', 'Result'], ...attacks]),
    '',
    `Made ${counted(rows.synthetic, 'row')} from ${counted(rows.source, 'real row')}.`,
    '',
    ...aligned([['Check', 'Difference', 'Aim', 'Result'], ...results]),
    ...(warnings.length > 0 ? ['', 'Warnings:', ...warnings.map((warning) => `  - ${warning}`)] : []),
  ];
}

export function addSynthCommand(program: Command): void {
  const command = program
    .command('synth')
    .description('make a synthetic portfolio that behaves like a real one')
    .argument('<input...>', 'Parquet, CSV or xlsx files, or folders of them')
    .requiredOption('--out <folder>', 'where the result goes; it replaces an earlier one there')
    .option('--rows <count>', 'how many to make (default: as many as the source has)', wholeNumber(1, 1e9))
    .option('--seed <number>', 'the same seed gives the same file', wholeNumber(0, Number.MAX_SAFE_INTEGER), 1)
    .option('--method <choice>', "trees, or the paper's smote, which is not for sharing (default: trees)")
    .option('--format <choice>', 'parquet or csv', 'parquet')
    .option('--id <column>', 'the column that identifies a policy; it gets new ids')
    .option('--claim-count <column>', 'the number of claims')
    .option('--claim-amount <column>', "the claims' total amount")
    .option('--exposure <column>', 'the time insured')
    .option('--categories <columns>', 'columns whose numbers are codes', columnList)
    .option('--drop <columns>', 'columns to leave out', columnList)
    .option('--keep <columns>', 'columns that look like ids but are not', columnList)
    .option('--response <column>', 'the column whose quantile regressions the report compares')
    .option('--tune', "choose the networks' hyperparameters by Bayesian optimisation")
    .option('--json', 'print JSON: the content of synthesis.json')
    .addHelpText(
      'after',
      examples(
        'synth drivers.csv --id driver --out shareable',
        'synth book/ --claim-count claims --claim-amount cost --exposure years --rows 100000 --out shareable',
      ),
    )
    .action(async (inputs: string[], { out, json, ...options }) => {
      const { runSynthJob } = await import('../../local/synth-job.ts');
      const synthesis = await withProgress((onProgress) => runSynthJob({ inputs, out, options, onProgress }));
      if (json) return console.log(JSON.stringify(synthesis, null, 2));
      const files = `synthetic.${options.format}, synthesis.json, report.html`;
      print([...summaryOf(synthesis), '', `In ${path.join(out, '/')}: ${files}`]);
    });
  addReadFlags(command);
}
