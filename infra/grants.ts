import { Stack } from 'aws-cdk-lib';
import type { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import { ROUTES } from '../functions/http/routes.ts';
import { isPortfolioName, NAME_RULE, tableOf } from '../functions/runs/names.ts';
import { tableUse } from './athena.ts';
import { keyUse, READ_AND_WRITE } from './encryption.ts';
import type { Lambdas } from './lambdas.ts';
import { bucketUse, type Permission } from './permissions.ts';

/** What people and apps are given the use of. */
export interface Resources {
  readonly scope: Construct;
  readonly bucket: IBucket;
  readonly lambdas: Lambdas;
  readonly encryptionKey?: IKey;
  readonly api?: HttpApi;
  readonly database?: string;
}

/** A portfolio's name, or `*` for all. */
export function patternOf(portfolio: string | undefined): string {
  if (portfolio === undefined || isPortfolioName(portfolio)) return portfolio ?? '*';
  throw new Error(`The portfolio is "${portfolio}". ${NAME_RULE}`);
}

function routeUse({ api }: Resources, routes: readonly string[], name: string): Permission {
  const resources = routes.flatMap((route) => {
    const path = route.replace('{name}', name).replace('{id}', `${name}--*`).replace('{version}', '*');
    return api ? [`${api.arnForExecuteApi().replace(/(\/\*)+$/, '')}/$default/${path.replace(' ', '')}`] : [];
  });
  return { actions: ['execute-api:Invoke'], resources };
}

/** All that one function serves: through the API, or by invoking it where there is none. */
function functionUse(resources: Resources, handler: keyof typeof ROUTES, name: string): Permission {
  if (resources.api) return routeUse(resources, ROUTES[handler], name);
  if (name !== '*') {
    throw new Error(`With api: false, IAM cannot hold this grant to the portfolio ${name}. Leave the portfolio out.`);
  }
  return { actions: ['lambda:InvokeFunction'], resources: [resources.lambdas[handler].functionArn] };
}

/** How `tauscore cloud` finds the deployment. */
const outputsUse = ({ scope }: Resources): Permission => ({
  actions: ['cloudformation:DescribeStacks'],
  resources: [Stack.of(scope).stackId],
});

/** Nothing under config/, which holds the limits of the gate and the hold. Spark reads and deletes as it commits. */
export function uploader({ scope, bucket, encryptionKey }: Resources, name: string): Permission[] {
  const inputs = ['incoming', 'portfolio', 'drivers'].map((area) => `${area}/${name}/*`);
  return [
    ...bucketUse(bucket, { reads: inputs, writes: inputs, deletes: inputs }),
    keyUse(scope, encryptionKey, READ_AND_WRITE, ['s3']),
  ];
}

export function reader(resources: Resources, name: string): Permission[] {
  const { scope, bucket, encryptionKey, database } = resources;
  const reads = ROUTES.api.filter((route) => route.startsWith('GET'));
  return [
    ...bucketUse(bucket, { reads: [`results/${name}/*`, `models/${name}/*`] }),
    keyUse(scope, encryptionKey, ['kms:Decrypt'], ['s3']),
    routeUse(resources, reads, name),
    tableUse(scope, database, ['glue:GetDatabase', 'glue:GetTable', 'glue:GetTables'], tableOf(name)),
    outputsUse(resources),
  ];
}

export function approver(resources: Resources, name: string): Permission[] {
  const { scope, bucket, encryptionKey, lambdas } = resources;
  const config = `config/${name}.json`;
  const heldResultsAndFaults = [`work/${name}--*/out/*`, `work/${name}--*/fault.txt`];
  return [
    ...reader(resources, name),
    ...bucketUse(bucket, { reads: [config, ...heldResultsAndFaults], writes: [config] }),
    keyUse(scope, encryptionKey, READ_AND_WRITE, ['s3']),
    functionUse(resources, 'api', name),
    // IAM cannot see which portfolio an invocation names.
    { actions: ['lambda:InvokeFunction'], resources: name === '*' ? [lambdas.nightly.functionArn] : [] },
  ];
}

export const scoringApp = (resources: Resources, name: string): Permission[] => [
  functionUse(resources, 'instant', name),
  outputsUse(resources),
];
