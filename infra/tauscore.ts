import { Names } from 'aws-cdk-lib';
import type { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import { EventBus } from 'aws-cdk-lib/aws-events';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { Bucket } from 'aws-cdk-lib/aws-s3';
import type { Topic } from 'aws-cdk-lib/aws-sns';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { createAlarmTopic } from './alarm-topic.ts';
import { createHttpApi } from './http-api.ts';
import { allow, createLambdas, provide } from './lambdas.ts';
import { Monitoring } from './monitoring.ts';
import { settingsOf, type TauscoreProps } from './props.ts';
import { Storage } from './storage.ts';
import { Triggers } from './triggers.ts';
import { Workflow } from './workflow.ts';

/** Scores dropped files, scores each portfolio nightly, and serves refits, model versions and instant scores. */
export class Tauscore extends Construct {
  readonly bucket: Bucket;
  readonly api: HttpApi;
  readonly stateMachine: StateMachine;
  readonly alarmTopic: Topic;
  /** Notifications of dropped files that could not start a run. */
  readonly deadLetterQueue: Queue;
  /** Invoke it to run a night again. */
  readonly nightlyFunction: IFunction;

  constructor(scope: Construct, id: string, props: TauscoreProps = {}) {
    super(scope, id);
    const settings = settingsOf(props);
    const service = Names.uniqueResourceName(this, { maxLength: 64, separator: '-' });

    const storage = new Storage(this, 'Storage');
    const alarmTopic = createAlarmTopic(this, props.alarmEmail);
    const lambdas = createLambdas(this, { ...settings, bucket: storage.bucket, alarmTopic, service });
    const { stateMachine } = new Workflow(this, 'Workflow', lambdas, settings.maxConcurrency);
    new Triggers(this, 'Triggers', { ...settings, lambdas, drops: storage.drops, stateMachine });
    const api = createHttpApi(this, lambdas, settings.logRetention, service);
    new Monitoring(this, 'Monitoring', { alarmTopic, stateMachine, storage, api, lambdas, service });

    const { eventBusArn } = props.eventBus ?? EventBus.fromEventBusName(this, 'DefaultBus', 'default');
    provide(lambdas.deliver, 'EVENT_BUS_ARN', eventBusArn);
    allow(lambdas.deliver, ['events:PutEvents'], [eventBusArn]);

    this.bucket = storage.bucket;
    this.api = api;
    this.stateMachine = stateMachine;
    this.alarmTopic = alarmTopic;
    this.deadLetterQueue = storage.deadLetters;
    this.nightlyFunction = lambdas.nightly;
  }
}
