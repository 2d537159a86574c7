import type { Command } from 'commander';
import { InputError } from '../../shared/errors.ts';
import type { Compared } from '../../shared/pipeline/queries/compare.ts';
import { counted, whole } from '../../shared/wording.ts';
import { addOptionFlags, addTripFlags, examples, optionsOf, READ_FLAGS, somePath } from '../flags.ts';
import { aligned, print, printJson, withProgress } from '../terminal.ts';

const DECILES = Array.from({ length: 10 }, (_, k) => `${10 * k + 1}-${Math.min(10 * k + 10, 99)}`);

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .description("show how the same drivers' scores move from one model to another")
    .argument('<input...>', 'files or folders of drivers')
    .requiredOption(
      '--model <model.json>',
      'twice: the current model, then the new one',
      (model: string, earlier: string[] = []) => [...earlier, somePath(model)],
    )
    .option('--json', 'print JSON');
  addOptionFlags(addTripFlags(command), ['threads', ...READ_FLAGS])
    .addHelpText('after', examples('compare book/ --model january/model.json --model february/model.json'))
    .action(
      async (
        inputs: string[],
        { model: models, drivers, json }: { model: string[]; drivers?: string; json?: boolean },
      ) => {
        if (models.length !== 2) throw new InputError('Give --model twice: the current model, then the new one.');
        const [{ inspect }, { compare }] = await Promise.all([
          import('../../local/jobs.ts'),
          import('../../shared/pipeline/queries/compare.ts'),
        ]);
        const job = {
          task: 'score',
          inputs,
          drivers,
          incumbent: models[0],
          model: models[1],
          options: optionsOf(command),
        } as const;
        const compared = await withProgress((onProgress) =>
          inspect({ ...job, onProgress }, (store, work) => compare(store, { work })),
        );
        if (json) printJson(compared);
        else print(linesOf(compared));
      },
    );
}

function linesOf({ rows, onlyBefore, onlyAfter, migration, gate, ...moves }: Compared): string[] {
  return [
    `Both models score ${counted(rows, 'row')}; only the first ${whole(onlyBefore)}, and only the second ${whole(onlyAfter)}.`,
    `Scores move by ${moves.meanAbsoluteChange.toFixed(2)} points on average (${moves.meanChange.toFixed(2)} net), and by ${moves.maxChange} at most. ` +
      `${(100 * moves.movedOver10).toFixed(1)}% move by over 10.`,
    `Two fits of these sizes on separate samples would differ by about ${moves.expectedChange.toFixed(2)}.`,
    '',
    'Drivers by their score under the first model (down) and the second (across):',
    ...aligned([['', ...DECILES], ...migration.map((counts, k) => [DECILES[k], ...counts.map(whole)])]),
    '',
    gate.passed ? 'The second model passes the gate.' : 'The second model does not pass the gate:',
    ...gate.reasons.map((reason) => `  - ${reason}`),
  ];
}
