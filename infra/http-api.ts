import { RemovalPolicy } from 'aws-cdk-lib';
import { AccessLogFormat } from 'aws-cdk-lib/aws-apigateway';
import { HttpApi, type HttpMethod, LogGroupLogDestination } from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpIamAuthorizer } from 'aws-cdk-lib/aws-apigatewayv2-authorizers';
import { HttpLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { ROUTES } from '../functions/http/routes.ts';
import type { Lambdas } from './lambdas.ts';
import type { Settings } from './props.ts';

// The route and not the path, in which a caller can put anything.
const LOGGED = ['requestId', 'requestTime', 'routeKey', 'status', 'responseLatency', 'identity.userArn'];

export function createHttpApi(scope: Construct, lambdas: Lambdas, settings: Settings, name: string): HttpApi {
  const { logRetention: retention, encryptionKey, throttle: { rateLimit, burstLimit } = {} } = settings;
  const api = new HttpApi(scope, 'Api', {
    apiName: name,
    defaultAuthorizer: new HttpIamAuthorizer(),
    createDefaultStage: false,
  });
  // Under any other prefix the group needs a line in one small policy that the whole account shares, and often fills.
  const logGroupName = `/aws/vendedlogs/${name}/api`;
  const logs = new LogGroup(api, 'Logs', {
    logGroupName,
    retention,
    encryptionKey,
    removalPolicy: RemovalPolicy.DESTROY,
  });
  const format = JSON.stringify(Object.fromEntries(LOGGED.map((field) => [field, `$context.${field}`])));
  api.addStage('Stage', {
    autoDeploy: true,
    // API Gateway reads a limit that is left out as 0, and refuses every request.
    throttle: rateLimit ? { rateLimit, burstLimit: burstLimit ?? Math.ceil(rateLimit) } : undefined,
    accessLogSettings: { destination: new LogGroupLogDestination(logs), format: AccessLogFormat.custom(format) },
  });
  for (const handler of ['api', 'instant'] as const) {
    const integration = new HttpLambdaIntegration(handler, lambdas[handler]);
    for (const route of ROUTES[handler]) {
      const [method, path] = route.split(' ');
      api.addRoutes({ path, methods: [method as HttpMethod], integration });
    }
  }
  return api;
}
