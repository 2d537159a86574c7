import packageJson from '../../package.json' with { type: 'json' };
import { counted } from '../wording.ts';

/** What ties a report to the run that wrote it. */
export interface Provenance {
  /** When the run began, in ISO 8601 and UTC. */
  readonly date: string;
  /** Of tauscore. */
  readonly version: string;
  /** The first few. manifest.json has them all. */
  readonly inputs: readonly { readonly name: string; readonly size: number }[];
  readonly inputCount: number;
  /** The checksum in model.json. */
  readonly modelHash: string;
}

const MOST_INPUTS = 10;

export function provenanceOf(startedAt: number, inputs: Provenance['inputs'], modelHash: string): Provenance {
  return {
    date: new Date(startedAt).toISOString(),
    version: packageJson.version,
    inputs: inputs.slice(0, MOST_INPUTS).map(({ name, size }) => ({ name, size })),
    inputCount: inputs.length,
    modelHash,
  };
}

export const dateText = ({ date }: Provenance): string => `${date.slice(0, 10)} ${date.slice(11, 16)} UTC`;

/** The same in a sentence. */
export function originText(provenance: Provenance): string {
  const { version, inputs, inputCount, modelHash } = provenance;
  const names = inputs.slice(0, 2).map(({ name }) => name);
  const others = inputCount > names.length ? ` and ${counted(inputCount - names.length, 'other file')}` : '';
  return `Run on ${dateText(provenance)} by tauscore ${version}, from ${names.join(', ')}${others}, with model ${modelHash}.`;
}
