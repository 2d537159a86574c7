import { S3Client } from '@aws-sdk/client-s3';
import { awsClient } from '../../shared/storage/aws-clients.ts';
import { s3Records } from '../../shared/storage/s3-records.ts';
import { s3Store } from '../../shared/storage/s3-store.ts';
import { setting } from './settings.ts';

const client = awsClient(S3Client);

export const store = s3Store(client, setting('BUCKET'));
export const records = s3Records(client, setting('BUCKET'));
