import type { Command } from 'commander';
import type { DriverResult } from '../../shared/model/scoring/drivers.ts';
import { type Explanation, FLAG_MEANINGS } from '../../shared/model/scoring/explanation.ts';
import { significant } from '../../shared/wording.ts';
import { addOptionFlags, examples, optionsOf, READ_FLAGS } from '../flags.ts';
import { aligned, print, withProgress } from '../terminal.ts';

interface Flags {
  readonly model: string;
  readonly driver: string;
  readonly json?: boolean;
}

const signed = (value: number): string => (value > 0 ? '+' : '') + significant(value);

export function addExplainCommand(program: Command): void {
  const command = program
    .command('explain')
    .description("explain one driver's score")
    .argument('<input...>', 'files or folders that hold the driver')
    .requiredOption('--model <model.json>', 'written by run or fit')
    .requiredOption('--driver <id>', "the driver's id, or row number where the model has no id")
    .option('--json', 'print JSON: a list, with one entry for each row of the driver');
  addOptionFlags(command, ['id', 'threads', ...READ_FLAGS])
    .addHelpText('after', examples('explain drivers.csv --model result/model.json --driver D000042'))
    .action(async (inputs: string[], { model, driver, json }: Flags) => {
      const [{ inspect }, { explain }] = await Promise.all([
        import('../../local/jobs.ts'),
        import('../../shared/pipeline/queries/explain.ts'),
      ]);
      const job = { task: 'score', inputs, model, options: optionsOf(command) } as const;
      const results = await withProgress((onProgress) =>
        inspect({ ...job, onProgress }, (store, work) => explain(store, { work, driver })),
      );
      if (json) console.log(JSON.stringify(results, null, 2));
      else print(results.flatMap((result, k) => [...(k > 0 ? [''] : []), ...linesOf(result)]));
    });
}

/** With enough digits that rounding cannot change a score, however narrow the peers' range. */
function precise(value: number, range: number): string {
  const digits = Math.ceil(Math.log10(Math.abs(value / range))) + 3;
  return digits > 4 && digits < 16 ? String(Number(value.toPrecision(digits))) : significant(value);
}

function linesOf(result: DriverResult): string[] {
  if ('rejected' in result) {
    const { column, value, reason } = result.rejected;
    return [`Driver ${result.id} has no score: ${column || 'row'}: ${reason}${value ? ` ("${value}")` : ''}.`];
  }
  const { id, score, scoreLow, scoreHigh, observed, peerMedian, peerP90, flags, explanation } = result;
  const shown = (value: number): string => precise(value, peerP90 - peerMedian);
  return [
    `Driver ${id} scores ${score} of 99${scoreLow ? ` (90% interval ${scoreLow} to ${scoreHigh})` : ''}. Higher is riskier.`,
    ...flags.map((flag) => FLAG_MEANINGS[flag]),
    '',
    ...aligned([
      ['Observed', String(observed)],
      ["Peers' median", shown(peerMedian)],
      ["Peers' 90th percentile", shown(peerP90)],
      ...(explanation?.targets ?? []).map(({ score, value }) => [
        `To score ${score}`,
        value === null ? 'out of reach' : shown(value),
      ]),
    ]),
    ...(explanation ? contributionLines(explanation) : []),
  ];
}

function contributionLines({ scale, average, contributions, crossing }: Explanation): string[] {
  const parts = [
    ...contributions.toSorted((a, b) => Math.abs(b.value) - Math.abs(a.value)),
    ...(crossing ? [{ term: '(sorting crossed quantiles)', value: crossing }] : []),
  ];
  return [
    '',
    `What sets the peers' median, in ${scale}:`,
    ...aligned([
      ['The average driver', significant(average)],
      ...parts.map(({ term, value }) => [term, signed(value)]),
      ["This driver's peers", significant(parts.reduce((total, { value }) => total + value, average))],
    ]),
  ];
}
