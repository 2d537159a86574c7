import { App } from 'aws-cdk-lib';
import { TauscoreStack } from './tauscore-stack.ts';

const app = new App();

/** From `cdk deploy -c name=value`, or the context in cdk.json. */
const text = (name: string): string | undefined => app.node.tryGetContext(name);
const number = (name: string): number | undefined => (text(name) === undefined ? undefined : Number(text(name)));

new TauscoreStack(app, text('stackName') ?? 'Tauscore', {
  description: 'tauscore: driver risk percentiles from exact quantile regression',
  nightlyAt: text('nightlyAt'),
  timeZone: text('timeZone'),
  alarmEmail: text('alarmEmail'),
  maxConcurrency: number('maxConcurrency'),
  memorySize: number('memorySize'),
  logRetention: number('logRetention'),
});
