import { type ColumnBuilder, columnBuilder } from './column-builders.ts';
import type { DecimalConvention, DeclaredType, RawBlock } from './raw-block.ts';
import { TimesBuilder } from './times/times-builder.ts';
import type { ColumnRequest, Fault, Origin } from './types.ts';

const MAX_ROWS = 131_072;
const MAX_CELLS = 2 ** 23;

/** Where some rows came from, and the type of each requested column there, if the file has types. */
export interface Provenance {
  readonly file: number;
  readonly convention: DecimalConvention;
  readonly types: readonly (DeclaredType | undefined)[];
}

/** Gathers rows from one file after another. A reader adds up to `room` cells to each column, then calls `commit`. */
export class BlockBuilder {
  rows = 0;
  private readonly requests: readonly ColumnRequest[];
  private readonly capacity: number;
  private builders?: ColumnBuilder[];
  private origins: Origin[] = [];
  private conventions = new Set<DecimalConvention>();
  private malformed: [number, Fault][] = [];

  constructor(requests: readonly ColumnRequest[], mostRows = MAX_ROWS) {
    this.requests = requests;
    this.capacity = Math.min(mostRows, Math.ceil(MAX_CELLS / requests.length));
  }

  get columns(): ColumnBuilder[] {
    this.builders ??= this.requests.map((request) =>
      request.use === 'time' ? new TimesBuilder(request, this.capacity) : columnBuilder(request, this.capacity),
    );
    return this.builders;
  }

  get room(): number {
    return this.capacity - this.rows;
  }

  /** Marks one of the rows not yet committed. */
  reject(offset: number, fault: Fault): void {
    this.malformed.push([this.rows + offset, fault]);
  }

  commit(rows: number, { file, convention, types }: Provenance): void {
    const earlier = this.origins.at(-1)?.file === file ? this.origins.pop() : undefined;
    this.origins.push({ file, rows: rows + (earlier?.rows ?? 0) });
    this.conventions.add(convention);
    this.rows += rows;
    for (const [j, column] of this.columns.entries()) column.declare?.(types[j], rows);
  }

  /** The rows so far. The builder starts afresh. */
  take(): RawBlock {
    const { rows, origins, malformed } = this;
    const columns = this.columns.map((column) => column.finish());
    const block = { rows, origins, malformed, conventions: [...this.conventions], columns };
    this.builders = undefined;
    this.rows = 0;
    this.origins = [];
    this.conventions = new Set();
    this.malformed = [];
    return block;
  }
}
