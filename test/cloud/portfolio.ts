import { parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { type ObjectStore, readJson, writeJson } from '../../shared/storage/object-store.ts';
import { CONFIG } from './books.ts';
import type { EmulatedStack } from './emulator/stack.ts';
import type { Json } from './emulator/template.ts';

export type Files = Record<string, string | Uint8Array>;

/** The rows of a result, found as a consumer would: through its manifest. */
export async function scoresIn(store: ObjectStore, prefix: string): Promise<Json[]> {
  const { files } = await readJson<Json>(store, `${prefix}manifest.json`);
  const parts = files.filter((file: string) => file.startsWith('scores/'));
  const read = async (part: string) => {
    const file = new Uint8Array(await store.read(prefix + part)).buffer;
    return parquetReadObjects({ file, compressors });
  };
  return (await Promise.all(parts.map(read))).flat();
}

let nights = 0;
export const nextNight = (): string => new Date(Date.UTC(2027, 0, ++nights, 4)).toISOString().replace('.000', '');

/** What a user does with one portfolio. The methods that start a run wait for it, and give its status. */
export class Portfolio {
  readonly stack: EmulatedStack;
  readonly name: string;

  constructor(stack: EmulatedStack, name: string) {
    this.stack = stack;
    this.name = name;
  }

  async configure(options: object = {}): Promise<this> {
    await writeJson(this.stack.bucket, `config/${this.name}.json`, { ...CONFIG, ...options });
    return this;
  }

  async upload(area: 'portfolio' | 'incoming' | 'drivers', files: Files): Promise<this> {
    for (const [file, body] of Object.entries(files))
      await this.stack.bucket.write(`${area}/${this.name}/${file}`, body);
    return this;
  }

  async drop(file: string, body: string | Uint8Array): Promise<Json> {
    await this.upload('incoming', { [file]: body });
    return (await this.runs())[0];
  }

  /** This portfolio's night alone, as an operator would run it again. */
  async night(): Promise<Json> {
    await this.stack.lambdas.invoke(this.stack.template.outputs.NightlyFunction, {
      time: nextNight(),
      portfolio: this.name,
    });
    return (await this.runs())[0];
  }

  async startRefit(): Promise<string> {
    return (await this.stack.request(`POST /portfolios/${this.name}/refits`)).body.id;
  }

  async refit(): Promise<Json> {
    return this.status(await this.startRefit());
  }

  async status(id: string): Promise<Json> {
    await this.stack.idle();
    return (await this.stack.request(`GET /runs/${id}`)).body;
  }

  async runs(): Promise<Json[]> {
    await this.stack.idle();
    return (await this.stack.request(`GET /portfolios/${this.name}/runs?limit=100`)).body.runs;
  }

  async current(): Promise<Json> {
    return (await this.stack.request(`GET /portfolios/${this.name}/models/current`)).body;
  }

  resultPrefix({ id }: Json): string {
    return `results/${this.name}/${id}/`;
  }

  async resultFiles(run: Json): Promise<string[]> {
    const prefix = this.resultPrefix(run);
    return (await this.stack.bucket.list(prefix)).map(({ key }) => key.slice(prefix.length));
  }

  resultJson(run: Json, file: string): Promise<Json> {
    return readJson(this.stack.bucket, this.resultPrefix(run) + file);
  }

  scores(run: Json): Promise<Json[]> {
    return scoresIn(this.stack.bucket, this.resultPrefix(run));
  }
}
