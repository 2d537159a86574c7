import { httpStatusOf } from '../../shared/storage/s3-store.ts';

/** Any message may quote a driver's data, as JSON.parse's does. This keeps only what went wrong and where. */
export function redacted(error: unknown): Error {
  const { name, message, stack = '' } = error instanceof Error ? error : new Error();
  const status = httpStatusOf(error);
  const safe = new Error(`${status ? `AWS answered ${status}. ` : ''}The message is withheld: it may quote input.`);
  const messageAt = stack.indexOf(message);
  const frames = messageAt < 0 ? [] : (stack.slice(messageAt + message.length).match(/^ {4}at .*/gm) ?? []);
  safe.name = name;
  safe.stack = [`${name}: ${safe.message}`, ...frames].join('\n');
  return safe;
}
