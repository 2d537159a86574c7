import path from 'node:path';
import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import type { ISecurityGroup } from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import type { Setting } from '../functions/runtime/settings.ts';
import { acknowledge, NO_RESERVED_CONCURRENCY, ONE_ROLE_POLICY } from './acknowledge.ts';
import { keyUse, READ_AND_WRITE } from './encryption.ts';
import { allowAttachment } from './network.ts';
import { allow, bucketUse } from './permissions.ts';
import type { Settings } from './props.ts';
import { type FunctionName, ROLES, type Role } from './roles.ts';

export type Lambdas = Record<FunctionName, lambda.Function>;

interface LambdasProps extends Settings {
  readonly bucket: IBucket;
  readonly alarmTopic: ITopic;
  readonly eventBusArn: string;
  /** Where there is a network. */
  readonly securityGroup?: ISecurityGroup;
  /** Sets this deployment's metrics apart from another's. */
  readonly service: string;
}

// This file runs from dist/, beside the bundles.
const BUNDLES = path.join(import.meta.dirname, 'lambda');

export const provide = (fn: lambda.Function, name: Setting, value: string): void => void fn.addEnvironment(name, value);

function createIdentity(scope: Construct, role: Role, logGroup: LogGroup, props: LambdasProps): iam.Role {
  // The default role may write to every log group in the account.
  const identity = new iam.Role(scope, 'Role', { assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com') });
  logGroup.grantWrite(identity);
  allow(
    identity,
    ...bucketUse(props.bucket, role),
    { actions: ['sns:Publish'], resources: role.alerts ? [props.alarmTopic.topicArn] : [] },
    { actions: ['events:PutEvents'], resources: role.announces ? [props.eventBusArn] : [] },
    keyUse(scope, props.encryptionKey, READ_AND_WRITE, ['s3', 'logs', ...(role.alerts ? ['sns'] : [])]),
  );
  if (props.vpc) allowAttachment(identity);
  const attachment = props.vpc ? ' Lambda asks for its network permissions on every resource.' : '';
  acknowledge(identity, {
    ...ONE_ROLE_POLICY,
    'AwsSolutions-IAM5': `Portfolios and runs are named after deployment, so a grant covers a pattern of keys, tables or executions.${attachment}`,
  });
  return identity;
}

function createLambda(
  scope: Construct,
  name: string,
  role: Role,
  code: lambda.Code,
  props: LambdasProps,
): lambda.Function {
  const { logRetention: retention, encryptionKey, vpc, vpcSubnets, securityGroup } = props;
  const logGroup = new LogGroup(scope, 'Logs', { retention, encryptionKey, removalPolicy: RemovalPolicy.DESTROY });
  const fn = new lambda.Function(scope, 'Function', {
    description: `tauscore: ${role.description}`,
    runtime: lambda.Runtime.NODEJS_26_X,
    architecture: lambda.Architecture.ARM_64,
    code,
    handler: `${name}.handler`,
    memorySize: role.megabytes ?? props.memorySize,
    timeout: Duration.seconds(role.seconds),
    role: createIdentity(scope, role, logGroup, props),
    logGroup,
    environment: { POWERTOOLS_SERVICE_NAME: props.service },
    ...(securityGroup && { vpc, vpcSubnets, securityGroups: [securityGroup] }),
  });
  acknowledge(fn, {
    ...NO_RESERVED_CONCURRENCY,
    'AwsSolutions-L1':
      'The runtime is the Node version that the bundles are tested on, and moves with a release of tauscore.',
    'NIST.800.53.R5-LambdaDLQ':
      role.ifEventIsLost ?? "Its caller waits for its answer, and a function's dead-letter queue takes no such call.",
  });
  provide(fn, 'BUCKET', props.bucket.bucketName);
  if (role.alerts) provide(fn, 'ALARM_TOPIC_ARN', props.alarmTopic.topicArn);
  if (role.announces) provide(fn, 'EVENT_BUS_ARN', props.eventBusArn);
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
