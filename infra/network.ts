import { Stack } from 'aws-cdk-lib';
import { type IVpc, Peer, Port, SecurityGroup } from 'aws-cdk-lib/aws-ec2';
import { Effect, type IRole, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';

/** Nothing connects to a function, and a function connects only to AWS's APIs. */
export function createSecurityGroup(scope: Construct, vpc: IVpc): SecurityGroup {
  const group = new SecurityGroup(scope, 'SecurityGroup', {
    vpc,
    description: 'tauscore functions',
    allowAllOutbound: false,
  });
  group.addEgressRule(Peer.anyIpv4(), Port.HTTPS, 'AWS APIs');
  return group;
}

const INTERFACE_ACTIONS = [
  'ec2:CreateNetworkInterface',
  'ec2:DescribeNetworkInterfaces',
  'ec2:DescribeSubnets',
  'ec2:DeleteNetworkInterface',
  'ec2:AssignPrivateIpAddresses',
  'ec2:UnassignPrivateIpAddresses',
];

/** Lambda attaches a function to a network under the function's role, and asks for these on every resource. */
export function allowAttachment(role: IRole): void {
  const statement = { actions: INTERFACE_ACTIONS, resources: ['*'] };
  role.addToPrincipalPolicy(new PolicyStatement(statement));
  // Only the calls of a function's own code carry this key, so the service keeps the permissions and the code has none.
  const conditions = {
    ArnLike: { 'lambda:SourceFunctionArn': `arn:${Stack.of(role).partition}:lambda:*:*:function:*` },
  };
  role.addToPrincipalPolicy(new PolicyStatement({ ...statement, effect: Effect.DENY, conditions }));
}
