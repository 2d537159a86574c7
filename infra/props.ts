import type { Duration } from 'aws-cdk-lib';
import type { IVpc, SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Bucket, IBucket } from 'aws-cdk-lib/aws-s3';
import { WORK_DAYS } from '../functions/runtime/settings.ts';
import { isSkippedTime, isTimeZone } from './time-zones.ts';

/** How long the bucket keeps drivers' data, in whole days. What is left out is kept for good. */
export interface Retention {
  /** Files under incoming/. The book and the driver table stay until you replace them. */
  readonly inputs?: Duration;
  /**
   * Inputs and results that were replaced, were deleted or have expired.
   * @default - 14 days under a prefix that expires, and otherwise for good
   */
  readonly oldVersions?: Duration;
  /** Results and run records. At least 14 days. */
  readonly results?: Duration;
}

/** A limit on each route of the API. Requests past it are answered 429. */
export interface Throttle {
  /** Requests a second. */
  readonly rateLimit?: number;
  /**
   * Requests at once.
   * @default - `rateLimit`, rounded up
   */
  readonly burstLimit?: number;
}

export interface TauscoreProps<Store extends IBucket = Bucket> {
  /**
   * When the nightly runs start, as HH:MM in `timeZone`.
   * @default '04:00'
   */
  readonly nightlyAt?: string;
  /**
   * An IANA name, such as Europe/Madrid.
   * @default 'UTC'
   */
  readonly timeZone?: string;
  /**
   * How many functions one run invokes at once, from 1 to 40. A new account may allow only 10 in all.
   * @default 6
   */
  readonly maxConcurrency?: number;
  /**
   * How many of one portfolio's drops run at once. The others wait their turn.
   * @default 1
   */
  readonly concurrentDrops?: number;
  /**
   * Megabytes for each function that holds rows. A new account may allow no more than the default.
   * @default 3008
   */
  readonly memorySize?: number;
  /** @default RetentionDays.THREE_MONTHS */
  readonly logRetention?: RetentionDays;
  /**
   * An address to subscribe to the alarm topic.
   * @default - none
   */
  readonly alarmEmail?: string;
  /**
   * Where runs are announced.
   * @default - the account's default bus
   */
  readonly eventBus?: IEventBus;
  /**
   * Encrypts the data bucket, the queues, the topic and the logs. Its policy must let the account's IAM policies grant it.
   * @default - keys that AWS manages, and none for the topic
   */
  readonly encryptionKey?: IKey;
  /**
   * The network that the functions run in. It must reach S3, Step Functions, SNS, EventBridge and Glue.
   * @default - none
   */
  readonly vpc?: IVpc;
  /** @default - the private subnets of `vpc` */
  readonly vpcSubnets?: SubnetSelection;
  /**
   * A versioned bucket that an earlier stack left behind. Its policy, encryption and lifecycle rules stay as they are.
   * @default - a new bucket
   */
  readonly bucket?: Store;
  /**
   * False leaves out the HTTP API, which cannot be private. Callers then invoke its functions through Lambda.
   * @default true
   */
  readonly api?: boolean;
  /** @default - the account's limit */
  readonly throttle?: Throttle;
  /** @default - everything is kept */
  readonly retention?: Retention;
  /**
   * The name of the Glue database to make for Athena, or false for none.
   * @default - `tauscore_` and eight characters
   */
  readonly athenaDatabase?: string | false;
}

const DEFAULTS = {
  nightlyAt: '04:00',
  timeZone: 'UTC',
  maxConcurrency: 6,
  concurrentDrops: 1,
  memorySize: 3008,
  logRetention: RetentionDays.THREE_MONTHS,
  api: true,
} satisfies TauscoreProps;

export type Settings = TauscoreProps<IBucket> & Required<Pick<TauscoreProps, keyof typeof DEFAULTS>>;

const isWithin = (value: number, least: number, most: number): boolean =>
  Number.isInteger(value) && value >= least && value <= most;

function* scheduleProblems({ nightlyAt, timeZone }: Settings): Generator<string> {
  const isTime = /^([01]\d|2[0-3]):[0-5]\d$/.test(nightlyAt);
  if (!isTime) yield `nightlyAt is "${nightlyAt}". Give a time of day as HH:MM, such as 04:00.`;
  if (!isTimeZone(timeZone))
    yield `timeZone is "${timeZone}". Give an IANA name with its capitals, such as Europe/Madrid.`;
  else if (isTime && isSkippedTime(nightlyAt, timeZone)) {
    yield `Daylight saving skips ${nightlyAt} in ${timeZone}, so one night a year would have no run. Pick another time.`;
  }
}

function* sizeProblems({ maxConcurrency, concurrentDrops, memorySize, logRetention }: Settings): Generator<string> {
  if (!isWithin(maxConcurrency, 1, 40)) yield `maxConcurrency is ${maxConcurrency}. Give a whole number from 1 to 40.`;
  if (!isWithin(concurrentDrops, 1, 40))
    yield `concurrentDrops is ${concurrentDrops}. Give a whole number from 1 to 40.`;
  if (!isWithin(memorySize, 512, 10_240)) yield `memorySize is ${memorySize}. Give megabytes from 512 to 10240.`;
  if (!(logRetention in RetentionDays)) yield `logRetention is ${logRetention}. Give days that CloudWatch Logs offers.`;
}

function* storageProblems({ retention = {}, bucket, athenaDatabase }: Settings): Generator<string> {
  for (const [name, duration] of Object.entries<Duration | undefined>({ ...retention })) {
    if (!duration) continue;
    // A run's record must last for as long as the run can be released or redriven.
    const [days, least] = [duration.toDays({ integral: false }), name === 'results' ? WORK_DAYS : 1];
    if (bucket)
      yield `retention.${name} cannot be set on a bucket that the stack does not own. Edit its lifecycle rules.`;
    else if (!isWithin(days, least, Infinity))
      yield `retention.${name} is ${days} days. Give whole days, ${least} or more.`;
  }
  if (typeof athenaDatabase === 'string' && !/^[a-z][a-z0-9_]{0,254}$/.test(athenaDatabase)) {
    yield `athenaDatabase is "${athenaDatabase}". Give lower-case letters, digits and underscores.`;
  }
}

function* accessProblems({ api, throttle = {}, vpc, vpcSubnets }: Settings): Generator<string> {
  if (vpcSubnets && !vpc) yield 'vpcSubnets are subnets of vpc, so give that too.';
  const { rateLimit, burstLimit } = throttle;
  if (rateLimit === undefined && burstLimit === undefined) return;
  if (!api) yield 'throttle is a limit on the API, and api is false. Leave one of them out.';
  if (!(rateLimit && rateLimit > 0)) yield `throttle.rateLimit is ${rateLimit}. Give requests a second, above 0.`;
  if (burstLimit !== undefined && !isWithin(burstLimit, 1, Infinity)) {
    yield `throttle.burstLimit is ${burstLimit}. Give a whole number, 1 or more.`;
  }
}

/** Fills in the defaults, and reports every invalid prop at once. */
export function settingsOf(props: TauscoreProps<IBucket>): Settings {
  const given = Object.entries(props).filter(([, value]) => value !== undefined);
  const settings: Settings = { ...DEFAULTS, ...Object.fromEntries(given) };
  const checks = [scheduleProblems, sizeProblems, storageProblems, accessProblems];
  const problems = checks.flatMap((check) => [...check(settings)]);
  if (problems.length > 0) throw new Error(problems.join('\n'));
  return settings;
}
