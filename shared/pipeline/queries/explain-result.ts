import * as z from 'zod';
import { InputError } from '../../errors.ts';
import type { CardDriver, DriverExplanation, ExplainedDriver, Subject } from '../../evidence/account/explained.ts';
import { distancePlace } from '../../model/distance-column.ts';
import type { Flag } from '../../model/scoring/batch-scorer.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { quoted } from '../../table/names.ts';
import type { ColumnRequest, IdColumn, InputFile } from '../../table/types.ts';
import { keysOfColumn, keysOfIds } from '../../trips/id-keys.ts';
import { isMissingId, plainId } from '../../trips/roster.ts';
import { openResult, readOwnFiles, resultFile, resultJson, type StoredResult } from './stored-result.ts';

export const MOST_ROWS = 100;

const TEXT_COLUMNS = ['status', 'flags', 'change', 'reason_1', 'reason_2', 'column', 'value', 'reason'];
const FormulaModel = z.object({
  encoding: z.object({
    response: z.object({ column: z.string() }),
    variables: z.array(z.object({ kind: z.string(), column: z.string() })),
  }),
});
const CardModel = z.object({
  options: z.object({ distance: z.string(), minimumDistance: z.number().optional() }),
  behaviours: z.array(z.object({ column: z.string() })),
});
const CardMetrics = z.object({
  scorecard: z.object({ window: z.object({ from: z.iso.date(), to: z.iso.date() }).optional() }),
});

/** One row's cells by their columns' names. A blank cell is left out. */
interface Row {
  readonly numbers: Readonly<Record<string, number>>;
  readonly texts: Readonly<Record<string, string | undefined>>;
}

async function subjectOf(store: ObjectStore, { folder, manifest }: StoredResult): Promise<Subject> {
  const model = await resultJson(store, folder, 'model.json', z.union([FormulaModel, CardModel]));
  const held = manifest.hold?.held;
  if ('encoding' in model) {
    const { response, variables } = model.encoding;
    return { behaviours: [response.column], distance: variables[distancePlace(variables)]?.column, held };
  }
  const { scorecard } = await resultJson(store, folder, 'metrics.json', CardMetrics);
  return { behaviours: model.behaviours.map(({ column }) => column), ...model.options, period: scorecard.window, held };
}

/** Spares the parsing of a CSV file in which the id's longest word is nowhere. */
async function couldHold(store: ObjectStore, { key }: InputFile, driver: string): Promise<boolean> {
  if (!key.endsWith('.csv')) return true;
  const [word = ''] =
    plainId(driver)
      .match(/\w+/g)
      ?.sort((a, b) => b.length - a.length) ?? [];
  const bytes = await store.read(key);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(word);
}

/** The rows of some files whose first column of `columns` is the driver's id. It stops at one over `MOST_ROWS`. */
async function rowsOf(
  store: ObjectStore,
  files: readonly InputFile[],
  columns: readonly string[],
  driver: string,
): Promise<Row[]> {
  const [high, low] = keysOfIds([driver]);
  // Text is read as ids are, exactly and with no limit on its values.
  const requests = columns.map(
    (name, j): ColumnRequest => ({ name, use: j === 0 || TEXT_COLUMNS.includes(name) ? 'id' : 'number' }),
  );
  const found: Row[] = [];
  for (const file of files) {
    if (!(await couldHold(store, file, driver))) continue;
    // The other columns are read only from a file that has the id.
    const matches = (await readOwnFiles(store, [file], requests.slice(0, 1))).map((block) => {
      const [keys, rows] = [keysOfColumn(block.columns[0] as IdColumn, block.rows), [] as number[]];
      for (let row = 0; row < block.rows; row++)
        if (keys[2 * row] === high && keys[2 * row + 1] === low) rows.push(row);
      return rows;
    });
    if (matches.flat().length === 0) continue;
    for (const [b, block] of (await readOwnFiles(store, [file], requests)).entries()) {
      for (const row of matches[b].slice(0, MOST_ROWS + 1 - found.length)) {
        const [numbers, texts]: [Record<string, number>, Record<string, string>] = [{}, {}];
        for (const [j, column] of block.columns.entries()) {
          if (column.kind === 'number' && !Number.isNaN(column.values[row])) numbers[columns[j]] = column.values[row];
          if (column.kind === 'id' && j > 0 && column.textAt(row)) texts[columns[j]] = column.textAt(row);
        }
        found.push({ numbers, texts });
      }
    }
  }
  return found;
}

function driverOf({ numbers, texts }: Row, id: string, { behaviours }: Subject): ExplainedDriver {
  const { score, distance } = numbers;
  if (texts.status === undefined) {
    const {
      observed,
      score_low: scoreLow,
      score_high: scoreHigh,
      peer_median: peerMedian,
      peer_p90: peerP90,
    } = numbers;
    const flags = (texts.flags?.split(';') ?? []) as Flag[];
    return { id, score, scoreLow, scoreHigh, observed, distance, peerMedian, peerP90, flags };
  }
  if (texts.status !== 'scored') return { id, status: 'too_little_driving', distance };
  const { habit, habit_low: habitLow, habit_high: habitHigh, credibility, previous_score: previousScore } = numbers;
  const conducts = behaviours.map((column) => {
    const [observed, own, peerMedian] = ['observed', 'score', 'peer_median'].map(
      (part) => numbers[`${column}_${part}`],
    );
    return [column, { observed, score: own, peerMedian }];
  });
  return {
    ...{ id, status: 'scored', distance, score, habit, habitLow, habitHigh, credibility, previousScore },
    change: texts.change as CardDriver['change'],
    reasons: [texts.reason_1, texts.reason_2].filter((reason) => reason !== undefined),
    behaviours: Object.fromEntries(conducts),
  };
}

async function rejectionsOf(
  store: ObjectStore,
  { folder, columns, manifest }: StoredResult,
  id: string,
): Promise<ExplainedDriver[]> {
  // rejected.csv numbers each file's rows from 1, so they are the scores' numbers only if there was one file.
  const key = columns[0] === 'row' && manifest.inputs.length === 1 ? 'row' : 'id';
  const rows = await rowsOf(
    store,
    [await resultFile(store, folder, 'rejected.csv')],
    [key, 'column', 'value', 'reason'],
    id,
  );
  // A scorecard's driver has one line at most, and it comes before those of their trips.
  return rows
    .slice(0, columns.includes('status') ? 1 : undefined)
    .map(({ texts: { column = '', value = '', reason = '' } }) => ({
      id,
      rejected: { column, value, reason },
    }));
}

export interface ExplainResultInput {
  /** Folders of results, ending with `/`. */
  readonly result: string;
  /** An earlier one, for a driver whose row has no previous score of its own. */
  readonly previous?: string;
  /** An id or, where the scores have none, a row number. */
  readonly driver: string;
}

/** Looks one driver up in a result. Nothing is scored again. */
export async function explainResult(store: ObjectStore, input: ExplainResultInput): Promise<DriverExplanation> {
  const driver = input.driver.trim();
  if (isMissingId(plainId(driver))) throw new InputError(`--driver ${quoted(driver)} stands for a missing id.`);
  const result = await openResult(store, input.result);
  const subject = await subjectOf(store, result);
  const scored = (await rowsOf(store, result.parts, result.columns, driver)).map((row) =>
    driverOf(row, driver, subject),
  );
  const rows = scored.length > 0 ? scored : await rejectionsOf(store, result, driver);
  if (rows.length === 0)
    throw new InputError(
      `No row of ${result.folder} has the ${result.columns[0]} ${quoted(driver)}. Give it exactly as the scores have it.`,
    );
  if (rows.length > MOST_ROWS)
    throw new InputError(
      `Over ${MOST_ROWS} rows have the ${result.columns[0]} ${quoted(driver)}, so it names no one driver.`,
    );
  if (input.previous === undefined) return { subject, rows };

  const earlier = await openResult(store, input.previous);
  if ([result, earlier].some(({ columns }) => columns[0] === 'row'))
    throw new InputError('--previous needs results that were scored with --id, as a row number names no one driver.');
  const before = await rowsOf(store, earlier.parts, [earlier.columns[0], 'score'], driver);
  const previousScore = before.length === 1 ? before[0].numbers.score : undefined;
  const isUncompared = (row: ExplainedDriver): boolean => 'score' in row && row.previousScore === undefined;
  const change = previousScore === undefined ? 'new' : undefined;
  return { subject, rows: rows.map((row) => (isUncompared(row) ? { ...row, previousScore, change } : row)) };
}
