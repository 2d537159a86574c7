import { keptTerms } from '../../../model/coefficient-table.ts';
import type { Model } from '../../../model/model.ts';
import type { Metrics } from '../../metrics.ts';
import type { Content } from '../html.ts';
import { formatCount } from '../numbers.ts';
import { code, section } from '../parts.ts';
import { provenanceSettings, type Setting, settingsTable } from '../provenance.ts';

/** What a reviewer needs to tie the page to a model, and to fit it again. */
export function modelSection(model: Model, { provenance }: Metrics): Content {
  const { options, method, training, dataHash } = model;
  const settings: Setting[] = [
    ['Formula', code(options.formula ?? '')],
    ['Training rows', `${formatCount(training.rows)} fitted, of ${formatCount(training.read)} read`],
    ['Hash of the training data', code(dataHash)],
    ['Weights', options.weights ?? 'none'],
    ['Protected columns', options.protected?.join(', ') ?? 'none'],
    ['Method', method.name],
    ['Coefficients', formatCount(keptTerms(model).length)],
    ['Anchors', `${options.anchors.replaceAll(',', ', ')}: ${model.anchors.length} of 99 levels are fitted exactly`],
    ['Interpolation', options.interpolation],
    ['Score rule', options.scoreRule],
  ];
  return section('The model', settingsTable([...(provenance ? provenanceSettings(provenance) : []), ...settings]));
}
