import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { ACCOUNT, OFFLINE, REGION } from './offline.ts';

export const ROOT = path.resolve(import.meta.dirname, '../../..');

// biome-ignore lint/suspicious/noExplicitAny: CloudFormation's JSON, read loosely.
export type Json = any;

export interface Resource {
  readonly id: string;
  readonly type: string;
  /** What Ref gives. */
  readonly name: string;
  readonly arn: string;
  /** With every reference replaced by its value. */
  readonly properties: Json;
}

export interface Template {
  all(type: string): Resource[];
  one(type: string, test?: (resource: Resource) => boolean): Resource;
  /** The folder that a function's Code was zipped from. */
  assetFolder(s3Key: string): string;
  /** Without the construct's path, where their names have one. */
  readonly outputs: Record<string, string>;
  readonly stackOutputs: readonly [name: string, value: string][];
}

export const STACK_ARN = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/Tauscore/1`;

function identify(id: string, { Type: type, Properties }: Json): { name: string; arn: string } {
  const arn = (service: string, rest: string) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${rest}`;
  const byArn = (value: string) => ({ name: value, arn: value });
  if (type === 'AWS::S3::Bucket') return { name: id.toLowerCase(), arn: `arn:aws:s3:::${id.toLowerCase()}` };
  if (type === 'AWS::Glue::Database') return { name: Properties.DatabaseInput.Name, arn: '' };
  if (type === 'AWS::SNS::Topic') return byArn(arn('sns', id));
  if (type === 'AWS::StepFunctions::StateMachine') return byArn(arn('states', `stateMachine:${id}`));
  const service = type.split('::')[1].toLowerCase();
  return { name: id, arn: arn(service, service === 'lambda' ? `function:${id}` : id) };
}

function resolver(resources: Json): (value: Json) => Json {
  const pseudo: Json = {
    'AWS::AccountId': ACCOUNT,
    'AWS::Region': REGION,
    'AWS::Partition': 'aws',
    'AWS::StackId': STACK_ARN,
  };
  const attribute = ([id, name]: string[]) => (name === 'Arn' ? identify(id, resources[id]).arn : id);
  return function resolve(value): Json {
    if (Array.isArray(value)) return value.map(resolve);
    if (typeof value !== 'object' || value === null) return value;
    if (value.Ref) return pseudo[value.Ref] ?? identify(value.Ref, resources[value.Ref]).name;
    if (value['Fn::GetAtt']) return attribute(value['Fn::GetAtt']);
    if (value['Fn::Join']) return resolve(value['Fn::Join'][1]).join(value['Fn::Join'][0]);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(item)]));
  };
}

function templateOf({ Resources, Outputs }: Json, assets: Json): Template {
  const resolve = resolver(Resources);
  const resources: Resource[] = Object.entries<Json>(Resources).map(([id, { Type, Properties = {} }]) => ({
    id,
    type: Type,
    ...identify(id, { Type, Properties }),
    properties: resolve(Properties),
  }));
  const outputs = Object.entries<Json>(Outputs).map(([name, { Value }]): [string, string] => [name, resolve(Value)]);
  const all = (type: string) => resources.filter((resource) => resource.type === type);
  return {
    all,
    one(type, test = () => true) {
      const found = all(type).filter(test);
      if (found.length !== 1) throw new Error(`The template has ${found.length} such ${type}, not one.`);
      return found[0];
    },
    assetFolder: (s3Key) => assets.files[path.parse(s3Key).name].source.path,
    outputs: Object.fromEntries(outputs.map(([name, value]) => [name.replace(/^.*Tauscore/, ''), value])),
    stackOutputs: outputs,
  };
}

/** Runs an app, by default cdk.json's, as `cdk deploy -c name=value` would. Needs `npm run build` first. */
export async function synthesize(context: object = {}, script?: string): Promise<Template> {
  const read = async (...file: string[]) => JSON.parse(await readFile(path.join(...file), 'utf8'));
  const [, ...app] = (await read(ROOT, 'cdk.json')).app.split(' ');
  const outdir = await mkdtemp(path.join(tmpdir(), 'tauscore-synth-'));
  try {
    const CDK_CONTEXT_JSON = JSON.stringify({ ...context, 'aws:cdk:disable-asset-staging': true });
    // Validation takes seconds, and has a test of its own.
    const env = { ...OFFLINE, CDK_OUTDIR: outdir, CDK_CONTEXT_JSON, CDK_VALIDATION: 'false' };
    await promisify(execFile)(process.execPath, script ? [script] : app, { cwd: ROOT, env });
    return templateOf(await read(outdir, 'Tauscore.template.json'), await read(outdir, 'Tauscore.assets.json'));
  } finally {
    await rm(outdir, { recursive: true, force: true });
  }
}
