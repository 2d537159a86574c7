import { App, Duration, Stack } from 'aws-cdk-lib';
import { SubnetType, Vpc } from 'aws-cdk-lib/aws-ec2';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Tauscore } from 'tauscore/cdk';

// An insurer's own app: the construct under a key and in a network, and a role for each grant on the portfolio motor.

const stack = new Stack(new App(), 'Tauscore');
const vpcSubnets = { subnetType: SubnetType.PRIVATE_ISOLATED };
const scores = new Tauscore(stack, 'Scores', {
  maxConcurrency: 2,
  encryptionKey: new Key(stack, 'Key', { enableKeyRotation: true }),
  vpc: new Vpc(stack, 'Vpc', { availabilityZones: ['a', 'b'], subnetConfiguration: [{ name: 'Own', ...vpcSubnets }] }),
  vpcSubnets,
  retention: { inputs: Duration.days(30) },
});
const role = (id: string) => new Role(stack, id, { assumedBy: new AccountRootPrincipal() });
scores.grantUpload(role('Uploader'), 'motor');
scores.grantRead(role('Reader'), 'motor');
scores.grantApprove(role('Approver'), 'motor');
scores.grantApprove(role('Owner'));
scores.grantScore(role('App'), 'motor');
