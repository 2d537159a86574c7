import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { S3Client } from '@aws-sdk/client-s3';
import type { Outputs } from '../../functions/runtime/settings.ts';
import { InputError } from '../../shared/errors.ts';
import { type AwsError, awsClient } from '../../shared/storage/aws-clients.ts';
import { NotYetReadable, type S3Store, s3Store } from '../../shared/storage/s3-store.ts';

/** The flags that say which deployment is meant. What is left out, the SDK finds as it always does. */
export interface Target {
  readonly stack: string;
  readonly construct?: string;
  readonly region?: string;
  readonly profile?: string;
}

export interface Deployment {
  readonly outputs: Outputs;
  readonly bucket: S3Store;
  /** For a client of any other service. All share one set of credentials, so a code or a sign-in is asked for once. */
  readonly clientOptions: Pick<CloudFormationClient['config'], 'region' | 'credentials' | 'sha256'>;
}

/** An output that every deployment has. What comes before it in an output's name tells constructs apart. */
const LANDMARK = 'NightlyFunction' satisfies keyof Outputs;

function outputsOf({ stack, construct }: Target, all: ReadonlyMap<string, string>): Outputs {
  const prefixes = [...all.keys()]
    .filter((name) => name.endsWith(LANDMARK))
    .map((name) => name.slice(0, -LANDMARK.length));
  const wanted = construct && `${construct.replace(/[^A-Za-z0-9]/g, '')}Tauscore`;
  const [prefix, rival] = prefixes.filter((each) => all.has(`${each}FailedRunsAlarm`) && (!wanted || each === wanted));
  if (prefix === undefined || rival !== undefined) {
    const names = prefixes.map((each) => each.replace(/Tauscore$/, '')).filter(Boolean);
    throw new InputError(
      names.length > 0
        ? `Give --construct with one of those in the stack ${stack}: ${names.join(', ')}.`
        : `The stack ${stack} lacks tauscore's outputs. Deploy this release to it, or name another with --stack.`,
    );
  }
  const own = [...all].filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(own.map(([name, value]) => [name.slice(prefix.length), value])) as unknown as Outputs;
}

export async function findDeployment(target: Target): Promise<Deployment> {
  const { profile } = target;
  const client = awsClient(CloudFormationClient, { region: target.region, profile });
  const { region, credentials, sha256 } = client.config;
  const where = await region().catch(() => {
    throw new InputError('No AWS region is set. Give --region, or set AWS_REGION or a region in your profile.');
  });
  const { Stacks } = await client.send(new DescribeStacksCommand({ StackName: target.stack })).catch((error) => {
    if (error.name !== 'ValidationError') throw error;
    throw new InputError(`There is no stack ${target.stack} in ${where}. Check --stack, --region and --profile.`);
  });
  const all = Stacks?.[0].Outputs?.map(({ OutputKey = '', OutputValue = '' }) => [OutputKey, OutputValue] as const);
  const outputs = outputsOf(target, new Map(all));
  const clientOptions = { region, credentials, sha256, profile };
  return { outputs, clientOptions, bucket: s3Store(awsClient(S3Client, clientOptions), outputs.Bucket) };
}

/** Calls a function, and waits for its answer. */
export async function invoke<Result>(
  { clientOptions }: Deployment,
  FunctionName: string,
  event: object,
): Promise<Result> {
  // The nightly function says nothing until it is done, which may be after a client's usual time-out.
  const client = awsClient(LambdaClient, { ...clientOptions, requestHandler: { connectionTimeout: 5000 } });
  const answer = await client.send(new InvokeCommand({ FunctionName, Payload: JSON.stringify(event) }));
  const result = JSON.parse(new TextDecoder().decode(answer.Payload));
  if (answer.FunctionError) throw new InputError(`The function ${FunctionName} failed: ${result.errorMessage}`);
  return result;
}

/** What AWS refused, or could not be asked, is for the user to mend. Any other error is left as it is. */
export function explained(error: unknown): unknown {
  const { name, message, operation, code } = error as AwsError;
  if (name === 'CredentialsProviderError') {
    return new InputError(`There are no AWS credentials to sign with (${message}). Sign in, or give --profile.`);
  }
  if (error instanceof NotYetReadable) return new InputError(`${message} A new bucket may take 15 minutes to settle.`);
  return operation ? new InputError(`${operation} failed with ${code ?? name}: ${message}`) : error;
}
