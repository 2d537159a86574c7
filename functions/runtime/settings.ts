/** What the stack tells a function through its environment. */
export type Setting = 'BUCKET' | 'STATE_MACHINE_ARN' | 'ALARM_TOPIC_ARN' | 'EVENT_BUS_ARN';

export function setting(name: Setting): string {
  const value = process.env[name];
  if (!value) throw new Error(`The environment variable ${name} is not set.`);
  return value;
}

/** How long work/ is kept, and so how long a run can be released or redriven. */
export const WORK_DAYS = 14;

export const METRICS_NAMESPACE = 'tauscore';
export type MetricName = 'Nights' | 'RowsScored' | 'RowsRejected' | 'RunsHeld' | 'ModelsWaiting';
