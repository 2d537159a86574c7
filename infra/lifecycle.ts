import { Duration } from 'aws-cdk-lib';
import type { LifecycleRule } from 'aws-cdk-lib/aws-s3';
import { WORK_DAYS } from '../functions/runtime/settings.ts';
import type { Retention } from './props.ts';

const WORK = Duration.days(WORK_DAYS);

/** In a versioned bucket, expiry only makes an object an old version. It is gone once that has expired too. */
function rule(prefix: string, expiration: Duration | undefined, oldVersions: Duration | undefined): LifecycleRule[] {
  if (!expiration && !oldVersions) return [];
  // S3 clears the delete markers by itself under a rule with an expiry, and must be asked under any other.
  const expiredObjectDeleteMarker = expiration ? undefined : true;
  return [{ prefix, expiration, noncurrentVersionExpiration: oldVersions ?? WORK, expiredObjectDeleteMarker }];
}

/** Models never expire. Nor do the book and the driver table, which would lose their older files in silence. */
export const lifecycleOf = ({ inputs, oldVersions, results }: Retention = {}): LifecycleRule[] => [
  { abortIncompleteMultipartUploadAfter: Duration.days(3) },
  ...rule('work/', WORK, Duration.days(1)),
  ...rule('runs/', results, WORK),
  ...rule('incoming/', inputs, oldVersions),
  ...rule('portfolio/', undefined, oldVersions),
  ...rule('drivers/', undefined, oldVersions),
  ...rule('results/', results, oldVersions),
];
