import { Mixer } from '../numeric/mixer.ts';
import type { Design } from '../quantile/whitening.ts';

export interface Relation {
  /** A combination of the centred columns. */
  readonly relation: readonly number[];
  /** How far from 0 it may be on one row. */
  readonly tolerance: number;
}

/** The relations that make some columns redundant. */
export class Relations {
  private readonly relations: readonly Relation[];
  private readonly mixer?: Mixer;

  constructor(relations: readonly Relation[], centre: readonly number[]) {
    this.relations = relations;
    this.mixer =
      relations.length > 0
        ? new Mixer(
            relations.map(({ relation }) => relation),
            centre,
          )
        : undefined;
  }

  /** The rows that break any, each with the index of the first that it breaks. */
  brokenIn({ x, y }: Design): { row: number; relation: number }[] {
    const { relations, mixer } = this;
    const broken = [];
    for (const span of mixer?.spans(y.length) ?? []) {
      const values = mixer?.mix(x, span) ?? [];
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
