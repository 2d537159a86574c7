import { Duration, RemovalPolicy, Stack, Validations } from 'aws-cdk-lib';
import { AnyPrincipal, Effect, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { BlockPublicAccess, Bucket, BucketEncryption, EventType } from 'aws-cdk-lib/aws-s3';
import { SqsDestination } from 'aws-cdk-lib/aws-s3-notifications';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { WORK_DAYS } from '../functions/runtime/settings.ts';
import { DROP_SECONDS } from './roles.ts';

const PRIVATE = {
  blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
  encryption: BucketEncryption.S3_MANAGED,
  enforceSSL: true,
  removalPolicy: RemovalPolicy.RETAIN,
};

// S3 cannot send to a queue under the AWS-managed KMS key.
const QUEUE = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true };

/** The bucket, and the queue that hears of dropped files. */
export class Storage extends Construct {
  readonly bucket: Bucket;
  readonly drops: Queue;
  readonly deadLetters: Queue;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    // Whatever flags the surrounding app has, let S3 write its access logs by policy and not by ACL.
    this.node.setContext('@aws-cdk/aws-s3:serverAccessLogsUseBucketPolicy', true);
    const accessLogs = new Bucket(this, 'AccessLogs', {
      ...PRIVATE,
      lifecycleRules: [{ expiration: Duration.days(365) }],
    });
    this.bucket = new Bucket(this, 'Bucket', {
      ...PRIVATE,
      versioned: true,
      serverAccessLogsBucket: accessLogs,
      lifecycleRules: [
        { abortIncompleteMultipartUploadAfter: Duration.days(3) },
        { prefix: 'work/', expiration: Duration.days(WORK_DAYS), noncurrentVersionExpiration: Duration.days(1) },
        { prefix: 'runs/', noncurrentVersionExpiration: Duration.days(WORK_DAYS) },
      ],
    });
    this.freezeVersions();
    // Or the buckets would outlive the stack without their rules.
    for (const { policy } of [accessLogs, this.bucket]) policy?.applyRemovalPolicy(RemovalPolicy.RETAIN);

    this.deadLetters = new Queue(this, 'DeadLetters', { ...QUEUE, retentionPeriod: Duration.days(14) });
    this.drops = new Queue(this, 'Drops', {
      ...QUEUE,
      visibilityTimeout: Duration.seconds(6 * DROP_SECONDS),
      deadLetterQueue: { queue: this.deadLetters, maxReceiveCount: 10 },
    });
    this.bucket.addEventNotification(EventType.OBJECT_CREATED, new SqsDestination(this.drops), { prefix: 'incoming/' });
    this.acknowledgeNotificationHandler();
  }

  /** Nobody may overwrite, hide or delete a file of a model's version. */
  private freezeVersions(): void {
    const versions = this.bucket.arnForObjects('models/*/*/*');
    const deny = { effect: Effect.DENY, principals: [new AnyPrincipal()], resources: [versions] };
    const unconditional = { Null: { 's3:if-none-match': 'true' } };
    this.bucket.addToResourcePolicy(
      new PolicyStatement({ ...deny, actions: ['s3:PutObject'], conditions: unconditional }),
    );
    this.bucket.addToResourcePolicy(
      new PolicyStatement({ ...deny, actions: ['s3:DeleteObject', 's3:DeleteObjectVersion'] }),
    );
  }

  private acknowledgeNotificationHandler(): void {
    for (const child of Stack.of(this).node.children) {
      if (!child.node.id.startsWith('BucketNotificationsHandler')) continue;
      Validations.of(child).acknowledge({
        id: 'AwsSolutions-IAM4',
        reason: "CDK's own function, which sets the notification during deployment, uses the managed policy to log.",
      });
    }
  }
}
