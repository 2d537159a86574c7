import { httpHandler } from './http/http-handler.ts';
import { deletePin, getCurrent, getVersion, getVersions, putCurrent } from './http/model-routes.ts';
import { getRun, getRuns, postRedrive, postRefit, postRelease } from './http/run-routes.ts';

export const handler = httpHandler<'api'>({
  'POST /portfolios/{name}/refits': postRefit,
  'GET /portfolios/{name}/runs': getRuns,
  'GET /runs/{id}': getRun,
  'POST /runs/{id}/release': postRelease,
  'POST /runs/{id}/redrive': postRedrive,
  'GET /portfolios/{name}/models': getVersions,
  'GET /portfolios/{name}/models/{version}': getVersion,
  'GET /portfolios/{name}/models/current': getCurrent,
  'PUT /portfolios/{name}/models/current': putCurrent,
  'DELETE /portfolios/{name}/models/current/pin': deletePin,
});
