import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { OFFLINE } from './offline.ts';
import { roleOf } from './policies.ts';
import type { Json, Resource, Template } from './template.ts';

export interface Invocation {
  readonly name: string;
  readonly event: Json;
  milliseconds?: number;
}

/** For each function. Two can race, and more would only cost cold starts. */
const SANDBOXES = 2;

export const namedError = (name: string, message = name): Error => Object.assign(new Error(message), { name });

/** The handler's file, which is how tests name a function. */
export const nameOf = ({ properties }: Resource): string => properties.Handler.split('.')[0];

/** Runs the template's bundles, each sandbox a thread with its own environment and role that can really be killed. */
export class Lambdas {
  readonly invocations: Invocation[] = [];
  /** All that CloudWatch Logs would have received. */
  logs = '';
  /** Runs before each invocation, which it may delay, or refuse by throwing. */
  beforeInvoke?: (invocation: Invocation) => unknown;
  /** Milliseconds that the functions' `Date.now` is ahead. */
  clockAhead = 0;

  private readonly template: Template;
  private readonly endpoint: string;
  private readonly sandboxes = new Map<string, Worker>();
  private readonly lanes = new Map<string, { waiting: number; turn: Promise<void> }[]>();
  private readonly idle = new Map<string, Worker[]>();

  constructor(template: Template, endpoint: string) {
    this.template = template;
    this.endpoint = endpoint;
  }

  find(nameOrArn: string): Resource {
    return this.template.one('AWS::Lambda::Function', (fn) => [fn.arn, fn.name, nameOf(fn)].includes(nameOrArn));
  }

  async invoke(nameOrArn: string, event: Json): Promise<Json> {
    const fn = this.find(nameOrArn);
    const invocation: Invocation = { name: nameOf(fn), event };
    await this.beforeInvoke?.(invocation);
    this.invocations.push(invocation);
    const lanes =
      this.lanes.get(fn.id) ?? Array.from({ length: SANDBOXES }, () => ({ waiting: 0, turn: Promise.resolve() }));
    this.lanes.set(fn.id, lanes);
    const lane = lanes.reduce((shortest, next) => (next.waiting < shortest.waiting ? next : shortest));
    const result = lane.turn.then(() => this.run(fn, invocation));
    lane.waiting++;
    lane.turn = result.catch(() => {}).then(() => void lane.waiting--);
    return result;
  }

  private async run(fn: Resource, invocation: Invocation): Promise<Json> {
    const started = performance.now();
    const worker = this.idle.get(fn.id)?.pop() ?? this.startSandbox(fn);
    const context = {
      functionName: fn.name,
      invokedFunctionArn: fn.arn,
      awsRequestId: randomUUID(),
      timeout: fn.properties.Timeout * 1000,
    };
    worker.postMessage({ event: JSON.stringify(invocation.event), context, clockAhead: this.clockAhead });
    const [{ result, error }] = await once(worker, 'message');
    invocation.milliseconds = performance.now() - started;
    this.idle.set(fn.id, [...(this.idle.get(fn.id) ?? []), worker]);
    if (error) throw namedError(error.errorType, JSON.stringify(error));
    return JSON.parse(result);
  }

  /** As for an event or a schedule: two retries, and then the event is dropped. */
  async invokeAsync(arn: string, event: Json): Promise<void> {
    const attempt = () => this.invoke(arn, event);
    await attempt()
      .catch(attempt)
      .catch(attempt)
      .catch(() => {});
  }

  async kill(sandbox: string): Promise<void> {
    await this.sandboxes.get(sandbox)?.terminate();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.sandboxes.values()].map((worker) => worker.terminate()));
  }

  private startSandbox(fn: Resource): Worker {
    const { Code, Handler, Role, Environment } = fn.properties;
    const [file, exported] = Handler.split('.');
    const bundle = pathToFileURL(path.join(this.template.assetFolder(Code.S3Key), `${file}.mjs`)).href;
    const sandbox = `${file}:${this.sandboxes.size}`;
    const identity = { AWS_ACCESS_KEY_ID: roleOf(Role), AWS_SESSION_TOKEN: sandbox };
    const worker = new Worker(new URL('sandbox.ts', import.meta.url), {
      workerData: { bundle, exported },
      env: { ...OFFLINE, AWS_ENDPOINT_URL: this.endpoint, ...identity, ...Environment.Variables },
      execArgv: [],
      stdout: true,
      stderr: true,
    });
    for (const stream of [worker.stdout, worker.stderr]) {
      stream.on('data', (text) => {
        this.logs += text;
      });
    }
    // Fails the invocation that waits on it, if there is one.
    worker.on('exit', () => worker.listenerCount('error') && worker.emit('error', namedError('Lambda.Unknown')));
    this.sandboxes.set(sandbox, worker);
    return worker;
  }
}
