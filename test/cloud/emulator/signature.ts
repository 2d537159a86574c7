import { createHash, createHmac } from 'node:crypto';
import type { Call } from './calls.ts';
import { OFFLINE, REGION } from './offline.ts';

const sha256 = (data: string | Buffer): string => createHash('sha256').update(data).digest('hex');
const hmac = (key: string | Buffer, text: string): Buffer => createHmac('sha256', key).update(text).digest();
const encoded = (text: string): string =>
  encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);

/** Checks a Signature Version 4 from what arrived on the wire, with none of the SDK's code. */
export function isSigned({ method, path, url, headers, body }: Call): boolean {
  const [, signed = '', signature] = /SignedHeaders=([^,]+), Signature=(\w+)/.exec(headers.authorization) ?? [];
  const names = signed.split(';');
  const token = headers['x-amz-security-token'];
  if (!names.includes('host') || token === '') return false;
  const request = [
    method,
    path.split('/').map(encoded).join('/'),
    [...url.searchParams]
      .map((pair) => pair.map(encoded).join('='))
      .sort()
      .join('&'),
    names.map((name) => `${name}:${headers[name].replace(/ +/g, ' ')}\n`).join(''),
    signed,
    sha256(body),
  ];
  const time = headers['x-amz-date'];
  const scope = [time.slice(0, 8), REGION, 'execute-api', 'aws4_request'];
  const key = scope.reduce<string | Buffer>(hmac, `AWS4${OFFLINE.AWS_SECRET_ACCESS_KEY}`);
  const text = ['AWS4-HMAC-SHA256', time, scope.join('/'), sha256(request.join('\n'))].join('\n');
  return hmac(key, text).toString('hex') === signature;
}
