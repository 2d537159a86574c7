import { CfnOutput, Names, Stack } from 'aws-cdk-lib';
import type { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import type { SecurityGroup } from 'aws-cdk-lib/aws-ec2';
import { EventBus } from 'aws-cdk-lib/aws-events';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { Bucket, IBucket } from 'aws-cdk-lib/aws-s3';
import type { Topic } from 'aws-cdk-lib/aws-sns';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import type { Outputs } from '../functions/runtime/settings.ts';
import { createAlarmTopic } from './alarm-topic.ts';
import { createDatabase, tableUse } from './athena.ts';
import { admitServices } from './encryption.ts';
import { approver, patternOf, type Resources, reader, scoringApp, uploader } from './grants.ts';
import { createHttpApi } from './http-api.ts';
import { createLambdas, provide } from './lambdas.ts';
import { Monitoring } from './monitoring.ts';
import { createSecurityGroup } from './network.ts';
import { allow } from './permissions.ts';
import { settingsOf, type TauscoreProps } from './props.ts';
import { Storage } from './storage.ts';
import { Triggers } from './triggers.ts';
import { Workflow } from './workflow.ts';

/** Scores dropped files, scores each portfolio nightly, and serves refits, model versions and instant scores. */
export class Tauscore<Store extends IBucket = Bucket> extends Construct {
  /** The one in the props, or else the construct's own. */
  readonly bucket: Store;
  readonly stateMachine: StateMachine;
  readonly alarmTopic: Topic;
  /** Notifications of dropped files that could not start a run. */
  readonly deadLetterQueue: Queue;
  /** Invoke it to run a night again. */
  readonly nightlyFunction: IFunction;
  /** The functions' own, where there is a `vpc`. */
  readonly securityGroup?: SecurityGroup;
  /** What `tauscore cloud` looks for. Each one's logical id is the construct's path, `Tauscore`, and its name. */
  readonly outputs: ReadonlyMap<string, CfnOutput>;
  private readonly resources: Resources;

  constructor(scope: Construct, id: string, props: TauscoreProps<Store> = {}) {
    super(scope, id);
    const settings = settingsOf(props);
    const { encryptionKey, vpc, athenaDatabase } = settings;
    const service = Names.uniqueResourceName(this, { maxLength: 64, separator: '-' });
    if (encryptionKey) admitServices(this, encryptionKey);

    const storage = new Storage(this, 'Storage', settings);
    const { bucket } = storage;
    const alarmTopic = createAlarmTopic(this, settings);
    const { eventBusArn } = settings.eventBus ?? EventBus.fromEventBusName(this, 'DefaultBus', 'default');
    const securityGroup = vpc && createSecurityGroup(this, vpc);
    const lambdas = createLambdas(this, { ...settings, bucket, alarmTopic, eventBusArn, securityGroup, service });
    const { stateMachine } = new Workflow(this, 'Workflow', lambdas, settings.maxConcurrency);
    new Triggers(this, 'Triggers', { ...settings, lambdas, drops: storage.drops, stateMachine });
    const api = settings.api ? createHttpApi(this, lambdas, settings, service) : undefined;
    const { alarms } = new Monitoring(this, 'Monitoring', { alarmTopic, stateMachine, storage, api, lambdas, service });

    const database = athenaDatabase === false ? undefined : createDatabase(this, athenaDatabase);
    if (database) provide(lambdas.deliver, 'ATHENA_DATABASE', database);
    allow(lambdas.deliver, tableUse(this, database, ['glue:GetTable', 'glue:CreateTable', 'glue:UpdateTable']));

    this.bucket = bucket as Store;
    this.stateMachine = stateMachine;
    this.alarmTopic = alarmTopic;
    this.deadLetterQueue = storage.deadLetters;
    this.nightlyFunction = lambdas.nightly;
    this.securityGroup = securityGroup;
    this.resources = { scope: this, bucket, lambdas, encryptionKey, api, database };
    this.outputs = this.createOutputs({
      Bucket: bucket.bucketName,
      ApiUrl: api?.apiEndpoint,
      ApiFunction: api ? undefined : lambdas.api.functionName,
      InstantFunction: api ? undefined : lambdas.instant.functionName,
      StateMachineArn: stateMachine.stateMachineArn,
      AlarmTopicArn: alarmTopic.topicArn,
      FailedRunsAlarm: alarms.FailedRuns.alarmName,
      DeadLetterQueueArn: storage.deadLetters.queueArn,
      NightlyFunction: lambdas.nightly.functionName,
      AthenaDatabase: database,
    });
  }

  get api(): HttpApi {
    if (!this.resources.api) throw new Error(`${this.node.path} was made with api: false.`);
    return this.resources.api;
  }

  /** Drop files, and replace the book and the driver table. Without a portfolio, each grant covers them all. */
  grantUpload(grantee: IGrantable, portfolio?: string): void {
    allow(grantee, ...uploader(this.resources, patternOf(portfolio)));
  }

  /** Read published results, model versions, runs and the Athena table. */
  grantRead(grantee: IGrantable, portfolio?: string): void {
    allow(grantee, ...reader(this.resources, patternOf(portfolio)));
  }

  /** Read, and also change the config, see held results, refit, promote, release and redrive. */
  grantApprove(grantee: IGrantable, portfolio?: string): void {
    allow(grantee, ...approver(this.resources, patternOf(portfolio)));
  }

  /** Ask for instant scores, and nothing else. */
  grantScore(grantee: IGrantable, portfolio?: string): void {
    allow(grantee, ...scoringApp(this.resources, patternOf(portfolio)));
  }

  private createOutputs(values: Outputs): Map<string, CfnOutput> {
    const path = this.node.path.slice(Stack.of(this).node.path.length).replace(/[^A-Za-z0-9]/g, '');
    const outputs = new Map<string, CfnOutput>();
    for (const [name, value] of Object.entries(values)) {
      if (!value) continue;
      const output = new CfnOutput(this, `${name}Output`, { value });
      output.overrideLogicalId(`${path}Tauscore${name}`);
      outputs.set(name, output);
    }
    return outputs;
  }
}
