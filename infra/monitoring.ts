import { Duration } from 'aws-cdk-lib';
import type { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { METRICS_NAMESPACE, type MetricName } from '../functions/runtime/settings.ts';
import type { Lambdas } from './lambdas.ts';
import type { Storage } from './storage.ts';

interface MonitoringProps {
  readonly alarmTopic: ITopic;
  readonly stateMachine: StateMachine;
  readonly storage: Storage;
  readonly api?: HttpApi;
  readonly lambdas: Lambdas;
  readonly service: string;
}

const ANY = {
  threshold: 1,
  evaluationPeriods: 1,
  comparisonOperator: cloudwatch.ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
  treatMissingData: cloudwatch.TreatMissingData.NOT_BREACHING,
};

const ourMetric = (service: string, metricName: MetricName): cloudwatch.Metric =>
  new cloudwatch.Metric({ namespace: METRICS_NAMESPACE, metricName, dimensionsMap: { service }, statistic: 'Sum' });

function alarmsOf({
  stateMachine,
  storage,
  api,
  lambdas,
  service,
}: MonitoringProps): Record<string, cloudwatch.AlarmProps> {
  const endings = {
    failed: stateMachine.metricFailed(),
    timedOut: stateMachine.metricTimedOut(),
    aborted: stateMachine.metricAborted(),
  };
  const nights = { nights: ourMetric(service, 'Nights') };
  return {
    FailedRuns: {
      ...ANY,
      alarmDescription: 'A run failed. An email of its own names it, and tauscore cloud runs gives its reason.',
      metric: new cloudwatch.MathExpression({ expression: 'SUM([failed, timedOut, aborted])', usingMetrics: endings }),
    },
    DeadLetters: {
      ...ANY,
      alarmDescription: 'A dropped file could not start its run. Mend the cause, then redrive the dead-letter queue.',
      metric: storage.deadLetters.metricApproximateNumberOfMessagesVisible(),
    },
    MissedNight: {
      alarmDescription: 'The nightly runs have not all been started in 26 hours, or the stack has yet to see a night.',
      // Without FILL, CloudWatch would look further back for a data point, and be late.
      metric: new cloudwatch.MathExpression({
        expression: 'FILL(nights, 0)',
        usingMetrics: nights,
        period: Duration.hours(1),
      }),
      threshold: 1,
      // The day that ends daylight saving has 25 hours.
      evaluationPeriods: 26,
      comparisonOperator: cloudwatch.ComparisonOperator.LESS_THAN_THRESHOLD,
      treatMissingData: cloudwatch.TreatMissingData.BREACHING,
    },
    StuckDrops: {
      ...ANY,
      alarmDescription:
        "Drops that wait their turn could not be started for 15 minutes. Read the dispatch function's log.",
      metric: lambdas.dispatch.metricErrors(),
      evaluationPeriods: 3,
    },
    ...(api && {
      ApiFaults: {
        ...ANY,
        alarmDescription: 'The API answered five requests in five minutes with a 5xx status.',
        metric: api.metricServerError({ statistic: 'Sum' }),
        threshold: 5,
      },
    }),
  };
}

function graphsOf({ stateMachine, storage, api, lambdas, service }: MonitoringProps): cloudwatch.GraphWidget[] {
  const ours = (...names: MetricName[]): cloudwatch.IMetric[] => names.map((name) => ourMetric(service, name));
  const functions = Object.entries(lambdas);
  const graphs = {
    Runs: [stateMachine.metricStarted(), stateMachine.metricSucceeded(), stateMachine.metricFailed()],
    'Longest run': [stateMachine.metricTime({ statistic: 'Maximum' })],
    Rows: ours('RowsScored', 'RowsRejected'),
    'Waiting for a person': ours('RunsHeld', 'ModelsWaiting'),
    'Oldest waiting drop': [storage.drops.metricApproximateAgeOfOldestMessage()],
    ...(api && {
      'API latency': ['p50', 'p99'].map((statistic) => api.metricLatency({ statistic, label: statistic })),
    }),
    'Longest invocation': functions.map(([label, fn]) => fn.metricDuration({ statistic: 'Maximum', label })),
    Throttles: functions.map(([label, fn]) => fn.metricThrottles({ label })),
  };
  return Object.entries(graphs).map(([title, left]) => new cloudwatch.GraphWidget({ title, left }));
}

/** The alarms and the dashboard. */
export class Monitoring extends Construct {
  readonly alarms: Record<string, cloudwatch.Alarm>;

  constructor(scope: Construct, id: string, props: MonitoringProps) {
    super(scope, id);
    const alarms = Object.entries(alarmsOf(props)).map(([name, alarm]) => new cloudwatch.Alarm(this, name, alarm));
    this.alarms = Object.fromEntries(alarms.map((alarm) => [alarm.node.id, alarm]));
    for (const alarm of alarms) alarm.addAlarmAction(new SnsAction(props.alarmTopic));
    new cloudwatch.Dashboard(this, 'Dashboard', {
      defaultInterval: Duration.days(7),
      widgets: [[new cloudwatch.AlarmStatusWidget({ alarms, width: 24 })], graphsOf(props)],
    });
  }
}
