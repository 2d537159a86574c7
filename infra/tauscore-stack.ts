import { CfnOutput, Stack, type StackProps } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import type { TauscoreProps } from './props.ts';
import { Tauscore } from './tauscore.ts';

export interface TauscoreStackProps extends StackProps, TauscoreProps {}

/** The construct in a stack of its own, with the outputs that an operator needs. */
export class TauscoreStack extends Stack {
  readonly tauscore: Tauscore;

  constructor(scope: Construct, id: string, props: TauscoreStackProps = {}) {
    super(scope, id, props);
    this.tauscore = new Tauscore(this, 'Tauscore', props);
    const { bucket, api, stateMachine, alarmTopic, deadLetterQueue, nightlyFunction } = this.tauscore;
    const outputs = {
      Bucket: bucket.bucketName,
      ApiUrl: api.apiEndpoint,
      StateMachineArn: stateMachine.stateMachineArn,
      AlarmTopicArn: alarmTopic.topicArn,
      DeadLetterQueueArn: deadLetterQueue.queueArn,
      NightlyFunction: nightlyFunction.functionName,
    };
    for (const [name, value] of Object.entries(outputs)) new CfnOutput(this, name, { value });
  }
}
