import path from 'node:path';
import { Duration, RemovalPolicy, Validations } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import type { Setting } from '../functions/runtime/settings.ts';
import type { Settings } from './props.ts';
import { type FunctionName, ROLES, type Role } from './roles.ts';

export type Lambdas = Record<FunctionName, lambda.Function>;

interface LambdasProps extends Settings {
  readonly bucket: IBucket;
  readonly alarmTopic: ITopic;
  /** Sets this deployment's metrics apart from another's. */
  readonly service: string;
}

// This file runs from dist/, beside the bundles.
const BUNDLES = path.join(import.meta.dirname, 'lambda');

export const provide = (fn: lambda.Function, name: Setting, value: string): void => void fn.addEnvironment(name, value);

export function allow(fn: lambda.IFunction, actions: string[], resources: string[], conditions?: iam.Conditions): void {
  if (resources.length > 0) fn.addToRolePolicy(new iam.PolicyStatement({ actions, resources, conditions }));
}

function grantKeys(fn: lambda.Function, bucket: IBucket, { reads, lists = [], writes = [], deletes = [] }: Role): void {
  const arns = (patterns: readonly string[]): string[] => patterns.map((pattern) => bucket.arnForObjects(pattern));
  allow(fn, ['s3:GetObject', 's3:GetObjectVersion'], arns(reads));
  // Listing a key is how the store tells a missing one from a forbidden one.
  allow(fn, ['s3:ListBucket'], [bucket.bucketArn], { StringLike: { 's3:prefix': [...reads, ...lists] } });
  allow(fn, ['s3:PutObject', 's3:AbortMultipartUpload'], arns(writes));
  allow(fn, ['s3:DeleteObject'], arns(deletes));
}

function createLambda(
  scope: Construct,
  name: string,
  role: Role,
  code: lambda.Code,
  props: LambdasProps,
): lambda.Function {
  const logGroup = new LogGroup(scope, 'Logs', { retention: props.logRetention, removalPolicy: RemovalPolicy.DESTROY });
  // The default role may write to every log group in the account.
  const identity = new iam.Role(scope, 'Role', { assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com') });
  logGroup.grantWrite(identity);
  Validations.of(identity).acknowledge({
    id: 'AwsSolutions-IAM5',
    reason: 'Portfolios and runs are named after deployment, so a grant covers a pattern of keys or executions.',
  });
  const fn = new lambda.Function(scope, 'Function', {
    description: `tauscore: ${role.description}`,
    runtime: lambda.Runtime.NODEJS_24_X,
    architecture: lambda.Architecture.ARM_64,
    code,
    handler: `${name}.handler`,
    memorySize: role.megabytes ?? props.memorySize,
    timeout: Duration.seconds(role.seconds),
    role: identity,
    logGroup,
    environment: { POWERTOOLS_SERVICE_NAME: props.service },
  });
  Validations.of(fn).acknowledge({
    id: 'AwsSolutions-L1',
    reason: 'The runtime is the Node version that the bundles are tested on, and moves with a release of tauscore.',
  });
  provide(fn, 'BUCKET', props.bucket.bucketName);
  grantKeys(fn, props.bucket, role);
  if (role.alerts) {
    provide(fn, 'ALARM_TOPIC_ARN', props.alarmTopic.topicArn);
    allow(fn, ['sns:Publish'], [props.alarmTopic.topicArn]);
  }
  return fn;
}

/** One function for each handler, with its own role and log group. */
export function createLambdas(scope: Construct, props: LambdasProps): Lambdas {
  const code = lambda.Code.fromAsset(BUNDLES);
  const entries = Object.entries(ROLES).map(([name, role]) => [
    name,
    createLambda(new Construct(scope, name), name, role, code, props),
  ]);
  return Object.fromEntries(entries);
}
