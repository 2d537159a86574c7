import type { IEventBus } from 'aws-cdk-lib/aws-events';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { isSkippedTime, isTimeZone } from './time-zones.ts';

export interface TauscoreProps {
  /**
   * When the nightly runs start, as HH:MM in `timeZone`.
   * @default '04:00'
   */
  readonly nightlyAt?: string;
  /**
   * An IANA name, such as Europe/Madrid.
   * @default 'UTC'
   */
  readonly timeZone?: string;
  /**
   * How many functions one run invokes at once, from 1 to 40. A new account may allow only 10 in all.
   * @default 6
   */
  readonly maxConcurrency?: number;
  /**
   * Megabytes for each function that holds rows. A new account may allow no more than the default.
   * @default 3008
   */
  readonly memorySize?: number;
  /** @default RetentionDays.THREE_MONTHS */
  readonly logRetention?: RetentionDays;
  /**
   * An address to subscribe to the alarm topic.
   * @default - none
   */
  readonly alarmEmail?: string;
  /**
   * Where published runs are announced.
   * @default - the account's default bus
   */
  readonly eventBus?: IEventBus;
}

export type Settings = Required<Omit<TauscoreProps, 'alarmEmail' | 'eventBus'>>;

const isWithin = (value: number, least: number, most: number): boolean =>
  Number.isInteger(value) && value >= least && value <= most;

function* problemsWith({ nightlyAt, timeZone, maxConcurrency, memorySize, logRetention }: Settings): Generator<string> {
  const isTime = /^([01]\d|2[0-3]):[0-5]\d$/.test(nightlyAt);
  if (!isTime) yield `nightlyAt is "${nightlyAt}". Give a time of day as HH:MM, such as 04:00.`;
  if (!isTimeZone(timeZone))
    yield `timeZone is "${timeZone}". Give an IANA name with its capitals, such as Europe/Madrid.`;
  else if (isTime && isSkippedTime(nightlyAt, timeZone)) {
    yield `Daylight saving skips ${nightlyAt} in ${timeZone}, so one night a year would have no run. Pick another time.`;
  }
  if (!isWithin(maxConcurrency, 1, 40)) yield `maxConcurrency is ${maxConcurrency}. Give a whole number from 1 to 40.`;
  if (!isWithin(memorySize, 512, 10_240)) yield `memorySize is ${memorySize}. Give megabytes from 512 to 10240.`;
  if (!(logRetention in RetentionDays)) yield `logRetention is ${logRetention}. Give days that CloudWatch Logs offers.`;
}

/** Fills in the defaults, and reports every invalid prop at once. */
export function settingsOf(props: TauscoreProps): Settings {
  const settings = {
    nightlyAt: props.nightlyAt ?? '04:00',
    timeZone: props.timeZone ?? 'UTC',
    maxConcurrency: props.maxConcurrency ?? 6,
    memorySize: props.memorySize ?? 3008,
    logRetention: props.logRetention ?? RetentionDays.THREE_MONTHS,
  };
  const problems = [...problemsWith(settings)];
  if (problems.length > 0) throw new Error(problems.join('\n'));
  return settings;
}
