import { expect, test } from 'vitest';
import { csv } from './books.ts';
import { OPERATOR } from './emulator/policies.ts';
import { checkedStack, pauseAt } from './harness.ts';
import { cloud } from './operator.ts';
import { releasedPortfolio } from './released-bucket.ts';

// A stack from `-c` settings alone, with no API and no Athena, on the bucket that an earlier stack left.

const stack = await checkedStack({
  bucket: 'kept-bucket',
  api: 'false',
  athenaDatabase: 'false',
  encryptionKey: 'new',
  vpc: 'vpc-1',
  vpcSubnets: 'subnet-1, subnet-2',
  concurrentDrops: '2',
});
const released = await releasedPortfolio(stack);

test('makes no bucket, API or database, and joins the network', () => {
  for (const type of ['AWS::S3::Bucket', 'AWS::ApiGatewayV2::Api', 'AWS::Glue::Database']) {
    expect(stack.template.all(type)).toEqual([]);
  }
  expect(stack.lambdas.find('fit').properties.VpcConfig.SubnetIds).toEqual(['subnet-1', 'subnet-2']);
});

test("scores drops with the bucket's old model, as many at once as concurrentDrops allows", async () => {
  const prepare = pauseAt(stack, 'prepare');
  await released.upload('incoming', { 'a.csv': csv(200, 2), 'b.csv': csv(200, 3), 'c.csv': csv(200, 4) });
  await stack.queues.poll();
  await prepare.reached;
  // The others overtake the one that is paused.
  while (stack.events.length < 2) await stack.queues.poll();
  prepare.resume();
  await stack.idle();

  const runs = JSON.parse((await cloud(stack, 'runs released --json')).stdout);
  const { modelVersion } = runs.at(-1);
  expect(runs.slice(0, 3)).toMatchObject(Array(3).fill({ kind: 'drop', state: 'succeeded', modelVersion }));
});

test('passes the check through Lambda alone, though the bucket is slow to show an object', async () => {
  let refusals = 6;
  stack.intercept = ({ caller, operation }) =>
    caller === 'checker' && operation === 'HeadObject' && refusals-- > 0
      ? { status: 404, code: 'NoSuchKey' }
      : undefined;
  expect(await cloud(stack, 'check', OPERATOR, { AWS_SESSION_TOKEN: 'checker' })).toMatchObject({
    status: 0,
    text: expect.stringContaining('passed  Instant score'),
  });
});
