import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parquetReadObjects } from 'hyparquet';
import { runJob } from '../../local/jobs.ts';
import { InputError } from '../../shared/errors.ts';
import { MANIFEST, type Manifest } from '../../shared/pipeline/contract.ts';
import { SIMULATED_FORMULA, simulatedDrivers } from '../../shared/simulation/simulated-drivers.ts';
import { folderStore } from '../../shared/storage/folder-store.ts';
import { type ObjectStore, readJson } from '../../shared/storage/object-store.ts';
import { encodeTable } from '../../shared/table/write.ts';
import { whole } from '../../shared/wording.ts';

export interface Score {
  readonly id: string;
  readonly score: number;
}

/** What the check sends to the stack, and the scores that this machine gives the same drivers. */
export interface Reference {
  readonly config: object;
  /** Parquet. */
  readonly book: Uint8Array;
  /** CSV, of other drivers. */
  readonly drop: Uint8Array;
  /** The book's rows. */
  readonly drivers: object[];
  readonly bookScores: Score[];
  readonly dropScores: Score[];
}

const rowsIn = <Row>(parquet: Uint8Array): Promise<Row[]> =>
  parquetReadObjects({ file: new Uint8Array(parquet).buffer }) as Promise<Row[]>;

/** A result's scores, found as a consumer would: through its manifest. */
export async function scoresIn(store: ObjectStore, prefix: string): Promise<Score[]> {
  const { files } = await readJson<Manifest>(store, prefix + MANIFEST);
  const parts = files.filter((file) => file.startsWith('scores/'));
  return (await Promise.all(parts.map(async (part) => rowsIn<Score>(await store.read(prefix + part))))).flat();
}

export async function makeReference(): Promise<Reference> {
  const config = { formula: SIMULATED_FORMULA, id: 'id' };
  const [[bookColumns], [dropColumns]] = [simulatedDrivers(2000, 1), simulatedDrivers(500, 2)];
  const [book, drop] = [encodeTable(bookColumns, 'parquet'), encodeTable(dropColumns, 'csv')];
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tauscore-check-'));
  const at = (name: string): string => path.join(folder, name);
  try {
    fs.writeFileSync(at('book.parquet'), book);
    fs.writeFileSync(at('drop.csv'), drop);
    await runJob({ task: 'run', inputs: [at('book.parquet')], options: config, out: at('book') });
    await runJob({ task: 'score', inputs: [at('drop.csv')], model: at('book'), out: at('drop') });
    const [bookScores, dropScores] = await Promise.all(
      ['book/', 'drop/'].map((out) => scoresIn(folderStore(folder), out)),
    );
    return { config, book, drop, drivers: await rowsIn(book), bookScores, dropScores };
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** Lambda's processor may round otherwise than this one, which can move a driver who lies on a boundary by a point. */
export function compared(found: readonly Score[], expected: readonly Score[]): string {
  if (found.length !== expected.length)
    throw new InputError(`There are ${found.length} scores, not ${expected.length}.`);
  const gaps = expected.map(({ id, score }, k) => (found[k].id === id ? Math.abs(found[k].score - score) : Infinity));
  const [far, near] = [gaps.filter((gap) => !(gap <= 1)).length, gaps.filter((gap) => gap === 1).length];
  const all = whole(gaps.length);
  if (far > 0 || near > gaps.length / 10)
    throw new InputError(`${far + near} of ${all} scores differ from this machine's.`);
  return `${all} scores equal this machine's${near > 0 ? `, but for ${near} that are a point off` : ''}`;
}
