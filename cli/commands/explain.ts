import fs from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { flagOf } from '../../shared/config/options.ts';
import { InputError } from '../../shared/errors.ts';
import { accountOf } from '../../shared/evidence/account/account.ts';
import type { Labels } from '../../shared/evidence/account/amounts.ts';
import type { DriverExplanation, ExplainedDriver, Subject } from '../../shared/evidence/account/explained.ts';
import { FLAG_MEANINGS } from '../../shared/model/scoring/explanation.ts';
import { addOptionFlags, addTripFlags, examples, optionsOf, READ_FLAGS, somePath } from '../flags.ts';
import { HELD, section } from '../summary.ts';
import { print, printJson, withProgress } from '../terminal.ts';

interface Flags {
  readonly model?: string;
  readonly driver: string;
  readonly drivers?: string;
  readonly previous?: string;
  readonly label?: Labels;
  readonly html?: string;
  readonly json?: boolean;
}

function addLabel(text: string, earlier: Labels = {}): Labels {
  const [, column, words] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!column) throw new InvalidArgumentError('Give a column and its words, as in brakes="harsh brakes".');
  return { ...earlier, [column]: words };
}

export function addExplainCommand(program: Command): void {
  const command = program
    .command('explain')
    .description("explain one driver's score, from a result or from an input and a model")
    .argument('<result-or-input...>', 'the --out folder of run or score; or, with --model, files that hold the driver')
    .requiredOption('--driver <id>', "the driver's id, or row number where the model has no id")
    .option('--html <file>', 'also write a one-page statement for the driver', somePath)
    .option('--label <column=words>', 'what to call a column, as in brakes="harsh brakes"; may be repeated', addLabel)
    .option('--previous <result>', 'an earlier result, to say what the score was last time', somePath)
    .option('--json', 'print JSON: a list, with one entry for each row of the driver')
    .option('--model <model.json>', 'score the driver afresh with this model; the options below go with it', somePath);
  addOptionFlags(addTripFlags(command), ['id', 'threads', ...READ_FLAGS])
    .addHelpText(
      'after',
      examples(
        'explain june --driver D000042',
        'explain june --driver D000042 --label brakes="harsh brakes" --html statement.html',
        'explain drivers.csv --model june/model.json --driver D000042',
      ),
    )
    .action(async (inputs: string[], flags: Flags) => {
      const explanation = await (flags.model ? fromInput : fromResult)(inputs, flags, optionsOf(command));
      const { subject, rows } = explanation;
      if (flags.html) await writeStatement(flags.html, explanation, flags.label);
      if (flags.json) printJson(rows);
      else print(rows.flatMap((row, k) => [...(k > 0 ? [''] : []), ...linesOf(row, subject, flags.label)]));
      if (!subject.held) return;
      console.error('These scores were HELD. Check their input before passing this on.');
      process.exitCode = HELD;
    });
}

async function fromResult(
  inputs: string[],
  { driver, drivers, previous }: Flags,
  options: object,
): Promise<DriverExplanation> {
  if (inputs.length > 1 || !fs.statSync(inputs[0]).isDirectory())
    throw new InputError('Give one result folder, or give --model to explain a driver from an input.');
  const [needless] = Object.keys({ ...options, ...(drivers && { drivers }) });
  if (needless) throw new InputError(`${flagOf(needless)} is for an input and --model. A result needs no options.`);
  return (await import('../../local/explain-job.ts')).explainDriver({ result: inputs[0], driver, previous });
}

async function fromInput(
  inputs: string[],
  { model, driver, drivers, previous }: Flags,
  options: object,
): Promise<DriverExplanation> {
  if (previous) throw new InputError('--previous compares two results, so leave out --model and give a result folder.');
  const [{ inspect }, { explain }] = await Promise.all([
    import('../../local/jobs.ts'),
    import('../../shared/pipeline/queries/explain.ts'),
  ]);
  return withProgress((onProgress) =>
    inspect({ task: 'score', inputs, drivers, model, options, onProgress }, (store, work) =>
      explain(store, { work, driver }),
    ),
  );
}

async function writeStatement(file: string, explanation: DriverExplanation, labels?: Labels): Promise<void> {
  const [{ driverStatement, STATEMENT_TITLE }, { folderStore }] = await Promise.all([
    import('../../shared/evidence/account/statement.ts'),
    import('../../shared/storage/folder-store.ts'),
  ]);
  const store = folderStore();
  const start = fs.existsSync(file) ? new TextDecoder().decode(await store.read(file, { range: [0, 2000] })) : '';
  if (start !== '' && !start.includes(`<title>${STATEMENT_TITLE}</title>`))
    throw new InputError(`${file} is not a statement, so it will not be replaced. Choose another --html.`);
  await store.write(file, driverStatement(explanation, labels));
}

/** What is for the insurer, and not for the driver. */
function technicalNotes(driver: ExplainedDriver): string[] {
  if ('rejected' in driver) return driver.rejected.value ? [`The value was "${driver.rejected.value}".`] : [];
  if (!('observed' in driver)) return [];
  const { scoreLow, scoreHigh, flags = [] } = driver;
  const interval =
    `The model's own error could put the score at ${scoreLow} to ${scoreHigh} (90%). ` +
    "That leaves out luck, so it is no range for the driver's long-run percentile, which is far less certain.";
  return [...flags.map((flag) => FLAG_MEANINGS[flag]), ...(scoreLow ? [interval] : [])];
}

function linesOf(driver: ExplainedDriver, subject: Subject, labels?: Labels): string[] {
  const { period, behaviours, score, meaning, remarks, advice } = accountOf(driver, subject, labels);
  const when = period ? ` for ${period}` : '';
  const notes = section('Notes:', technicalNotes(driver));
  if (score === undefined) return [`Driver ${driver.id} has no score${when}. ${meaning}`, ...notes];
  return [
    ...behaviours.map(({ sentence, conduct }) => sentence + (behaviours.length > 1 ? ` Scores ${conduct.score}.` : '')),
    '',
    `Driver ${driver.id} scores ${score} of 99${when}. ${meaning}`,
    ...remarks,
    ...section('What would lower it, with the same amount of driving:', advice),
    ...notes,
  ];
}
