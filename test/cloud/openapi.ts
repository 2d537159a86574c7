import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import * as z from 'zod';
import type { Exchange } from './emulator/gateway.ts';
import { type Json, ROOT } from './emulator/template.ts';

const document = parse(readFileSync(`${ROOT}/docs/openapi.yaml`, 'utf8'));

/** Follows references, and closes each object, so that a field the file does not describe is an error. */
function expanded(node: Json): Json {
  if (Array.isArray(node)) return node.map(expanded);
  if (typeof node !== 'object' || node === null) return node;
  if (node.$ref) {
    const [, ...steps] = node.$ref.split('/');
    return expanded(steps.reduce((parent: Json, step: string) => parent[step], document));
  }
  const entries = Object.entries(node).map(([key, value]) => [key, expanded(value)]);
  return { ...(node.properties && { additionalProperties: false }), ...Object.fromEntries(entries) };
}

/** The documented responses, by route and then by status. */
export const RESPONSES = new Map<string, Json>(
  Object.entries<Json>(expanded(document.paths)).flatMap(([path, { parameters: _, ...methods }]) =>
    Object.entries<Json>(methods).map(
      ([method, { responses }]) => [`${method.toUpperCase()} ${path}`, responses] as const,
    ),
  ),
);

/** How a response departs from docs/openapi.yaml, if it does. */
export function departureOf({ route = '', status, body }: Exchange): string | undefined {
  const response = RESPONSES.get(route)?.[status >= 500 ? 'default' : status];
  if (!response) return `${route} has no documented ${status}.`;
  const { error } = z.fromJSONSchema(response.content['application/json'].schema).safeParse(body);
  return error && `${route} ${status}: ${z.prettifyError(error)}`;
}
