import { Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { AnyPrincipal, Effect, PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import {
  BlockPublicAccess,
  Bucket,
  BucketEncryption,
  BucketNotificationDestinationType,
  EventType,
  type IBucket,
} from 'aws-cdk-lib/aws-s3';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { acknowledge, NO_RESERVED_CONCURRENCY, ONE_ROLE_POLICY } from './acknowledge.ts';
import { lifecycleOf } from './lifecycle.ts';
import type { Settings } from './props.ts';
import { DROP_SECONDS } from './roles.ts';

const PRIVATE = {
  blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
  encryption: BucketEncryption.S3_MANAGED,
  enforceSSL: true,
  versioned: true,
  removalPolicy: RemovalPolicy.RETAIN,
};

const NO_REPLICA = {
  'NIST.800.53.R5-S3BucketReplicationEnabled':
    "A replica is a second copy of drivers' data to place and to erase, so that is left to the bucket's owner.",
};

/** Nobody may overwrite, hide or delete a file of a model's version. */
function freezeVersions(bucket: Bucket): void {
  const versions = bucket.arnForObjects('models/*/*/*');
  const deny = { effect: Effect.DENY, principals: [new AnyPrincipal()], resources: [versions] };
  const unconditional = { Null: { 's3:if-none-match': 'true' } };
  bucket.addToResourcePolicy(new PolicyStatement({ ...deny, actions: ['s3:PutObject'], conditions: unconditional }));
  bucket.addToResourcePolicy(new PolicyStatement({ ...deny, actions: ['s3:DeleteObject', 's3:DeleteObjectVersion'] }));
}

/** The bucket, and the queue that hears of dropped files. */
export class Storage extends Construct {
  readonly bucket: IBucket;
  readonly drops: Queue;
  readonly deadLetters: Queue;

  constructor(scope: Construct, id: string, settings: Settings) {
    super(scope, id);
    // Whatever flags the surrounding app has, let S3 write its access logs by policy and not by ACL.
    this.node.setContext('@aws-cdk/aws-s3:serverAccessLogsUseBucketPolicy', true);
    this.bucket = settings.bucket ?? this.createBucket(settings);

    // S3 cannot send to a queue under the AWS-managed KMS key.
    const encryption = settings.encryptionKey ? QueueEncryption.KMS : QueueEncryption.SQS_MANAGED;
    const queue = { encryption, encryptionMasterKey: settings.encryptionKey, enforceSSL: true };
    this.deadLetters = new Queue(this, 'DeadLetters', { ...queue, retentionPeriod: Duration.days(14) });
    this.drops = new Queue(this, 'Drops', {
      ...queue,
      visibilityTimeout: Duration.seconds(6 * DROP_SECONDS),
      deadLetterQueue: { queue: this.deadLetters, maxReceiveCount: 10 },
    });
    this.notifyOfDrops();
  }

  private createBucket({ encryptionKey, retention }: Settings): Bucket {
    const accessLogs = new Bucket(this, 'AccessLogs', {
      ...PRIVATE,
      lifecycleRules: [{ expiration: Duration.days(365), noncurrentVersionExpiration: Duration.days(1) }],
    });
    acknowledge(accessLogs, {
      ...NO_REPLICA,
      'NIST.800.53.R5-S3DefaultEncryptionKMS': 'S3 delivers access logs only to a bucket under S3-managed keys.',
    });
    const bucket = new Bucket(this, 'Bucket', {
      ...PRIVATE,
      ...(encryptionKey && { encryption: BucketEncryption.KMS, encryptionKey, bucketKeyEnabled: true }),
      serverAccessLogsBucket: accessLogs,
      lifecycleRules: lifecycleOf(retention),
    });
    acknowledge(bucket, NO_REPLICA);
    freezeVersions(bucket);
    // Or the buckets would outlive the stack without their rules.
    for (const { policy } of [accessLogs, bucket]) policy?.applyRemovalPolicy(RemovalPolicy.RETAIN);
    return bucket;
  }

  /** Not by CDK's SqsDestination, which opens the queue's key to every bucket in any account. */
  private notifyOfDrops(): void {
    const { bucket, drops } = this;
    drops.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal('s3.amazonaws.com')],
        actions: ['sqs:SendMessage', 'sqs:GetQueueAttributes', 'sqs:GetQueueUrl'],
        resources: [drops.queueArn],
        conditions: { ArnLike: { 'aws:SourceArn': bucket.bucketArn } },
      }),
    );
    const queue = { type: BucketNotificationDestinationType.QUEUE, arn: drops.queueArn, dependencies: [drops] };
    bucket.addEventNotification(EventType.OBJECT_CREATED, { bind: () => queue }, { prefix: 'incoming/' });

    acknowledge(bucket.node.findChild('Notifications'), ONE_ROLE_POLICY);
    for (const child of Stack.of(this).node.children) {
      if (!child.node.id.startsWith('BucketNotificationsHandler')) continue;
      const what = "CDK's own function, which sets the notification during deployment,";
      acknowledge(child, {
        ...ONE_ROLE_POLICY,
        ...NO_RESERVED_CONCURRENCY,
        'AwsSolutions-IAM4': `${what} uses the managed policy to log.`,
        'NIST.800.53.R5-LambdaInsideVPC': `${what} may read no object, and takes no network.`,
        'NIST.800.53.R5-LambdaDLQ': `${what} fails the deployment if it fails.`,
      });
    }
  }
}
