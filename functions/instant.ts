import { httpHandler } from './http/http-handler.ts';
import { postScores } from './http/score-routes.ts';

export const handler = httpHandler<'instant'>({ 'POST /portfolios/{name}/scores': postScores });
