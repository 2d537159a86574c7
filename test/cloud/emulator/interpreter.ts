import { StateMachine } from 'aws-local-stepfunctions';
import type { Json } from './template.ts';

/** What an execution has used of Step Functions' limits, which the interpreter does not enforce. */
export interface Usage {
  historyEvents: number;
  /** What is billed: each state entered, and each retry. */
  transitions: number;
  largestPayload: number;
  /** Every input, output and error that the history would show. */
  history: string;
  /** The last state entered outside a Map, where a redrive resumes. */
  resumeAt?: { name: string; input: Json };
}

export const newUsage = (): Usage => ({ historyEvents: 0, transitions: 0, largestPayload: 0, history: '' });

/** Every Task state by name, those inside Maps too. */
export function tasksOf({ States }: Json): [string, Json][] {
  return Object.entries<Json>(States).flatMap(([name, state]): [string, Json][] => {
    if (state.Type === 'Map') return tasksOf(state.ItemProcessor);
    return state.Type === 'Task' ? [[name, state]] : [];
  });
}

// Entered and exited; a Map also starts and ends. Attempts and iterations are counted as they happen.
const EVENTS_PER_STATE: Record<string, number> = { Task: 2, Map: 4, Choice: 2, Fail: 1 };
const EVENTS_PER_ATTEMPT = 3;
const EVENTS_PER_ITERATION = 2;

function record(usage: Usage, payload: Json): void {
  const text = JSON.stringify(payload ?? null);
  usage.largestPayload = Math.max(usage.largestPayload, Buffer.byteLength(text));
  usage.history += `${text}\n`;
}

async function meter(usage: Usage, eventLogs: AsyncIterable<Json>): Promise<void> {
  usage.historyEvents += 2;
  for await (const { type, state, index, Cause } of eventLogs) {
    if (type === 'MapIterationStarted') usage.historyEvents += EVENTS_PER_ITERATION;
    if (type === 'StateEntered' || type === 'StateRetried') usage.transitions++;
    if (type === 'StateEntered') usage.historyEvents += EVENTS_PER_STATE[state.type];
    if (type === 'StateEntered' && index === undefined) usage.resumeAt = state;
    record(usage, state?.output ?? state?.input);
    if (Cause) record(usage, Cause);
  }
}

/** Runs a definition with no pause between retries. Gives the error's name if it fails. */
export async function interpret(
  definition: Json,
  input: Json,
  invoke: (arn: string, event: Json) => Promise<Json>,
  usage: Usage,
): Promise<string | undefined> {
  const attempt = async (arn: string, event: Json) => {
    usage.historyEvents += EVENTS_PER_ATTEMPT;
    const result = await invoke(arn, event);
    record(usage, result);
    return result;
  };
  const tasks = tasksOf(definition);
  const overrides = {
    taskResourceLocalHandlers: Object.fromEntries(
      tasks.map(([name, { Resource }]) => [name, (event: Json) => attempt(Resource, event)]),
    ),
    retryIntervalOverrides: Object.fromEntries(tasks.map(([name]) => [name, 0])),
  };
  // The caller validates the definition once. A redrive's has unreachable states.
  const machine = new StateMachine(definition, { validationOptions: { noValidate: true } });
  const { result, eventLogs } = machine.run(input, { overrides });
  const failure = result.then(
    () => undefined,
    (error) => error.cause?.name ?? error.name,
  );
  await meter(usage, eventLogs);
  return failure;
}
