import { App, Stack } from 'aws-cdk-lib';
import { propsFromContext } from './context.ts';
import { addSoleTauscore } from './tauscore-stack.ts';

const app = new App();
const stack = new Stack(app, app.node.tryGetContext('stackName') ?? 'Tauscore', {
  description: 'tauscore: driver risk percentiles from exact quantile regression',
});
addSoleTauscore(stack, propsFromContext(stack));
