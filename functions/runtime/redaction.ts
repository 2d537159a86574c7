import type { AwsError } from '../../shared/storage/aws-clients.ts';

/** The errors whose text says who lacked which permission, or what is wrong with a key. */
const DENIAL = /^(AccessDenied|AuthorizationError|KMS)/i;
/** An object's ARN up to the key's first folder, and then all the rest, as a key may hold any character. */
const OBJECT_ARN = /(arn:[\w-]+:s3:::[^/\s]+\/(?:[a-z]+\/)?)(.*)/s;
const EXPLANATION = /"? (because no [\w -]+ allows the \S+ action|with an explicit deny in an? [\w -]+(: \S+)?)$/;

/** A file's name may be a driver's. */
const withoutKeys = (denial: string): string =>
  denial.replace(OBJECT_ARN, (_, start, rest) => `${start}***${EXPLANATION.exec(rest)?.[0] ?? ''}`);

function diagnosisOf({ name, message, operation, code, $metadata }: AwsError): string {
  if (!operation && !$metadata) return 'The message is withheld: it may quote input.';
  const { httpStatusCode, requestId = 'none' } = $metadata ?? {};
  const call = operation ?? 'A request';
  if (!httpStatusCode) return `${call} got no answer from AWS (${code ?? name}).`;
  const denial = DENIAL.test(name) ? ` ${withoutKeys(message)}` : '';
  return `${call} failed with ${httpStatusCode} ${name}, request id ${requestId}.${denial}`;
}

/** Any message may quote a driver's data, as JSON.parse's does. This keeps what went wrong, where, and what AWS said. */
export function redacted(thrown: unknown): Error {
  const error = thrown instanceof Error ? thrown : new Error();
  const { name, message, stack = '' } = error;
  const safe = new Error(diagnosisOf(error));
  const messageAt = stack.indexOf(message);
  const frames = messageAt < 0 ? [] : (stack.slice(messageAt + message.length).match(/^ {4}at .*/gm) ?? []);
  safe.name = name;
  safe.stack = [`${name}: ${safe.message}`, ...frames].join('\n');
  return safe;
}

/** What `redacted` kept of AWS's answer, from the cause of an execution's failure. No other cause is known to be safe. */
export function diagnosisIn(cause: string): string | undefined {
  const found = /"errorMessage":("[\w ]+ (failed with|got no answer)([^"\\]|\\.)*")/.exec(cause);
  return found ? JSON.parse(found[1]) : undefined;
}
