/**
 * Ends a streamed answer when the viewer's rights change, and calls `onOver` however it ends. An event stream closes
 * cleanly, so that the page reconnects. A download is aborted, so that a partial file does not look complete.
 */
export function whileAdmitted(response: Response, outdated: AbortSignal, onOver: () => void): Response {
  const type = response.headers.get('Content-Type') ?? '';
  if (response.body === null || isWhole(response)) {
    onOver();
    return response;
  }
  const reader = response.body.getReader();
  const stop = (): void => {
    outdated.removeEventListener('abort', stop);
    reader.cancel().catch(() => undefined);
    onOver();
  };
  if (outdated.aborted) stop();
  else outdated.addEventListener('abort', stop);
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await reader.read().catch((error: unknown) => {
          stop();
          throw error;
        });
        if (!done) {
          controller.enqueue(value);
          return;
        }
        stop();
        if (!outdated.aborted || type.startsWith('text/event-stream')) controller.close();
        else controller.error(new Error('The rights of the viewer changed during the download.'));
      },
      cancel: stop,
    },
    // No buffer here: the route's own stream decides how much to queue for a slow client.
    { highWaterMark: 0 },
  );
  return new Response(body, response);
}

/** Whether the body is fully built JSON. Streamed JSON is recognized by its header that turns off proxy buffering. */
export function isWhole({ headers }: Response): boolean {
  return (headers.get('Content-Type') ?? '').startsWith('application/json') && !headers.has('X-Accel-Buffering');
}
