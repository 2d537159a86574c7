import { ArnFormat, Duration, Stack, TimeZone } from 'aws-cdk-lib';
import { type EventPattern, Schedule as EventSchedule, Rule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { ContextAttribute, Schedule, ScheduleExpression, ScheduleTargetInput } from 'aws-cdk-lib/aws-scheduler';
import { LambdaInvoke } from 'aws-cdk-lib/aws-scheduler-targets';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { acknowledge, ONE_ROLE_POLICY } from './acknowledge.ts';
import { type Lambdas, provide } from './lambdas.ts';
import { allow } from './permissions.ts';
import type { Settings } from './props.ts';

interface TriggersProps extends Settings {
  readonly lambdas: Lambdas;
  readonly drops: IQueue;
  readonly stateMachine: StateMachine;
}

function grantExecutions({ lambdas: { drop, dispatch, nightly, api, crash }, stateMachine }: TriggersProps): void {
  const executions = Stack.of(stateMachine).formatArn({
    service: 'states',
    resource: 'execution',
    resourceName: `${stateMachine.stateMachineName}:*`,
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });
  for (const fn of [drop, dispatch, nightly, api, crash])
    provide(fn, 'STATE_MACHINE_ARN', stateMachine.stateMachineArn);
  for (const fn of [drop, dispatch, nightly, api]) stateMachine.grantStartExecution(fn);
  for (const fn of [drop, dispatch, api, crash])
    allow(fn, { actions: ['states:DescribeExecution'], resources: [executions] });
  allow(api, { actions: ['states:RedriveExecution'], resources: [executions] });
}

/** What starts an execution, and what follows its end. */
export class Triggers extends Construct {
  constructor(scope: Construct, id: string, props: TriggersProps) {
    super(scope, id);
    const { lambdas, stateMachine } = props;
    grantExecutions(props);

    for (const fn of [lambdas.drop, lambdas.dispatch]) provide(fn, 'CONCURRENT_DROPS', String(props.concurrentDrops));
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
      acknowledge(child, {
        ...ONE_ROLE_POLICY,
        'AwsSolutions-IAM5': "CDK's grant to invoke the nightly function covers that function's versions too.",
      });
    }

    const endsWith = (status: string[]): EventPattern => ({
      source: ['aws.states'],
      detailType: ['Step Functions Execution Status Change'],
      detail: { stateMachineArn: [stateMachine.stateMachineArn], status },
    });
    const early = ['FAILED', 'TIMED_OUT', 'ABORTED'];
    new Rule(this, 'EndedEarly', { eventPattern: endsWith(early), targets: [new LambdaFunction(lambdas.crash)] });
    const targets = [new LambdaFunction(lambdas.dispatch)];
    new Rule(this, 'Ended', { eventPattern: endsWith(['SUCCEEDED', ...early]), targets });
    // Step Functions does not promise to report every end.
    new Rule(this, 'Sweep', { schedule: EventSchedule.rate(Duration.minutes(5)), targets });
  }
}
