import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { ACCOUNT, REGION } from './offline.ts';
import type { Need } from './policies.ts';
import { type Json, STACK_ARN } from './template.ts';

/** One request to AWS, as it arrived on the wire. */
export interface Call {
  readonly service: string;
  readonly operation: string;
  /** The access key is the role's logical id, and the session token is `<function>:<sandbox>`. */
  readonly role: string;
  readonly caller: string;
  readonly sandbox: string;
  readonly needs: readonly Need[];
  readonly isWrite: boolean;
  /** S3's object key. */
  readonly key: string;
  /** The other services' parameters. */
  readonly input: Json;
  readonly method: string;
  readonly url: URL;
  /** Not normalised, as `url.pathname` is. */
  readonly path: string;
  readonly headers: Record<string, string>;
  readonly body: Buffer;
}

export interface Answer {
  readonly status: number;
  readonly headers?: Json;
  readonly body?: Buffer | string;
  /** The connection breaks half-way through the body. */
  readonly breaksOff?: boolean;
}

type Wire = Pick<Call, 'method' | 'url' | 'path' | 'headers' | 'body'>;
type Meaning = Pick<Call, 'operation' | 'needs' | 'key' | 'input'>;

function s3Operation({ method, url: { searchParams: query }, headers }: Wire, key: string): string {
  if (method === 'GET') return key ? 'GetObject' : 'ListObjectsV2';
  if (method === 'HEAD') return 'HeadObject';
  if (method === 'DELETE') return query.has('uploadId') ? 'AbortMultipartUpload' : 'DeleteObject';
  if (method === 'POST') return query.has('uploads') ? 'CreateMultipartUpload' : 'CompleteMultipartUpload';
  if (!key) return query.has('notification') ? 'PutBucketNotification' : 'CreateBucket';
  if (query.has('uploadId')) return 'UploadPart';
  return headers['x-amz-copy-source'] ? 'CopyObject' : 'PutObject';
}

function s3Meaning(wire: Wire): Meaning {
  const { url, path, headers } = wire;
  const [, bucket, ...segments] = path.split('/');
  const key = decodeURIComponent(segments.join('/'));
  const operation = s3Operation(wire, key);
  const resource = `arn:aws:s3:::${bucket}${key && `/${key}`}`;
  const read = { action: url.searchParams.has('versionId') ? 's3:GetObjectVersion' : 's3:GetObject', resource };
  const put = { action: 's3:PutObject', resource, context: { 's3:if-none-match': headers['if-none-match'] } };
  const prefix = url.searchParams.get('prefix') ?? '';
  const source = `arn:aws:s3:::${decodeURIComponent(headers['x-amz-copy-source'])}`;
  // Any object may have been tagged by a scanner.
  const copiesTags = headers['x-amz-tagging-directive'] !== 'REPLACE';
  const tags = [
    { action: 's3:GetObjectTagging', resource: source },
    { action: 's3:PutObjectTagging', resource },
  ];
  const needs: Record<string, Need[]> = {
    GetObject: [read],
    HeadObject: [read],
    ListObjectsV2: [{ action: 's3:ListBucket', resource, context: { 's3:prefix': prefix } }],
    PutObject: headers['if-match'] ? [put, read] : [put],
    CopyObject: [put, { action: 's3:GetObject', resource: source }, ...(copiesTags ? tags : [])],
    CreateMultipartUpload: [put],
    UploadPart: [put],
    CompleteMultipartUpload: [put],
  };
  return { operation, key, input: {}, needs: needs[operation] ?? [{ action: `s3:${operation}`, resource }] };
}

function resourcesOf(service: string, input: Json): string[] {
  const arn = (resource: string) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${resource}`;
  const table = `${input.DatabaseName}/${input.Name ?? input.TableInput?.Name}`;
  const byService: Record<string, string[]> = {
    states: [input.stateMachineArn ?? input.executionArn],
    sns: [input.TopicArn],
    events: [input.Entries?.[0].EventBusName],
    sqs: [arn(input.QueueUrl?.split('/').at(-1))],
    glue: ['catalog', `database/${input.DatabaseName}`, `table/${table}`].map(arn),
    cloudformation: [STACK_ARN],
    // Anyone may ask who they are.
    sts: [],
  };
  return byService[service];
}

function rpcMeaning(service: string, { headers, body }: Wire): Meaning {
  const target = headers['x-amz-target'];
  const input = target ? JSON.parse(String(body)) : Object.fromEntries(new URLSearchParams(String(body)));
  const operation = target?.split('.').at(-1) ?? input.Action;
  const needs = resourcesOf(service, input).map((resource) => ({ action: `${service}:${operation}`, resource }));
  return { operation, key: '', input, needs };
}

function lambdaMeaning({ path, body }: Wire): Meaning {
  const name = path.split('/')[3];
  const need = { action: 'lambda:InvokeFunction', resource: `arn:aws:lambda:${REGION}:${ACCOUNT}:function:${name}` };
  return { operation: 'Invoke', key: name, input: JSON.parse(String(body)), needs: [need] };
}

const MEANINGS: Record<string, (wire: Wire) => Meaning> = {
  s3: s3Meaning,
  lambda: lambdaMeaning,
  // The gateway knows the API's id, and so checks these itself.
  'execute-api': () => ({ operation: 'Invoke', key: '', input: {}, needs: [] }),
};

export async function callOf(request: IncomingMessage): Promise<Call> {
  const headers = request.headers as Record<string, string>;
  const [role, , , service] = /Credential=([^,]+)/.exec(headers.authorization)?.[1].split('/') ?? [];
  const sandbox = headers['x-amz-security-token'] ?? role;
  const target = request.url ?? '/';
  const url = new URL(target, 'http://127.0.0.1');
  const wire = { method: request.method ?? '', url, path: target.split('?')[0], headers, body: await buffer(request) };
  const meaning = MEANINGS[service]?.(wire) ?? rpcMeaning(service, wire);
  const isWrite = !/^(Get|Head|List|Describe|Receive)/.test(meaning.operation);
  return { ...wire, ...meaning, service, role, sandbox, caller: sandbox.split(':')[0], isWrite };
}

export const jsonAnswer = (body: object, status = 200): Answer => ({
  status,
  headers: { 'content-type': 'application/x-amz-json-1.0' },
  body: JSON.stringify(body),
});

/** The answer of a service that speaks the query protocol. */
export const xmlAnswer = ({ operation }: Call, result: string): Answer => ({
  status: 200,
  body: `<${operation}Response><${operation}Result>${result}</${operation}Result></${operation}Response>`,
});

/** An error in the form that the call's service uses. */
export function errorAnswer({ service, method }: Call, status: number, code: string, message = code): Answer {
  if (!['s3', 'sns', 'cloudformation'].includes(service)) return jsonAnswer({ __type: code, message }, status);
  const error = `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
  return {
    status,
    headers: { 'x-amz-request-id': 'EMULATED' },
    body: method === 'HEAD' ? '' : service === 's3' ? error : `<ErrorResponse>${error}</ErrorResponse>`,
  };
}
