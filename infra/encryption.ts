import { Annotations, ArnFormat, Stack } from 'aws-cdk-lib';
import { type Conditions, PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { Construct } from 'constructs';
import type { Permission } from './permissions.ts';

// Writing takes both: S3 decrypts an upload's parts to join them, and SQS and SNS check each new data key.
export const READ_AND_WRITE = ['kms:Decrypt', 'kms:GenerateDataKey'];

/** Use of the key through some services alone, and never directly. */
export function keyUse(scope: Construct, key: IKey | undefined, actions: string[], services: string[]): Permission {
  const via = services.map((service) => `${service}.${Stack.of(scope).region}.amazonaws.com`);
  return { actions, resources: key ? [key.keyArn] : [], conditions: { StringEquals: { 'kms:ViaService': via } } };
}

/**
 * Lets in the services that use the key under their own names: S3 for the queue, CloudWatch for the topic, and Logs.
 * The conditions name the account and no resource, as a resource under the key cannot also be in the key's policy.
 */
export function admitServices(scope: Construct, key: IKey): void {
  const stack = Stack.of(scope);
  const statement = (services: string[], actions: string[], conditions: Conditions): PolicyStatement => {
    const principals = services.map((service) => new ServicePrincipal(`${service}.amazonaws.com`));
    return new PolicyStatement({ principals, actions, resources: ['*'], conditions });
  };
  const logGroups = stack.formatArn({
    service: 'logs',
    resource: 'log-group',
    resourceName: '*',
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });
  const statements = [
    statement(['s3', 'cloudwatch'], ['kms:Decrypt', 'kms:GenerateDataKey*'], {
      StringEquals: { 'aws:SourceAccount': stack.account },
    }),
    statement(
      [`logs.${stack.region}`],
      ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:DescribeKey'],
      { ArnLike: { 'kms:EncryptionContext:aws:logs:arn': logGroups } },
    ),
  ];
  if (statements.every((each) => key.addToResourcePolicy(each).statementAdded)) return;
  Annotations.of(scope).addWarningV2(
    'tauscore:importedKey',
    "The stack cannot edit an imported key's policy. It must admit S3, CloudWatch and Logs: see docs/security.md.",
  );
}
