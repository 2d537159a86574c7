import { counted } from '../../wording.ts';
import { dateText, type Provenance } from '../provenance.ts';
import { type Content, type Html, html } from './html.ts';
import { code, table } from './parts.ts';

export type Setting = readonly [name: string, value: Content];

export const settingsTable = (settings: readonly Setting[]): Html =>
  table(settings, [
    { heading: 'Item', cell: ([name]) => name, text: true },
    { heading: 'Value', cell: ([, value]) => value, text: true },
  ]);

export function provenanceSettings(provenance: Provenance): Setting[] {
  const { version, inputs, inputCount, modelHash } = provenance;
  const files = inputs.map(({ name, size }) => html`<div>${code(name)} (${counted(size, 'byte')})</div>`);
  return [
    ['Date of the run', dateText(provenance)],
    ['Version', `tauscore ${version}`],
    [
      'Inputs',
      [files, inputCount > inputs.length && `and ${inputCount - inputs.length} more, listed in manifest.json`],
    ],
    ['Hash of the model', code(modelHash)],
  ];
}
