import { S3Client } from '@aws-sdk/client-s3';
import { s3Records } from '../../shared/storage/s3-records.ts';
import { s3Store } from '../../shared/storage/s3-store.ts';
import { CLIENT_OPTIONS, setting } from './settings.ts';

const client = new S3Client(CLIENT_OPTIONS);

export const store = s3Store(client, setting('BUCKET'));
export const records = s3Records(client, setting('BUCKET'));
