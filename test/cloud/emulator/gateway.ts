import type { Lambdas } from './lambdas.ts';
import { ACCOUNT } from './offline.ts';
import type { Json, Template } from './template.ts';

export const arnOfCaller = (role: string): string => `arn:aws:sts::${ACCOUNT}:assumed-role/${role}/session`;
export const CALLER = arnOfCaller('pricing');

export interface HttpOptions {
  /** Sent as it is if it is text or bytes, and otherwise as JSON. */
  readonly body?: unknown;
  readonly headers?: Record<string, string>;
  readonly caller?: string;
}

export interface Exchange {
  readonly route?: string;
  readonly status: number;
  readonly headers?: Record<string, string>;
  readonly body: Json;
}

function encode(body: unknown): object {
  if (Buffer.isBuffer(body)) return { body: body.toString('base64'), isBase64Encoded: true };
  return { body: typeof body === 'string' ? body : JSON.stringify(body), isBase64Encoded: false };
}

/** API Gateway's part: finds the template's route for `METHOD /path`, and calls its function as a signed-in caller. */
export async function route(
  template: Template,
  lambdas: Lambdas,
  line: string,
  options: HttpOptions,
): Promise<Exchange> {
  const [target, query] = line.split('?');
  const [match] = template
    .all('AWS::ApiGatewayV2::Route')
    .map(({ properties }) => {
      const found = new RegExp(`^${properties.RouteKey.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`).exec(target);
      return found && { ...properties, parameters: Object.entries(found.groups ?? {}) };
    })
    .filter(Boolean)
    .sort((a, b) => a.parameters.length - b.parameters.length);
  if (!match) return { status: 404, body: { message: 'Not Found' } };

  const integration = template.one('AWS::ApiGatewayV2::Integration', ({ id }) => match.Target === `integrations/${id}`);
  const authorizer = match.AuthorizationType === 'AWS_IAM' ? { iam: { userArn: options.caller ?? CALLER } } : undefined;
  const response = await lambdas.invoke(integration.properties.IntegrationUri, {
    version: integration.properties.PayloadFormatVersion,
    routeKey: match.RouteKey,
    headers: Object.fromEntries(new Headers(options.headers)),
    pathParameters: Object.fromEntries(
      match.parameters.map(([name, value]: string[]) => [name, decodeURIComponent(value)]),
    ),
    queryStringParameters: query && Object.fromEntries(new URLSearchParams(query)),
    requestContext: { domainName: 'api.invalid', authorizer },
    ...encode(options.body),
  });
  const { statusCode: status, headers, body } = response;
  return { route: match.RouteKey, status, headers, body: JSON.parse(body) };
}
