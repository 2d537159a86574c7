import { methodOf, type Options } from '../config/options.ts';
import { variableName } from '../config/variable.ts';
import { counted, whole } from '../wording.ts';
import { WILD } from './encoding/acceptance.ts';
import type { Encoding } from './encoding/encoding.ts';
import type { CountStage, FirstStage, MassStage } from './first-stage/stage.ts';
import type { Model } from './model.ts';

type Rejections = readonly { readonly column: string; readonly reason: string; readonly rows: number }[];

const from = (column: string, origin: number): string => (origin === 0 ? column : `${column} - ${origin}`);

export const countName = ({ response }: Encoding, { least, step }: CountStage): string =>
  step === 1 ? from(response.column, least) : `${from(response.column, least)}, in steps of ${step}`;

export const massValues = ({ floor, cap }: MassStage): number[] => [floor, cap].flatMap((mass) => mass?.value ?? []);

/** What the anchors are quantiles of, and so what their coefficients are in. */
export function anchorScaleOf(encoding: Encoding): string {
  const { response, stage } = encoding;
  if (!stage) return variableName(response);
  if (stage.kind === 'count') return `the normal score of ${response.column}`;
  const amount = from(response.column, stage.origin);
  if (stage.scale === 'logit')
    return `log(${stage.origin ? `(${amount})` : amount} / (${stage.cap?.value} - ${response.column}))`;
  return stage.scale === 'identity' ? amount : `${stage.scale}(${amount})`;
}

function stageSentence(encoding: Encoding, stage: FirstStage): string {
  const { column } = encoding.response;
  if (stage.kind === 'masses') {
    const values = massValues(stage).join(' or ');
    return `Many drivers have ${column} at ${values}. Logistic regression gives that chance, and the anchors are fitted to ${anchorScaleOf(encoding)} of the others.`;
  }
  const details = stage.never ? ', with a share of drivers who never have any,' : '';
  const cap = stage.cap === undefined ? '' : ` Counts tie at the cap of ${stage.cap}.`;
  return `${column} is a count${stage.step === 1 ? '' : ` in steps of ${stage.step}`}. A negative binomial${details} gives each driver a normal score, and the anchors are fitted to that.${cap}`;
}

/** How a model differs from the formula as written, a sentence for each way. */
function adjustmentsOf(encoding: Encoding, rejections: Rejections): string[] {
  const shifted = encoding.variables.flatMap((variable) => {
    if (variable.kind !== 'category' || !variable.coded) return [];
    const own = variable.coded.length > 1 ? ` The largest ${variable.coded.length} also keep their own columns.` : '';
    return `Each of the ${whole(variable.categories.length)} categories of ${variable.column} has a shift, weighted by its credibility, as some are too thin for columns of their own.${own}`;
  });
  const wild = rejections
    .filter(({ reason }) => reason === WILD)
    .map(
      ({ column, rows }) =>
        `${column} is far beyond every other value in ${counted(rows, 'row')}, rejected so as not to sway the fit.`,
    );
  return [...(encoding.stage ? [stageSentence(encoding, encoding.stage)] : []), ...shifted, ...wild];
}

export function methodRecord(options: Options, encoding: Encoding, rejections: Rejections): Model['method'] {
  return { name: methodOf(options), scale: anchorScaleOf(encoding), adjustments: adjustmentsOf(encoding, rejections) };
}

/** What a person is told of a model's method. */
export function methodLines({ name, adjustments }: Model['method']): string[] {
  if (adjustments.length === 0) return [`Method: ${name}, which fitted the formula as written.`];
  return [`Method: ${name}.`, ...adjustments.map((adjustment) => `  - ${adjustment}`)];
}
