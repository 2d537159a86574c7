import { type Command, InvalidArgumentError } from 'commander';
import { formatCount, formatFixed } from '../../shared/evidence/report/numbers.ts';
import type { Band } from '../../shared/pricing/bands.ts';
import type { PriceMetrics } from '../../shared/pricing/price-metrics.ts';
import { counted } from '../../shared/wording.ts';
import { addReadFlags, examples, somePath } from '../flags.ts';
import { filesLine, HELD, section } from '../summary.ts';
import { aligned, print, printJson, withProgress } from '../terminal.ts';

function someNumber(text: string): number {
  if (text.trim() === '' || Number.isNaN(Number(text))) throw new InvalidArgumentError('Give a number.');
  return Number(text);
}

function tableLines({ bands, measure, lift }: PriceMetrics): string[] {
  const experience = ({ claims, expected, ratio, ratioLow, ratioHigh }: Band): string[] => [
    formatCount(claims),
    formatFixed(expected, 1),
    `${formatFixed(ratio, 2)} (${formatFixed(ratioLow, 2)} to ${formatFixed(ratioHigh, 2)})`,
  ];
  return aligned([
    [measure, 'Policies', ...(lift ? ['Claims', 'Expected', 'Ratio (90% interval)'] : []), 'Relativity'],
    ...bands.map((band) => [
      `${band.from} to ${band.to}`,
      formatCount(band.drivers),
      ...(lift ? experience(band) : []),
      formatFixed(band.relativity, 3),
    ]),
  ]);
}

async function summaryOf(metrics: PriceMetrics): Promise<string[]> {
  const { conclusionOf, exceptionLines } = await import('../../shared/pricing/conclusion.ts');
  const { headline, reasons } = conclusionOf(metrics);
  const { drivers, scored } = metrics.impact;
  return [
    headline,
    ...reasons,
    '',
    ...tableLines(metrics),
    '',
    `Priced ${counted(drivers, 'policy', 'policies')}${scored < drivers ? `, and left ${formatCount(drivers - scored)} with no score at 1` : ''}.`,
    ...section('Rows in exceptions.csv:', exceptionLines(metrics)),
    ...section('Warnings:', metrics.warnings),
  ];
}

export function addPriceCommand(program: Command): void {
  const command = program
    .command('price')
    .description('test scores against claims and the tariff, and turn them into premium relativities')
    .argument('<result>', 'the --out folder of run or score', somePath)
    .argument('[policies...]', 'a table with the same ids: Parquet, CSV or xlsx files, or folders of them')
    .requiredOption('--out <folder>', 'where the prices go; they replace earlier ones there')
    .option('--claims <column>', 'claim counts, or yes and no')
    .option('--tariff <column>', 'the claims that the current tariff expects over the same time')
    .option('--exposure <column>', 'the time insured, where there is no tariff to test against')
    .option('--claim-amount <column>', "the claims' total amount, for loss ratios")
    .option('--premium <column>', 'the current premium, for loss ratios and averages')
    .option('--bands <count>', 'how many (default: 5)', someNumber)
    .option('--min <relativity>', 'the lowest allowed (default: 0.8)', someNumber)
    .option('--max <relativity>', 'the highest allowed (default: 1.25)', someNumber)
    .option('--table <bands.csv>', 'apply an approved table, with no claims', somePath)
    .option('--id <column>', "the policy table's id column (default: as in the scores)")
    .option('--groups <columns>', "columns to report the average relativity by (default: the model's)")
    .option('--protected <columns>', 'the same, marked as protected')
    .option('--format <choice>', 'of the prices: parquet (default) or csv')
    .option('--json', 'print metrics.json in place of the summary');
  addReadFlags(command)
    .addHelpText(
      'after',
      examples(
        'price june policies.csv --claims claims --tariff expected_claims --out prices',
        'price july policies.csv --table prices/bands.csv --out july-prices',
      ),
    )
    .action(async (result: string, inputs: string[], { out, table, json, ...options }) => {
      const [{ runPriceJob }, { filesIn }] = await Promise.all([
        import('../../local/price-job.ts'),
        import('../../local/result-folder.ts'),
      ]);
      const metrics = await withProgress((onProgress) =>
        runPriceJob({ result, inputs, table, out, options, onProgress }),
      );
      if (json) printJson(metrics);
      else print([...(await summaryOf(metrics)), '', filesLine(out, filesIn(out))]);
      if (metrics.held) process.exitCode = HELD;
    });
}
