/** What the stack tells a function through its environment. */
export type Setting =
  'BUCKET' | 'STATE_MACHINE_ARN' | 'ALARM_TOPIC_ARN' | 'EVENT_BUS_ARN' | 'CONCURRENT_DROPS' | 'ATHENA_DATABASE';

export const hasSetting = (name: Setting): boolean => Boolean(process.env[name]);

export function setting(name: Setting): string {
  const value = process.env[name];
  if (!value) throw new Error(`The environment variable ${name} is not set.`);
  return value;
}

/** How long work/ is kept, and so how long a run can be released or redriven. */
export const WORK_DAYS = 14;
export const DAY = 86_400_000;

export const METRICS_NAMESPACE = 'tauscore';
export type MetricName = 'Nights' | 'RowsScored' | 'RowsRejected' | 'RunsHeld' | 'ModelsWaiting';

/** What the stack tells its operators, and `tauscore cloud`. */
export interface Outputs {
  readonly Bucket: string;
  readonly ApiUrl?: string;
  /** This and the next stand in for the API where there is none. */
  readonly ApiFunction?: string;
  readonly InstantFunction?: string;
  readonly StateMachineArn: string;
  readonly AlarmTopicArn: string;
  readonly FailedRunsAlarm: string;
  readonly DeadLetterQueueArn: string;
  readonly NightlyFunction: string;
  readonly AthenaDatabase?: string;
}
