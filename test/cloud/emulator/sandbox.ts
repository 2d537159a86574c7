import { enableCompileCache } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';

// The Lambda runtime's part: load one bundle, then answer invocations one at a time.

enableCompileCache();
const handler = (await import(workerData.bundle))[workerData.exported];
const now = Date.now;

parentPort?.on('message', async ({ event, context, clockAhead }) => {
  Date.now = () => now() + clockAhead;
  try {
    const result = await handler(JSON.parse(event), { ...context, getRemainingTimeInMillis: () => context.timeout });
    parentPort?.postMessage({ result: JSON.stringify(result ?? null) });
  } catch (thrown) {
    const error = thrown as Error;
    console.error('Invoke Error', error);
    parentPort?.postMessage({ error: { errorType: error.name, errorMessage: error.message, trace: error.stack } });
  }
});
