/** The API's routes by the function that serves them. The stack and the handlers both read this. */
export const ROUTES = {
  api: [
    'POST /portfolios/{name}/refits',
    'GET /portfolios/{name}/runs',
    'GET /runs/{id}',
    'POST /runs/{id}/release',
    'POST /runs/{id}/redrive',
    'GET /portfolios/{name}/models',
    'GET /portfolios/{name}/models/{version}',
    'GET /portfolios/{name}/models/current',
    'PUT /portfolios/{name}/models/current',
    'DELETE /portfolios/{name}/models/current/pin',
  ],
  instant: ['POST /portfolios/{name}/scores'],
} as const;
