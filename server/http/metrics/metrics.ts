import { createServer, type ServerResponse } from 'node:http';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { HttpError } from '@/lib/api/http-error';
import { errorMessage } from '@/lib/k8s/text';
import { listenOn, pathOf, type HttpServer, type RequestHandler } from '@/server/http/http-server';
import { isLoopback } from '@/server/platform/hosts';
import { log } from '@/server/platform/log';
import { clusterMetrics } from './cluster-metrics';
import { fleetMetrics, type FleetTotals } from './fleet-metrics';
import { requestMetrics, type Observer } from './request-metrics';

const PATH = '/metrics';

/** The Prometheus metrics of the process, its requests and its clusters. Labels name namespaces, but no objects. */
export class Metrics {
  /** Call with each request as it arrives. */
  readonly observe: Observer;
  private readonly registry = new Registry();
  /** The default cluster's metrics. They are left out while another replica runs that cluster and reports them. */
  private readonly ofDefault = new Registry();
  private readonly update = clusterMetrics(this.ofDefault);
  private readonly updateFleet = fleetMetrics(this.registry);

  constructor(
    private readonly defaultCluster: string,
    private readonly totals: () => Promise<FleetTotals>,
  ) {
    collectDefaultMetrics({ register: this.registry });
    this.observe = requestMetrics(this.registry);
  }

  /**
   * Answers /metrics, and passes other paths to `next`. With per-viewer RBAC it refuses, since totals cover hidden
   * objects.
   */
  before(next: RequestHandler, isPerViewer: boolean): RequestHandler {
    return async (request, response) => {
      if (pathOf(request) !== PATH) return next(request, response);
      if (!isPerViewer) return this.send(response);
      throw new HttpError(403, 'forbidden', 'These totals are for the whole cluster. Serve them with --metrics-port.');
    };
  }

  /** A port that answers /metrics and nothing else, without sign-in. */
  async listen(host: string, port: number): Promise<HttpServer> {
    const server = createServer((request, response) => {
      // On loopback, a foreign Host means DNS rebinding.
      const isForeign = isLoopback(host) && !isLoopback((request.headers.host ?? '').replace(/:\d+$/, ''));
      if (isForeign) refuse(response, new HttpError(403, 'foreign-host', 'This port answers only to loopback names.'));
      else if (pathOf(request) !== PATH || (request.method !== 'GET' && request.method !== 'HEAD')) {
        refuse(response, new HttpError(404, 'unknown-route', `This port answers only GET ${PATH}.`));
      } else {
        this.send(response).catch((error: unknown) => {
          log(`error: the metrics could not be gathered: ${errorMessage(error)}`);
          refuse(response, new HttpError(500, 'internal', 'The metrics could not be gathered.'));
        });
      }
    });
    const listening = await listenOn(server, host, port);
    return { ...listening, url: listening.url + PATH };
  }

  private async send(response: ServerResponse): Promise<void> {
    const fleet = await this.totals();
    const first = fleet.get(this.defaultCluster);
    if (first !== 'late') this.update(first);
    this.updateFleet(fleet);
    const registries = fleet.has(this.defaultCluster) ? [this.ofDefault, this.registry] : [this.registry];
    const text = await Registry.merge(registries).metrics();
    response.writeHead(200, { 'Content-Type': this.registry.contentType, 'Cache-Control': 'no-store' }).end(text);
  }
}

function refuse(response: ServerResponse, { status, body }: HttpError): void {
  response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
}
