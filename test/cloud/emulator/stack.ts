import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CreateBucketCommand, PutBucketNotificationConfigurationCommand, S3Client } from '@aws-sdk/client-s3';
import { buildApp } from 'fauxqs';
import { type S3Store, s3Store } from '../../../shared/storage/s3-store.ts';
import { type Answer, type Call, callOf, errorAnswer, jsonAnswer, xmlAnswer } from './calls.ts';
import { Catalog } from './catalog.ts';
import { Executions } from './executions.ts';
import { arnOfCaller, type Exchange, type HttpOptions, route } from './gateway.ts';
import { Lambdas } from './lambdas.ts';
import { ACCOUNT, OFFLINE, REGION } from './offline.ts';
import { authorizer, keyNeeds, type Need, OPERATOR, roleOf } from './policies.ts';
import { clientOptions, Queues } from './queues.ts';
import { isSigned } from './signature.ts';
import { type Json, synthesize, type Template } from './template.ts';
import { Versioning } from './versioning.ts';

/** An error in place of the call, half an answer, or the caller's death just before or after the call takes effect. */
export type Fault =
  { status: number; code: string; message?: string } | 'break-off' | 'kill-before' | 'kill-after' | undefined;

export interface CallRecord extends Pick<Call, 'service' | 'operation' | 'role' | 'caller' | 'key' | 'isWrite'> {
  readonly status: number;
  readonly bytesIn: number;
  readonly bytesOut: number;
}

/**
 * The synthesized template at work on loopback. fauxqs keeps the objects and messages, aws-local-stepfunctions runs
 * the state machine, and every call to AWS passes one endpoint that checks it against the caller's policy.
 */
export class EmulatedStack {
  readonly endpoint: string;
  readonly template: Template;
  readonly lambdas: Lambdas;
  readonly executions: Executions;
  readonly queues: Queues;
  /** The bucket, as an operator sees it. */
  readonly bucket: S3Store;
  readonly s3: S3Client;
  readonly calls: CallRecord[] = [];
  readonly denials: string[] = [];
  readonly alerts: { subject: string; message: string }[] = [];
  readonly events: Json[] = [];
  readonly exchanges: Exchange[] = [];
  /** Sees each call that a function makes. */
  intercept?: (call: Call) => Fault | Promise<Fault>;

  private readonly server: Server;
  private readonly fauxqs = buildApp({ logger: false, ordering: { seed: 1 } });
  readonly catalog = new Catalog();
  readonly versioning = new Versioning((...request) => this.forward(...request));
  private readonly isAllowed: (role: string, need: Need) => boolean;

  static async start(context: object = {}, app?: string): Promise<EmulatedStack> {
    Object.assign(process.env, OFFLINE);
    const template = await synthesize(context, app);
    const server = createServer({ keepAliveTimeout: 0 }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const stack = new EmulatedStack(template, server);
    await stack.deploy();
    return stack;
  }

  private constructor(template: Template, server: Server) {
    const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    this.endpoint = endpoint;
    this.template = template;
    this.server = server;
    this.isAllowed = authorizer(template);
    this.lambdas = new Lambdas(template, endpoint);
    this.executions = new Executions(template, this.lambdas, (role, need) => this.permits(role, need));
    this.queues = new Queues(template, endpoint, this.lambdas, (message) => this.versioning.stamp(message));
    this.s3 = new S3Client(clientOptions(endpoint));
    this.bucket = s3Store(this.s3, template.outputs.Bucket);
    server.on('request', async (request, response) => {
      // A caller that was killed leaves its other requests unfinished.
      const call = await callOf(request).catch(() => undefined);
      const answer = call && (await this.handle(call));
      if (!answer) return void response.destroy();
      const { status, headers, body = '', breaksOff } = answer;
      response.writeHead(status, headers);
      if (breaksOff) response.write(body.slice(0, body.length / 2), () => response.destroy());
      else response.end(body);
    });
  }

  /** Resolves once the queue is empty and every execution has ended. */
  async idle(): Promise<void> {
    while (await this.queues.poll());
    // The end of one execution may start the next.
    for (let known = -1; known < this.executions.byName.size;) {
      known = this.executions.byName.size;
      await Promise.all([...this.executions.byName.values()].map(({ done }) => done));
    }
  }

  /** Does what the schedule does at that time. */
  async fireSchedule(time: string): Promise<void> {
    const { Arn, Input, RoleArn } = this.template.one('AWS::Scheduler::Schedule').properties.Target;
    if (!this.permits(roleOf(RoleArn), { action: 'lambda:InvokeFunction', resource: Arn })) return;
    await this.lambdas.invokeAsync(Arn, JSON.parse(Input.replace('<aws.scheduler.scheduled-time>', time)));
  }

  async request(line: string, options: HttpOptions = {}): Promise<Exchange> {
    const exchange = await route(this.template, this.lambdas, line, options);
    this.exchanges.push(exchange);
    return exchange;
  }

  async stop(): Promise<void> {
    await this.lambdas.stop();
    this.server.close().closeAllConnections();
    await this.fauxqs.close();
  }

  private async deploy(): Promise<void> {
    const { BucketName: Bucket, NotificationConfiguration } = this.template.one(
      'Custom::S3BucketNotifications',
    ).properties;
    for (const { properties } of this.template.all('AWS::S3::Bucket')) {
      if (properties.VersioningConfiguration?.Status !== 'Enabled') throw new Error('A bucket is not versioned.');
    }
    await this.queues.create();
    await this.s3.send(new CreateBucketCommand({ Bucket }));
    await this.s3.send(new PutBucketNotificationConfigurationCommand({ Bucket, NotificationConfiguration }));
    await this.queues.send(JSON.stringify({ Service: 'Amazon S3', Event: 's3:TestEvent', Bucket }));
  }

  private permits(role: string, need: Need): boolean {
    const isAllowed = this.isAllowed(role, need);
    if (!isAllowed && role !== OPERATOR) this.denials.push(`${role} may not ${need.action} ${JSON.stringify(need)}`);
    return isAllowed;
  }

  private async handle(call: Call): Promise<Answer | undefined> {
    const needs = [...call.needs, ...keyNeeds(this.template, call.service, call.operation)];
    if (!needs.every((need) => this.permits(call.role, need))) return errorAnswer(call, 403, 'AccessDenied');
    const fault = call.sandbox === call.role ? undefined : await this.intercept?.(call);
    if (typeof fault === 'object') return errorAnswer(call, fault.status, fault.code, fault.message);
    if (fault !== 'kill-before') {
      const answer = await this.serve(call);
      const { service, operation, role, caller, key, isWrite, body } = call;
      const bytes = { bytesIn: body.length, bytesOut: answer.body?.length ?? 0 };
      this.calls.push({ service, operation, role, caller, key, isWrite, status: answer.status, ...bytes });
      if (fault !== 'kill-after') return { ...answer, breaksOff: fault === 'break-off' };
    }
    await this.lambdas.kill(call.sandbox);
    return undefined;
  }

  private async serve(call: Call): Promise<Answer> {
    if (call.service === 'states') return this.executions.serve(call);
    if (call.service === 'sqs') return this.forward(call.method, call.path, call.headers, call.body);
    if (call.service === 'sns') return this.publish(call);
    if (call.service === 'glue') return this.catalog.serve(call);
    if (call.service === 'sts') return xmlAnswer(call, `<Arn>${arnOfCaller(call.role)}</Arn>`);
    if (call.service === 'cloudformation') return this.describe(call);
    if (call.service === 'execute-api') return this.serveApi(call);
    if (call.service === 'lambda') {
      const failed = ({ message }: Error) => ({
        status: 200,
        headers: { 'x-amz-function-error': 'Unhandled' },
        body: message,
      });
      return this.lambdas.invoke(call.key, call.input).then(jsonAnswer, failed);
    }
    if (call.service === 'events') {
      this.events.push(...call.input.Entries.map((entry: Json) => ({ ...entry, Detail: JSON.parse(entry.Detail) })));
      return jsonAnswer({ FailedEntryCount: 0, Entries: [] });
    }
    const answer = await this.versioning.serve(call);
    // The strict reading: only a role that may list the whole bucket learns that a key is missing.
    const listing = { action: 's3:ListBucket', resource: `arn:aws:s3:::${this.template.outputs.Bucket}` };
    const isHidden = answer.status === 404 && !call.isWrite && !this.isAllowed(call.role, listing);
    return isHidden ? errorAnswer(call, 403, 'AccessDenied') : answer;
  }

  private publish(call: Call): Answer {
    if (!/^[ -~]{1,99}$/.test(call.input.Subject)) return errorAnswer(call, 400, 'InvalidParameter');
    this.alerts.push({ subject: call.input.Subject, message: call.input.Message });
    return xmlAnswer(call, '');
  }

  private describe(call: Call): Answer {
    if (call.input.StackName !== 'Tauscore') return errorAnswer(call, 400, 'ValidationError');
    const outputs = this.template.stackOutputs.map(
      ([name, value]) =>
        `<member><OutputKey>${name}</OutputKey><OutputValue>${name.endsWith('ApiUrl') ? this.endpoint : value}</OutputValue></member>`,
    );
    return xmlAnswer(call, `<Stacks><member><Outputs>${outputs.join('')}</Outputs></member></Stacks>`);
  }

  private async serveApi(call: Call): Promise<Answer> {
    const { method, path, url, headers, body, role } = call;
    const api = this.template.one('AWS::ApiGatewayV2::Api').id;
    const need = {
      action: 'execute-api:Invoke',
      resource: `arn:aws:execute-api:${REGION}:${ACCOUNT}:${api}/$default/${method}${path}`,
    };
    if (!isSigned(call) || !this.permits(role, need)) return jsonAnswer({ message: 'Forbidden' }, 403);
    const options = { headers, body: String(body), caller: arnOfCaller(role) };
    const fault = { status: 500, body: { message: 'Internal Server Error' } };
    const exchange = await this.request(`${method} ${path}${url.search}`, options).catch(() => fault);
    return jsonAnswer(exchange.body, exchange.status);
  }

  private async forward(method: string, url: string, headers: object = {}, payload?: Buffer): Promise<Answer> {
    const response = await this.fauxqs.inject({ method, url, headers: { ...headers, expect: '' }, payload } as Json);
    return { status: response.statusCode, headers: response.headers, body: response.rawPayload };
  }
}
