import { RowProjector } from '../../numeric/row-projector.ts';
import type { Design } from '../../quantile/whitening.ts';

export interface Relation {
  /** A combination of the centred columns. */
  readonly relation: readonly number[];
  /** How far from 0 it may be on one row. */
  readonly tolerance: number;
}

/** The relations that make some columns redundant. */
export class Relations {
  private readonly relations: readonly Relation[];
  private readonly projector?: RowProjector;

  constructor(relations: readonly Relation[], centre: readonly number[]) {
    this.relations = relations;
    this.projector =
      relations.length > 0
        ? new RowProjector(
            relations.map(({ relation }) => relation),
            centre,
          )
        : undefined;
  }

  /** The rows that break any, each with the index of the first that it breaks. */
  brokenIn({ x, y }: Design): { row: number; relation: number }[] {
    const { relations, projector } = this;
    const broken = [];
    for (const span of projector?.spans(y.length) ?? []) {
      const values = projector?.project(x, span) ?? [];
      for (let k = 0; k < span.count; k++) {
        let relation = 0;
        while (
          relation < relations.length &&
          Math.abs(values[k * relations.length + relation]) <= relations[relation].tolerance
        )
          relation++;
        if (relation < relations.length) broken.push({ row: span.first + k, relation });
      }
    }
    return broken;
  }
}
