import { BatchProcessor, EventType, processPartialResponse } from '@aws-lambda-powertools/batch';
import type { MiddyfiedHandler } from '@middy/core';
import type { SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import * as z from 'zod';
import { eventHandler } from './handler.ts';
import { redacted } from './redaction.ts';
import { logger } from './telemetry.ts';

/** The handler of an SQS batch. Only the messages that failed go back to the queue. */
export function queueHandler(handle: (body: string) => Promise<void>): MiddyfiedHandler<unknown, SQSBatchResponse> {
  const processor = new BatchProcessor(EventType.SQS);

  async function handleRecord({ body, messageId }: SQSRecord): Promise<void> {
    try {
      await handle(body);
    } catch (error) {
      logger.error('The message failed.', { messageId, error: redacted(error) });
      throw error;
    }
  }

  return eventHandler(z.custom<SQSEvent>(), (event) =>
    processPartialResponse(event, handleRecord, processor, { throwOnFullBatchFailure: false }),
  );
}
