import { type Conditions, type IGrantable, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IBucket } from 'aws-cdk-lib/aws-s3';

/** One statement of a policy. With no resources it grants nothing. */
export interface Permission {
  readonly actions: string[];
  readonly resources: string[];
  readonly conditions?: Conditions;
}

/** Keys are IAM patterns, in which `*` spans slashes too. */
export interface KeyAccess {
  readonly reads: readonly string[];
  /** Beside what it reads. */
  readonly lists?: readonly string[];
  readonly writes?: readonly string[];
  readonly deletes?: readonly string[];
}

export function allow({ grantPrincipal }: IGrantable, ...permissions: Permission[]): void {
  for (const permission of permissions) {
    if (permission.resources.length > 0) grantPrincipal.addToPrincipalPolicy(new PolicyStatement(permission));
  }
}

export function bucketUse(bucket: IBucket, { reads, lists = [], writes = [], deletes = [] }: KeyAccess): Permission[] {
  const arns = (patterns: readonly string[]): string[] => patterns.map((pattern) => bucket.arnForObjects(pattern));
  // Listing a key is how the store tells a missing one from a forbidden one.
  const conditions = { StringLike: { 's3:prefix': [...reads, ...lists] } };
  return [
    { actions: ['s3:GetObject', 's3:GetObjectVersion'], resources: arns(reads) },
    { actions: ['s3:ListBucket'], resources: [bucket.bucketArn], conditions },
    { actions: ['s3:PutObject', 's3:AbortMultipartUpload'], resources: arns(writes) },
    { actions: ['s3:DeleteObject'], resources: arns(deletes) },
  ];
}
