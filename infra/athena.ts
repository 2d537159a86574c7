import { Names, Stack } from 'aws-cdk-lib';
import { CfnDatabase } from 'aws-cdk-lib/aws-glue';
import type { Construct } from 'constructs';
import type { Permission } from './permissions.ts';

/** The Glue database in which `deliver` keeps a table of each portfolio's latest scores. Gives its name. */
export function createDatabase(scope: Construct, name: string | undefined): string {
  const databaseInput = {
    // The construct's hash, so that two deployments in one account do not clash.
    name: name ?? `tauscore_${Names.uniqueResourceName(scope, {}).slice(-8).toLowerCase()}`,
    description: "tauscore: each portfolio's latest nightly scores",
  };
  return new CfnDatabase(scope, 'Database', { catalogId: Stack.of(scope).account, databaseInput }).ref;
}

/** Glue checks an action on the catalogue and the database as well as on the table. */
export function tableUse(scope: Construct, database: string | undefined, actions: string[], table = '*'): Permission {
  const names = database ? ['catalog', `database/${database}`, `table/${database}/${table}`] : [];
  return { actions, resources: names.map((resource) => Stack.of(scope).formatArn({ service: 'glue', resource })) };
}
