import { setTimeout as sleep } from 'node:timers/promises';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { SignatureV4 } from '@smithy/signature-v4';
import type { Request } from '../../functions/http/request.ts';
import { ROUTES } from '../../functions/http/routes.ts';
import { InputError } from '../../shared/errors.ts';
import { awsClient } from '../../shared/storage/aws-clients.ts';
import { type Deployment, invoke } from './deployment.ts';

type Route = (typeof ROUTES)[keyof typeof ROUTES][number];

interface Call {
  /** The values of the route's `{…}`. */
  readonly path: Record<string, string>;
  readonly query?: Record<string, string>;
  readonly headers?: Record<string, string>;
  readonly body?: unknown;
}

interface Answer {
  readonly status: number;
  readonly text: string;
}

export class ApiError extends InputError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const ATTEMPTS = 5;
const TIME_OUT = 35_000;

async function overHttp({ outputs, clientOptions }: Deployment, route: Route, call: Call): Promise<Answer> {
  const [method, pattern] = route.split(' ');
  const url = new URL(outputs.ApiUrl + pattern.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(call.path[name])));
  url.search = String(new URLSearchParams(call.query));
  const body = JSON.stringify(call.body);
  const { headers } = await new SignatureV4({ ...clientOptions, service: 'execute-api' }).sign({
    method,
    protocol: url.protocol,
    hostname: url.hostname,
    path: url.pathname,
    query: call.query,
    headers: { host: url.host, 'content-type': 'application/json', ...call.headers },
    body,
  });
  try {
    const response = await fetch(url, { method, headers, body, signal: AbortSignal.timeout(TIME_OUT) });
    return { status: response.status, text: await response.text() };
  } catch (error) {
    const { message, cause } = error as Error;
    return { status: 503, text: `${url.host} cannot be reached: ${(cause as Error | undefined)?.message ?? message}.` };
  }
}

const callers = new WeakMap<Deployment, string>();

/** With no API, the caller sends the function what API Gateway would have, and so states its own name. */
async function byInvoking(deployment: Deployment, route: Route, call: Call): Promise<Answer> {
  const { outputs, clientOptions } = deployment;
  const userArn =
    callers.get(deployment) ??
    (await awsClient(STSClient, clientOptions).send(new GetCallerIdentityCommand())).Arn ??
    '';
  callers.set(deployment, userArn);
  const request: Request = {
    routeKey: route,
    headers: call.headers ?? {},
    pathParameters: call.path,
    queryStringParameters: call.query ?? {},
    body: JSON.stringify(call.body) ?? '',
    isBase64Encoded: false,
    requestContext: { domainName: 'lambda.invalid', authorizer: { iam: { userArn } } },
  };
  const name = route === ROUTES.instant[0] ? outputs.InstantFunction : outputs.ApiFunction;
  const { statusCode, body } = await invoke<{ statusCode: number; body: string }>(deployment, name ?? '', request);
  return { status: statusCode, text: body };
}

/** Whatever stands between the caller and the API may answer in something other than JSON. */
function messageIn(text: string): string {
  try {
    return JSON.parse(text).message ?? text;
  } catch {
    return text;
  }
}

/** Calls a route. Each of the commands' requests is safe to repeat, so throttling and faults are retried. */
export async function callApi<Result>(deployment: Deployment, route: Route, call: Call): Promise<Result> {
  const send = deployment.outputs.ApiUrl ? overHttp : byInvoking;
  for (let attempt = 1; ; attempt++) {
    const { status, text } = await send(deployment, route, call);
    if (status < 300) return JSON.parse(text);
    if (status === 403) throw new ApiError(status, `These credentials may not ${route}: ${messageIn(text)}`);
    if ((status !== 429 && status < 500) || attempt === ATTEMPTS) throw new ApiError(status, messageIn(text));
    await sleep(Math.random() * 200 * 2 ** attempt);
  }
}

/** The first `limit` items of a list, from as many pages as that takes. */
export async function listFrom<Item>(
  deployment: Deployment,
  route: Route,
  { name, field, limit }: { name: string; field: string; limit: number },
): Promise<Item[]> {
  const items: Item[] = [];
  let after: string | undefined;
  do {
    const query = { limit: String(Math.min(limit - items.length, 100)), ...(after && { after }) };
    const page = await callApi<Record<string, Item[]> & { next?: string }>(deployment, route, {
      path: { name },
      query,
    });
    items.push(...page[field]);
    after = page.next;
  } while (after && items.length < limit);
  return items;
}
