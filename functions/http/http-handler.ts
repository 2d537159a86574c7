import type { MiddyfiedHandler } from '@middy/core';
import type { APIGatewayProxyStructuredResultV2 as Response } from 'aws-lambda';
import { eventHandler } from '../runtime/handler.ts';
import { redacted } from '../runtime/redaction.ts';
import { logger } from '../runtime/telemetry.ts';
import { HttpError, Request } from './request.ts';
import type { ROUTES } from './routes.ts';

export interface Reply {
  readonly status?: number;
  readonly headers?: Record<string, string>;
  readonly body: object;
}

type Routes<Name extends keyof typeof ROUTES> = Record<
  (typeof ROUTES)[Name][number],
  (request: Request) => Promise<Reply>
>;

// Lambda fails a response over 6 MB, counted after the body has been quoted once more.
const MAX_RESPONSE_BYTES = 6_000_000;

function toResponse({ status = 200, headers, body }: Reply): Response {
  const text = JSON.stringify(body);
  // Quoting at most doubles the ASCII of JSON, and no character takes over 3 bytes for each UTF-16 unit.
  if (3 * text.length > MAX_RESPONSE_BYTES && Buffer.byteLength(JSON.stringify(text)) > MAX_RESPONSE_BYTES) {
    throw new HttpError(413, 'The answer would be larger than 6 MB. Ask for less at a time.');
  }
  const fixed = { 'content-type': 'application/json', 'cache-control': 'no-store' };
  return { statusCode: status, headers: { ...fixed, ...headers }, body: text };
}

export function httpHandler<Name extends keyof typeof ROUTES>(
  routes: Routes<Name>,
): MiddyfiedHandler<unknown, Response> {
  return eventHandler(Request, async (request) => {
    try {
      return toResponse(await routes[request.routeKey as keyof Routes<Name>](request));
    } catch (error) {
      if (error instanceof HttpError) return toResponse({ status: error.status, body: { message: error.message } });
      logger.error('The request failed.', { route: request.routeKey, error: redacted(error) });
      return toResponse({ status: 500, body: { message: 'The request failed on our side. Try it again.' } });
    }
  });
}
