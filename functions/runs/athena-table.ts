import {
  type Column,
  CreateTableCommand,
  GetTableCommand,
  GlueClient,
  type StorageDescriptor,
  type Table,
  UpdateTableCommand,
} from '@aws-sdk/client-glue';
import { parquetMetadata } from 'hyparquet/src/metadata.js';
import Papa from 'papaparse';
import { awsClient } from '../../shared/storage/aws-clients.ts';
import { alert } from '../runtime/alerts.ts';
import { store } from '../runtime/bucket.ts';
import { redacted } from '../runtime/redaction.ts';
import { setting } from '../runtime/settings.ts';
import { logger } from '../runtime/telemetry.ts';
import type { Publication } from './latest.ts';
import { tableOf } from './names.ts';

const client = awsClient(GlueClient);

const HIVE = 'org.apache.hadoop.hive';
const HIVE_TYPES: Readonly<Record<string, string>> = { INT32: 'int', INT64: 'bigint', DOUBLE: 'double' };

const column = (name: string, Type = 'string'): Column => ({ Name: name.toLowerCase(), Type });

interface Format {
  readonly storage: StorageDescriptor;
  readonly parameters: Record<string, string>;
}

function parquetFormat(part: Uint8Array): Format {
  const [, ...fields] = parquetMetadata(part.buffer as ArrayBuffer).schema;
  const storage = {
    Columns: fields.map(({ name, type = '' }) => column(name, HIVE_TYPES[type])),
    InputFormat: `${HIVE}.ql.io.parquet.MapredParquetInputFormat`,
    OutputFormat: `${HIVE}.ql.io.parquet.MapredParquetOutputFormat`,
    SerdeInfo: { SerializationLibrary: `${HIVE}.ql.io.parquet.serde.ParquetHiveSerDe` },
  };
  return { storage, parameters: { classification: 'parquet' } };
}

/** Every column is text, as Athena's reader of quoted CSV fails on a blank number. */
function csvFormat(part: Uint8Array): Format {
  const [header] = Papa.parse<string[]>(new TextDecoder().decode(part), { delimiter: ',', preview: 1 }).data;
  const storage = {
    Columns: header.map((name) => column(name)),
    InputFormat: 'org.apache.hadoop.mapred.TextInputFormat',
    OutputFormat: `${HIVE}.ql.io.HiveIgnoreKeyTextOutputFormat`,
    SerdeInfo: { SerializationLibrary: `${HIVE}.serde2.OpenCSVSerde` },
  };
  return { storage, parameters: { classification: 'csv', 'skip.header.line.count': '1' } };
}

async function findTable(DatabaseName: string, Name: string): Promise<Table | undefined> {
  try {
    return (await client.send(new GetTableCommand({ DatabaseName, Name }))).Table;
  } catch (error) {
    if ((error as Error).name === 'EntityNotFoundException') return undefined;
    throw error;
  }
}

/** Gives the reason where the table is not this portfolio's to change. */
async function writeTable(
  { run, portfolio, asOf, bucket, result }: Publication,
  part: string,
): Promise<string | undefined> {
  const [DatabaseName, Name] = [setting('ATHENA_DATABASE'), tableOf(portfolio)];
  const existing = await findTable(DatabaseName, Name);
  if (existing && existing.Parameters?.portfolio !== portfolio) return `The table ${Name} has another owner.`;
  if (existing && (existing.Parameters?.asOf ?? '') >= asOf) return undefined;
  const { storage, parameters } = (part.endsWith('.csv') ? csvFormat : parquetFormat)(await store.read(part));
  const TableInput = {
    Name,
    TableType: 'EXTERNAL_TABLE',
    Parameters: { EXTERNAL: 'TRUE', ...parameters, portfolio, run, asOf },
    StorageDescriptor: { ...storage, Location: `s3://${bucket}/${result.scores}` },
  };
  // Of two nights that race, the version makes one fail, and be reported.
  const update = { VersionId: existing?.VersionId, SkipArchive: true };
  if (existing) await client.send(new UpdateTableCommand({ DatabaseName, TableInput, ...update }));
  else await client.send(new CreateTableCommand({ DatabaseName, TableInput }));
  return undefined;
}

/**
 * Points the portfolio's table at a night's scores, with the columns of `part`, which is one of their files.
 * A catalogue that refuses, as one under Lake Formation may, is reported and holds up no scores.
 */
export async function pointTableAt(night: Publication, part: string): Promise<void> {
  const problem = await writeTable(night, part).catch((error) => {
    logger.error('The table was not updated.', { run: night.run, error: redacted(error) });
    return redacted(error).message;
  });
  if (!problem) return;
  await alert(`the Athena table of ${night.portfolio} is out of date`, [
    `Run ${night.run} is published, but Athena does not show it.`,
    problem,
  ]);
}
