/** What every part of the benchmark is given. */
export interface Setting {
  readonly seed: number;
  /** For scratch files, and removed at the end. */
  readonly folder: string;
  /** The peers' programs. Each is looked for only when it is needed. */
  rscript(): string;
  python(): string;
}
