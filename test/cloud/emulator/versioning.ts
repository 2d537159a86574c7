import { randomBytes } from 'node:crypto';
import { type Answer, type Call, errorAnswer } from './calls.ts';
import type { Json } from './template.ts';

export type Backend = (method: string, url: string, headers?: object, body?: Buffer) => Promise<Answer>;

const ARCHIVE = 'superseded-versions';
const CREATES = ['PutObject', 'CopyObject', 'CompleteMultipartUpload'];

/** fauxqs has no versioning. This adds it in front, by keeping each superseded object in a second bucket. */
export class Versioning {
  /** Milliseconds by which new objects seem to have been uploaded earlier. */
  backdating = 0;
  private readonly uploadTimes = new Map<string, string>();
  private readonly backend: Backend;
  private readonly current = new Map<string, string>();
  private readonly unannounced = new Map<string, string[]>();
  private readonly announced = new Map<string, string>();
  private turn: Promise<unknown>;

  constructor(backend: Backend) {
    this.backend = backend;
    this.turn = backend('PUT', `/${ARCHIVE}`);
  }

  /** One call at a time, so that an object and its version change together. */
  serve(call: Call): Promise<Answer> {
    const answer = this.turn.then(() => this.answer(call));
    this.turn = answer.catch(() => {});
    return answer;
  }

  /** Adds the version ids to a notification. */
  stamp(message: string): string {
    const notification = JSON.parse(message);
    for (const { object } of notification.Records?.map(({ s3 }: Json) => s3) ?? []) {
      const key = decodeURIComponent(object.key.replaceAll('+', ' '));
      object.versionId ??= this.announced.get(object.sequencer) ?? this.unannounced.get(key + object.eTag)?.shift();
      this.announced.set(object.sequencer, object.versionId);
    }
    return JSON.stringify(notification);
  }

  private async answer(call: Call): Promise<Answer> {
    const { operation, method, key, path, url, headers, body } = call;
    const current = this.current.get(key);
    const version = url.searchParams.get('versionId') ?? current;
    const creates = CREATES.includes(operation);
    if (current && (creates || operation === 'DeleteObject')) {
      await this.backend('PUT', `/${ARCHIVE}/${current}`, { 'x-amz-copy-source': path });
    }
    const target = version === current ? path + url.search : `/${ARCHIVE}/${version}`;
    const answer = await this.backend(method, target, headers, body);
    if (answer.status === 404 && version !== current) return errorAnswer(call, 404, 'NoSuchVersion');
    if (answer.status >= 300) return answer;
    if (operation === 'DeleteObject') this.current.delete(key);
    const id = creates ? this.created(key, answer) : version;
    return {
      ...answer,
      headers: { ...answer.headers, ...(id && { 'x-amz-version-id': id, 'last-modified': this.uploadTimes.get(id) }) },
    };
  }

  private created(key: string, { headers, body }: Answer): string {
    const id = randomBytes(24).toString('base64url');
    const [etag] = /[0-9a-f]{32}(-\d+)?/.exec(headers.etag ?? String(body).split('<ETag>')[1]) ?? [];
    this.current.set(key, id);
    this.uploadTimes.set(id, new Date(Date.now() - this.backdating).toUTCString());
    this.unannounced.set(key + etag, [...(this.unannounced.get(key + etag) ?? []), id]);
    return id;
  }
}
