import { Duration, Fn, RemovalPolicy, type Stack } from 'aws-cdk-lib';
import { Subnet, Vpc } from 'aws-cdk-lib/aws-ec2';
import { type IKey, Key } from 'aws-cdk-lib/aws-kms';
import { Bucket, type IBucket } from 'aws-cdk-lib/aws-s3';
import type { TauscoreProps } from './props.ts';

/** From `cdk deploy -c name=value`, or the context in cdk.json, where `a.b` may also be written as an object. */
function textOf({ node }: Stack, name: string): string | undefined {
  const [group, member] = name.split('.');
  const value = node.tryGetContext(name) ?? (member && node.tryGetContext(group)?.[member]);
  return value === undefined ? undefined : String(value);
}

function keyOf(stack: Stack, arn: string): IKey {
  if (/^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/[\w-]+$/.test(arn)) return Key.fromKeyArn(stack, 'Key', arn);
  if (arn !== 'new')
    throw new Error(`encryptionKey is "${arn}". Give a key's ARN, or "new" for the stack to make one.`);
  // The bucket outlives the stack, and is of no use without its key.
  return new Key(stack, 'Key', {
    description: 'tauscore',
    enableKeyRotation: true,
    removalPolicy: RemovalPolicy.RETAIN,
  });
}

/** By ids alone, so that synthesis needs no credentials. */
function networkOf(stack: Stack): Pick<TauscoreProps, 'vpc' | 'vpcSubnets'> {
  const [vpcId, subnetIds] = [textOf(stack, 'vpc'), textOf(stack, 'vpcSubnets')];
  if (vpcId === undefined && subnetIds === undefined) return {};
  if (!vpcId || !subnetIds) throw new Error('Give both -c vpc=vpc-… and -c vpcSubnets=subnet-…,subnet-….');
  return {
    vpc: Vpc.fromVpcAttributes(stack, 'Vpc', { vpcId, availabilityZones: Fn.getAzs() }),
    vpcSubnets: { subnets: subnetIds.split(',').map((id) => Subnet.fromSubnetId(stack, id.trim(), id.trim())) },
  };
}

function yesOrNo(name: string, text: string): boolean {
  if (text !== 'true' && text !== 'false') throw new Error(`${name} is "${text}". Give true or false.`);
  return text === 'true';
}

/** The props that the settings of `cdk deploy` stand for. */
export function propsFromContext(stack: Stack): TauscoreProps<IBucket> {
  const read = <Value>(name: string, parse: (text: string) => Value): Value | undefined => {
    const text = textOf(stack, name);
    return text === undefined ? undefined : parse(text);
  };
  const days = (text: string): Duration => Duration.days(Number(text));
  for (const group of ['retention', 'throttle']) {
    if (typeof (stack.node.tryGetContext(group) ?? {}) === 'object') continue;
    throw new Error(`${group} has several parts. Set each by its name: see docs/deploy.md.`);
  }
  return {
    nightlyAt: read('nightlyAt', String),
    timeZone: read('timeZone', String),
    alarmEmail: read('alarmEmail', String),
    maxConcurrency: read('maxConcurrency', Number),
    concurrentDrops: read('concurrentDrops', Number),
    memorySize: read('memorySize', Number),
    logRetention: read('logRetention', Number),
    encryptionKey: read('encryptionKey', (arn) => keyOf(stack, arn)),
    ...networkOf(stack),
    bucket: read('bucket', (name) => Bucket.fromBucketName(stack, 'KeptBucket', name)),
    api: read('api', (text) => yesOrNo('api', text)),
    throttle: { rateLimit: read('throttle.rateLimit', Number), burstLimit: read('throttle.burstLimit', Number) },
    retention: {
      inputs: read('retention.inputs', days),
      oldVersions: read('retention.oldVersions', days),
      results: read('retention.results', days),
    },
    athenaDatabase: read('athenaDatabase', (name) => name !== 'false' && name),
  };
}
