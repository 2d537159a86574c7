import { PERCENTILES } from '../config/levels.ts';
import { TRANSFORMS } from '../config/transforms.ts';
import type { Cells } from '../model/encoding/cells.ts';
import { Encoder } from '../model/encoding/encoder.ts';
import type { CategoryVariable, EncodedVariable } from '../model/encoding/encoding.ts';
import { byRole } from '../model/encoding/observations.ts';
import type { Model } from '../model/model.ts';
import { rankerOf } from '../model/scoring/quantile-ranker.ts';
import { sum } from '../numeric/vectors.ts';

const STEPS = 40;
const MOST_CATEGORIES = 12;
/** A covariate is ranked by how far it moves these, as the median alone can sit on a mass point. */
const TELLING_PERCENTILES = [10, 50, 90];

/** The peers' quantiles as one covariate varies, and the others stay typical. */
export interface PeerCurve {
  readonly variable: EncodedVariable;
  /** Numbers, or places among the variable's categories. */
  readonly settings: readonly number[];
  /** For each setting, the 99 sorted quantiles in the response's own units. */
  readonly quantiles: readonly (readonly number[])[];
}

const commonestFirst = ({ categories }: CategoryVariable): number[] =>
  [...categories.keys()].sort((a, b) => categories[b].rows - categories[a].rows);

/** What a model expects of drivers like the typical one, who has the median numbers and the commonest categories. */
export class PeerCurves {
  /** The typical driver's setting of each variable. */
  readonly typical: readonly number[];
  private readonly model: Model;
  private readonly encoder: Encoder;

  constructor(model: Model) {
    this.model = model;
    this.encoder = new Encoder(model.encoding);
    this.typical = model.encoding.variables.map((variable, k) =>
      variable.kind === 'category' ? commonestFirst(variable)[0] : this.percentilesOf(k)[2],
    );
  }

  /** The places of the variables that vary, from the one that moves the quantiles most. */
  byInfluence(): number[] {
    const { stage, response } = this.model.encoding;
    const { apply, least } = TRANSFORMS[stage ? 'sqrt' : response.transform];
    const swings = this.typical.map((_, k) => {
      const settings = this.settingsOf(k, 4);
      if (new Set(settings).size < 2) return -1;
      const quantiles = this.quantilesAt(k, settings);
      return sum(
        TELLING_PERCENTILES.map((percentile) => {
          const own = quantiles.map((sorted) => apply(Math.max(sorted[percentile - 1], least)));
          return Math.max(...own) - Math.min(...own);
        }),
      );
    });
    return [...swings.keys()].filter((k) => swings[k] >= 0).sort((a, b) => swings[b] - swings[a]);
  }

  along(place: number): PeerCurve {
    const settings = this.settingsOf(place, STEPS);
    return { variable: this.model.encoding.variables[place], settings, quantiles: this.quantilesAt(place, settings) };
  }

  typicalQuantiles(): readonly number[] {
    return this.quantilesAt(-1, [0])[0];
  }

  private quantilesAt(place: number, settings: readonly number[]): number[][] {
    const [design, ranker] = [this.designOf(place, settings), rankerOf(this.model)];
    return settings.map((_, row) => {
      ranker.predict(design, row);
      return PERCENTILES.map((percentile) => ranker.quantileOf(design, row, percentile));
    });
  }

  /** The stored percentiles are rounded, which could take one out of a log's domain. */
  private percentilesOf(place: number): number[] {
    const variable = this.model.encoding.variables[place];
    const stored = byRole(this.model.reference.columns).covariates[place]?.percentiles ?? [];
    return stored.map((value) => ('min' in variable ? Math.min(Math.max(value, variable.min), variable.max) : value));
  }

  /** A number's middle 90%, or all its range where that is one value; or the commonest categories. */
  private settingsOf(place: number, steps: number): number[] {
    const variable = this.model.encoding.variables[place];
    if (variable.kind === 'category')
      return commonestFirst(variable)
        .slice(0, MOST_CATEGORIES)
        .sort((a, b) => a - b);
    const [low, , , , high] = this.percentilesOf(place);
    const [from, to] = low < high ? [low, high] : [variable.min, variable.max];
    return Array.from({ length: steps + 1 }, (_, step) => from + ((to - from) * step) / steps);
  }

  private designOf(place: number, settings: readonly number[]) {
    const cells = this.model.encoding.variables.map((variable, k): Cells => {
      const own = k === place ? settings : settings.map(() => this.typical[k]);
      if (variable.kind === 'number') return { kind: 'number', values: Float64Array.from(own) };
      const keys = own.map((index) => variable.categories[index].key);
      return { kind: 'label', codes: Int32Array.from(own.keys()), keys, labels: keys };
    });
    return this.encoder.design({ response: new Float64Array(settings.length), covariates: cells });
  }
}
