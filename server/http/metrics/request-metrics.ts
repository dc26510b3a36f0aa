import type { IncomingMessage, ServerResponse } from 'node:http';
import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import { MCP_PATH } from '@/lib/api/body-limit';
import { CLUSTERS } from '@/lib/api/clusters';
import { routeOf } from '@/lib/api/operation';
import { FLEET_OPERATIONS } from '@/server/http/fleet/operations';
import { pathOf } from '@/server/http/http-server';
import { ALL_OPERATIONS } from '@/server/http/operation-table';
import { STREAM_PATH } from '@/server/http/request-limits';

const KNOWN_PATHS = new Set([
  '/healthz',
  '/readyz',
  '/metrics',
  MCP_PATH,
  ...[CLUSTERS, ...FLEET_OPERATIONS, ...ALL_OPERATIONS].map((each) => routeOf(each).path),
]);
/** What nginx logs for a client that left before its answer began. */
const ABANDONED = 499;

export type Observer = (request: IncomingMessage, response: ServerResponse) => void;

export function requestMetrics(registry: Registry): Observer {
  const registers = [registry];
  const requests = new Counter({
    name: 'driftmap_http_requests_total',
    help: 'Requests that have ended.',
    labelNames: ['route', 'status'],
    registers,
  });
  const durations = new Histogram({
    name: 'driftmap_http_request_duration_seconds',
    help: 'How long requests took, streams aside.',
    labelNames: ['route'],
    buckets: [0.005, 0.025, 0.1, 0.25, 1, 5],
    registers,
  });
  const streams = new Gauge({ name: 'driftmap_open_streams', help: 'Open streams of screens and logs.', registers });

  return (request, response) => {
    const route = labelOf(pathOf(request));
    const stopTimer = STREAM_PATH.test(route) ? undefined : durations.startTimer({ route });
    if (stopTimer === undefined) streams.inc();
    response.once('close', () => {
      requests.inc({ route, status: response.headersSent ? response.statusCode : ABANDONED });
      if (stopTimer) stopTimer();
      else streams.dec();
    });
  };
}

/** Only known paths become labels, since a client could otherwise create unlimited series. */
function labelOf(path: string): string {
  if (KNOWN_PATHS.has(path)) return path;
  if (path.startsWith('/api/')) return 'other';
  return path.startsWith('/_next/') || path.includes('.') ? 'asset' : 'page';
}
