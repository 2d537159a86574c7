import type { Rows } from './rows.ts';

export type Visitor = (rows: Rows) => void;

/** Work that yields a visitor whenever it needs to see every row, so that rows in memory and in shards share it. */
export type Passes<Result> = Generator<Visitor, Result, void>;

export function inMemory<Result>(rows: Rows, passes: Passes<Result>): Result {
  for (;;) {
    const step = passes.next();
    if (step.done) return step.value;
    step.value(rows);
  }
}

/** Runs several pieces of work side by side, so that one reading of the rows serves a pass of each. */
export async function streamed<Result>(
  read: () => AsyncIterable<Rows>,
  work: readonly Passes<Result>[],
): Promise<Result[]> {
  let steps = work.map((passes) => passes.next());
  for (;;) {
    const visitors = steps.flatMap((step) => (step.done ? [] : [step.value]));
    if (visitors.length === 0) return steps.flatMap((step) => (step.done ? [step.value] : []));
    for await (const rows of read()) for (const visit of visitors) visit(rows);
    steps = steps.map((step, k) => (step.done ? step : work[k].next()));
  }
}
