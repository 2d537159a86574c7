import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { InputError } from '../shared/errors.ts';
import { MANIFEST, outputPrefix } from '../shared/pipeline/contract.ts';
import { makeFolders } from '../shared/storage/folder-store.ts';

/** Lists the files of both results while one replaces the other, so that a crash leaves none of them ownerless. */
const JOURNAL = '.tauscore-replacing.json';
const WORK = /^\.tauscore-work-(\d+)-/;

/** With the links followed, as far as the path exists. */
function realPath(file: string): string {
  const [whole, parent] = [path.resolve(file), path.resolve(file, '..')];
  if (fs.existsSync(whole)) return fs.realpathSync(whole);
  return parent === whole ? whole : path.join(realPath(parent), path.basename(whole));
}

function isInside(file: string, folder: string): boolean {
  const way = path.relative(folder, file);
  return !/^\.\.([/\\]|$)/.test(way) && !path.isAbsolute(way);
}

const Listing = z.object({
  formatVersion: z.int(),
  task: z.string(),
  files: z.array(z.string().regex(/^(\w[\w-]*\/)?\w[\w.-]*$/)),
});

function listedIn(file: string): string[] | undefined {
  try {
    return Listing.parse(JSON.parse(fs.readFileSync(file, 'utf8'))).files;
  } catch {
    return undefined;
  }
}

/** The files of the result in a folder, without its manifest. */
export const filesIn = (folder: string): string[] => listedIn(path.join(folder, MANIFEST)) ?? [];

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/**
 * The folder that a command writes to. Work is done out of sight inside it, and then replaces the earlier result at
 * once. Only files that a manifest lists are ever removed or overwritten.
 */
export class ResultFolder {
  /** The prefix for the steps. The result, with its manifest, is expected under `outputPrefix(work)`. */
  readonly work: string;
  private readonly folder: string;
  private readonly created: readonly string[];
  private readonly onExit = (): void => this.discard();

  /** `expected` names files that the result will have, so that a clash is found before the work and not after. */
  constructor(folder: string, inputs: readonly string[], expected: readonly string[] = []) {
    this.folder = folder;
    if (folder === '') throw new InputError('--out is empty. Give a folder.');
    if (inputs.includes('')) throw new InputError('An input is empty. Give a file or a folder.');
    if (fs.existsSync(folder) && !fs.statSync(folder).isDirectory())
      throw new InputError(`--out ${folder} is a file. Give a folder.`);
    const owned = this.owned().map((file) => realPath(path.join(folder, file)));
    for (const input of inputs) {
      const real = realPath(input);
      if (isInside(realPath(folder), real))
        throw new InputError(
          `--out ${folder} is inside the input ${input}, so the next run would read it. Choose a folder elsewhere.`,
        );
      if (owned.some((file) => isInside(file, real)))
        throw new InputError(
          `The input ${input} is part of the result in ${folder}, which this run would replace. Choose another --out.`,
        );
    }
    this.refuseClashes([MANIFEST, ...expected]);
    this.created = makeFolders(folder);
    fs.accessSync(folder, fs.constants.W_OK);
    for (const name of fs.readdirSync(folder)) {
      const pid = WORK.exec(name)?.[1];
      if (pid && !isRunning(Number(pid))) fs.rmSync(path.join(folder, name), { recursive: true, force: true });
    }
    this.work = `${fs.mkdtempSync(path.join(folder, `.tauscore-work-${process.pid}-`))}/`;
    process.on('exit', this.onExit);
  }

  /** Synchronous, so that no signal is handled half-way. */
  replace(): void {
    const [from, to] = [
      (file: string) => path.join(outputPrefix(this.work), file),
      (file: string) => path.join(this.folder, file),
    ];
    const files = listedIn(from(MANIFEST));
    if (!files) throw new Error('The run left no manifest.');
    this.refuseClashes([MANIFEST, ...files]);
    const old = [...new Set(this.owned())];
    fs.writeFileSync(from(JOURNAL), JSON.stringify({ formatVersion: 1, task: 'replace', files: [...old, ...files] }));
    fs.renameSync(from(JOURNAL), to(JOURNAL));
    try {
      moveAll([
        ...old
          .filter((file) => fs.statSync(to(file), { throwIfNoEntry: false })?.isFile())
          .map((file) => [to(file), path.join(this.work, 'old', file)]),
        ...[...files, MANIFEST].map((file) => [from(file), to(file)]),
      ]);
    } finally {
      for (const inner of new Set([...old, ...files].map(path.dirname))) if (inner !== '.') removeIfEmpty(to(inner));
      if (fs.existsSync(to(MANIFEST)) || old.length === 0) fs.rmSync(to(JOURNAL));
    }
  }

  /** Removes the work, and any folders that were made for a result that never came. */
  discard(): void {
    process.off('exit', this.onExit);
    fs.rmSync(this.work, { recursive: true, force: true, maxRetries: 3 });
    for (const folder of this.created.toReversed()) removeIfEmpty(folder);
  }

  /** The manifest comes first, as it must be the first to go. */
  private owned(): string[] {
    const listed = listedIn(path.join(this.folder, MANIFEST));
    return [...(listed ? [MANIFEST, ...listed] : []), ...(listedIn(path.join(this.folder, JOURNAL)) ?? [])];
  }

  private refuseClashes(files: readonly string[]): void {
    const owned = new Set(this.owned());
    const isTaken = (file: string): boolean => !owned.has(file) && fs.existsSync(path.join(this.folder, file));
    const isBlocked = (inner: string): boolean =>
      isTaken(inner) && !fs.statSync(path.join(this.folder, inner)).isDirectory();
    const clash = files.find(isTaken) ?? files.map(path.dirname).find(isBlocked);
    if (clash)
      throw new InputError(
        `${path.join(this.folder, clash)} was not written by tauscore, so it will not be replaced. Move it, or choose another --out.`,
      );
  }
}

export interface Destination {
  readonly out: string;
  readonly inputs: readonly string[];
  /** Some of the files that the result will have. */
  readonly files: readonly string[];
}

/** Has `make` leave a result under `outputPrefix(work)`, which then replaces the one in `out`. If it fails, nothing changes. */
export async function writeResult<Result>(
  { out, inputs, files }: Destination,
  make: (work: string) => Promise<Result>,
): Promise<Result> {
  const folder = new ResultFolder(out, inputs, files);
  try {
    const result = await make(folder.work);
    folder.replace();
    return result;
  } finally {
    folder.discard();
  }
}

/** All or none: a file that is open in a spreadsheet may refuse to move. */
function moveAll(moves: readonly (readonly string[])[]): void {
  const done = [];
  try {
    for (const [source, target] of moves) {
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.renameSync(source, target);
      done.push([source, target]);
    }
  } catch (error) {
    for (const [source, target] of done.reverse()) fs.renameSync(target, source);
    throw error;
  }
}

function removeIfEmpty(folder: string): void {
  if (fs.existsSync(folder) && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
}
