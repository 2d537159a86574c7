import * as z from 'zod';
import { PortfolioName } from '../runs/run-id.ts';

const Strings = z.record(z.string(), z.string()).default({});

/** What we use of API Gateway's payload format 2.0. Header names arrive in lower case. */
export const Request = z.object({
  routeKey: z.string(),
  headers: Strings,
  pathParameters: Strings,
  queryStringParameters: Strings,
  body: z.string().default(''),
  isBase64Encoded: z.boolean(),
  requestContext: z.object({
    domainName: z.string(),
    authorizer: z.object({ iam: z.object({ userArn: z.string() }) }),
  }),
});
export type Request = z.infer<typeof Request>;

/** The caller is at fault. The message goes to them, and not to the logs. */
export class HttpError extends Error {
  override readonly name = 'HttpError';
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function checked<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  throw new HttpError(400, `${what} is not valid${path.length > 0 ? ` at ${path.join('.')}` : ''}. ${message}`);
}

const MAX_BODY_BYTES = 4 * 2 ** 20;

export function bodyOf<T>(request: Request, schema: z.ZodType<T>): T {
  const bytes = Buffer.from(request.body, request.isBase64Encoded ? 'base64' : 'utf8');
  if (bytes.length > MAX_BODY_BYTES) throw new HttpError(413, 'The body is larger than 4 MiB. Send less at a time.');
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw new HttpError(400, `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
  return checked(schema, body, 'The body');
}

export const portfolioIn = (request: Request): string =>
  checked(PortfolioName, request.pathParameters.name, 'The name');

export const callerOf = (request: Request): string => request.requestContext.authorizer.iam.userArn;

const Page = z.strictObject({
  limit: z.coerce.number().int().min(1).max(100).default(20),
  after: z
    .string()
    .regex(/^[\w.-]{1,100}$/, 'Give the "next" of the page before.')
    .optional(),
});

export const pageOf = (request: Request): z.infer<typeof Page> =>
  checked(Page, request.queryStringParameters, 'The query');
