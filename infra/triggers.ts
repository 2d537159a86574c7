import { ArnFormat, Duration, Stack, TimeZone, Validations } from 'aws-cdk-lib';
import { Rule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { ContextAttribute, Schedule, ScheduleExpression, ScheduleTargetInput } from 'aws-cdk-lib/aws-scheduler';
import { LambdaInvoke } from 'aws-cdk-lib/aws-scheduler-targets';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { allow, type Lambdas, provide } from './lambdas.ts';
import type { Settings } from './props.ts';

interface TriggersProps extends Settings {
  readonly lambdas: Lambdas;
  readonly drops: IQueue;
  readonly stateMachine: StateMachine;
}

function grantExecutions({ lambdas: { drop, nightly, api, crash }, stateMachine }: TriggersProps): void {
  const executions = Stack.of(stateMachine).formatArn({
    service: 'states',
    resource: 'execution',
    resourceName: `${stateMachine.stateMachineName}:*`,
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });
  for (const fn of [drop, nightly, api, crash]) provide(fn, 'STATE_MACHINE_ARN', stateMachine.stateMachineArn);
  for (const fn of [drop, nightly, api]) stateMachine.grantStartExecution(fn);
  for (const fn of [api, crash]) allow(fn, ['states:DescribeExecution'], [executions]);
}

/** What starts an execution, and what follows one that ends early. */
export class Triggers extends Construct {
  constructor(scope: Construct, id: string, props: TriggersProps) {
    super(scope, id);
    const { lambdas, stateMachine } = props;
    grantExecutions(props);

    // Two at a time, so that a burst of drops leaves the account's concurrency to the runs it starts.
    lambdas.drop.addEventSource(new SqsEventSource(props.drops, { reportBatchItemFailures: true, maxConcurrency: 2 }));

    const [hour, minute] = props.nightlyAt.split(':').map((part) => String(Number(part)));
    const input = ScheduleTargetInput.fromObject({ time: ContextAttribute.scheduledTime });
    new Schedule(this, 'Nightly', {
      schedule: ScheduleExpression.cron({ hour, minute, timeZone: TimeZone.of(props.timeZone) }),
      target: new LambdaInvoke(lambdas.nightly, { input, maxEventAge: Duration.hours(6) }),
    });
    for (const child of Stack.of(this).node.children) {
      if (!child.node.id.startsWith('SchedulerRoleForTarget')) continue;
      Validations.of(child).acknowledge({
        id: 'AwsSolutions-IAM5',
        reason: "CDK's grant to invoke the nightly function covers that function's versions too.",
      });
    }

    new Rule(this, 'EndedEarly', {
      eventPattern: {
        source: ['aws.states'],
        detailType: ['Step Functions Execution Status Change'],
        detail: { stateMachineArn: [stateMachine.stateMachineArn], status: ['FAILED', 'TIMED_OUT', 'ABORTED'] },
      },
      targets: [new LambdaFunction(lambdas.crash)],
    });
  }
}
