import type { S3Client } from '@aws-sdk/client-s3';

// Left alone, the SDK waits on a silent connection until the function times out.
const CLIENT_OPTIONS = { maxAttempts: 5, requestHandler: { connectionTimeout: 5000, socketTimeout: 20_000 } };

/** What the SDK, and `awsClient`, add to the error of a request. */
export interface AwsError extends Error {
  readonly operation?: string;
  /** Node's, for a request that got no answer. */
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number; readonly requestId?: string };
}

export const httpStatusOf = (error: unknown): number | undefined =>
  (error as AwsError | undefined)?.$metadata?.httpStatusCode;

/** A client of any service, with time-outs, whose errors name the operation that failed. */
export function awsClient<Client extends { readonly middlewareStack: unknown }>(
  Service: new (options: object) => Client,
  options: object = {},
): Client {
  const client = new Service({ ...CLIENT_OPTIONS, ...options });
  (client.middlewareStack as S3Client['middlewareStack']).add(
    (next, { commandName }) =>
      (request) =>
        next(request).catch((error) => {
          throw Object.assign(error, { operation: commandName?.replace(/Command$/, '') });
        }),
    { step: 'initialize' },
  );
  return client;
}
