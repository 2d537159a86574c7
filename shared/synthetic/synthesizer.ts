import type { Random } from '../numeric/random.ts';
import { ClaimModel, type Policies } from './claim-model.ts';
import { FeatureSpace } from './feature-space.ts';
import type { Examples } from './networks/network-training.ts';
import type { SynthOptions } from './options.ts';
import { type Privacy, type Sampler, testedSampler } from './sampler.ts';
import type { Source } from './source.ts';
import { columnOf, type Portfolio, type SourceColumn, type Table } from './table.ts';
import { DEFAULT_SETTINGS, tune } from './tuning.ts';

export interface SyntheticRows extends Portfolio {
  readonly derived: readonly SourceColumn[];
}

/** Learns a portfolio once, then makes as many rows like it as are asked for. */
export class Synthesizer {
  readonly source: Source;
  readonly sampler: Sampler;
  readonly privacy: Privacy;
  readonly claims?: ClaimModel;
  readonly #space: FeatureSpace;

  /** `rows` is how many will be made in all. */
  constructor(source: Source, options: Pick<SynthOptions, 'method' | 'tune'>, rows: number, random: Random) {
    const { features, counts, amounts } = source;
    this.source = source;
    this.#space = new FeatureSpace(features);
    ({ sampler: this.sampler, privacy: this.privacy } = testedSampler(features, options.method, rows, random));
    const choose = (examples: Examples) => (options.tune ? tune(examples, DEFAULT_SETTINGS, random) : DEFAULT_SETTINGS);
    this.claims = counts && new ClaimModel(this.#policiesOf(features), { counts, amounts }, choose, random);
  }

  draw(rows: number): SyntheticRows {
    const features = this.sampler.draw(rows);
    const claims = this.claims?.draw(this.#policiesOf(features));
    const derived = claims
      ? this.source.derived.map(({ field, derive }) => ({ ...field, values: derive(claims) }))
      : [];
    return { features, counts: claims?.counts, amounts: claims?.amounts, derived };
  }

  #policiesOf(features: Table): Policies {
    return {
      points: this.#space.placeAll(features),
      rows: features.rows,
      exposures: exposuresOf(features, this.source),
    };
  }
}

function exposuresOf(features: Table, { exposureColumn }: Source): Float64Array | undefined {
  return exposureColumn < 0 ? undefined : columnOf(features, exposureColumn);
}
