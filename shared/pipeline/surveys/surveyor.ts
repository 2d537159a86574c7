import { deserialize, serialize } from 'node:v8';
import pMap from 'p-map';
import { AUDIT_ROWS } from '../sample/picked-rows.ts';
import { byScan, MOST_SCANS } from '../scan-tasks.ts';
import type { BlockEntry, InputSchema, ModelJob } from '../workspace/records.ts';
import { CONCURRENT_READS, type ModelSpace, type Workspace } from '../workspace/workspace.ts';

// Planning a fit needs some facts about every row, and which they are depends on the facts before them. No one task can
// read a large book, so the planning stops at each such question, other tasks answer it, and the planning starts again.

/** The share of a book that one task surveys for one model. */
export interface BookPart {
  readonly run: Workspace;
  readonly job: ModelJob;
  /** Its place among the `count` parts. */
  readonly index: number;
  readonly count: number;
  readonly shards: readonly number[];
  readonly blocks: readonly BlockEntry[];
}

/** A question that each part of a book answers for its own rows. Both must be plain data. */
export interface Survey<Question, Answer> {
  readonly name: string;
  answer(part: BookPart, question: Question): Promise<Answer>;
}

interface Asked {
  readonly name: string;
  readonly question: unknown;
}

/** What `once` has computed, in the order of its calls. A call that was stopped leaves a gap. */
type Kept = ({ readonly value: unknown } | undefined)[];

/** The state machine's history has room for so many tasks of surveys. */
const MOST_SURVEY_TASKS = 400;

/** After this many, the planning reads the rows itself. */
export const mostSurveys = (models: number): number => Math.floor(MOST_SURVEY_TASKS / (MOST_SCANS + models + 1));

/** How many tasks answer each survey. A small book has none. */
export const surveyTaskCount = ({ shards, rows }: InputSchema): number =>
  shards.length > 1 && rows > AUDIT_ROWS ? byScan(shards).length : 0;

function partOf(run: Workspace, job: ModelJob, index: number, count: number): BookPart {
  const all = [...job.schema.shards.keys()];
  const shards = count > 1 ? byScan(all)[index] : all;
  return { run, job, index, count, shards, blocks: shards.flatMap((shard) => job.schema.shards[shard]) };
}

class AwaitingAnswers extends Error {}

/** Puts one model's questions to its book. */
export class Surveyor {
  readonly run: Workspace;
  readonly job: ModelJob;
  private readonly space: ModelSpace;
  /** The round in which other tasks would answer the next question. Without one, this task does. */
  private readonly nextRound?: number;
  private kept: Kept = [];
  private reached = 0;
  /** The round whose answers the planning stopped for, until it gets them. */
  private answeredRound?: number;

  constructor(run: Workspace, job: ModelJob, nextRound?: number) {
    this.run = run;
    this.job = job;
    this.space = run.ofModel(job.model);
    this.nextRound = nextRound;
  }

  /**
   * Runs `planning` with the answers of the rounds so far. Returns nothing if it stops at a question for the next.
   * It must call `ask` and `once` one at a time, and in the same order whenever it runs.
   */
  static async resume<Planned>(
    run: Workspace,
    job: ModelJob,
    rounds: number,
    planning: (surveyor: Surveyor) => Promise<Planned>,
  ): Promise<Planned | undefined> {
    if (surveyTaskCount(job.schema) === 0) return planning(new Surveyor(run, job));
    const surveyor = new Surveyor(run, job, rounds < mostSurveys(job.plan.formulas.length) ? rounds : undefined);
    if (rounds > 0) {
      surveyor.answeredRound = rounds - 1;
      surveyor.kept = deserialize(await surveyor.space.read('kept', rounds - 1));
    }
    return planning(surveyor).catch((error) => (error instanceof AwaitingAnswers ? undefined : Promise.reject(error)));
  }

  /** Spares a later round from computing the same again. The value must be plain data. */
  async once<Value>(compute: () => Value | Promise<Value>): Promise<Value> {
    const place = this.reached++;
    const known = this.kept[place];
    if (known) return known.value as Value;
    const value = await compute();
    // It takes the place of whatever was kept on the way to it.
    this.kept.length = place;
    this.reached = this.kept.push({ value });
    return value;
  }

  /** The answer of each part of the book. */
  ask<Question, Answer>(survey: Survey<Question, Answer>, question: Question): Promise<Answer[]> {
    return this.once(async () => {
      const { run, job, space, answeredRound, nextRound } = this;
      if (answeredRound !== undefined) {
        this.answeredRound = undefined;
        const read = async (part: number): Promise<Answer> =>
          deserialize(await space.read('answer', `${answeredRound}-${part}`));
        return pMap(Array(surveyTaskCount(job.schema)).keys(), read, { concurrency: CONCURRENT_READS });
      }
      if (nextRound === undefined) return [await survey.answer(partOf(run, job, 0, 1), question)];
      await Promise.all([
        space.write('question', nextRound, [serialize({ name: survey.name, question } satisfies Asked)]),
        space.write('kept', nextRound, [serialize(this.kept)]),
      ]);
      throw new AwaitingAnswers();
    });
  }
}

/** Stores one part's answer to the question that a model left for this round, which is one of `surveys`. */
export async function answerQuestion(
  run: Workspace,
  job: ModelJob,
  { round, part }: { readonly round: number; readonly part: number },
  surveys: readonly Survey<never, unknown>[],
): Promise<void> {
  const space = run.ofModel(job.model);
  const { name, question }: Asked = deserialize(await space.read('question', round));
  const survey = surveys.find((known) => known.name === name);
  if (!survey) throw new Error(`There is no survey called ${name}.`);
  const answer = await survey.answer(partOf(run, job, part, surveyTaskCount(job.schema)), question as never);
  await space.write('answer', `${round}-${part}`, [serialize(answer)]);
}
