import { HttpError } from '@/lib/api/http-error';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import type { RouteContext } from './route';

const DNS_NAME = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;

/** The API server's client. Undefined for files, a recording or a past time. */
export function clientOf({ cluster, params }: RouteContext): ClusterClient | undefined {
  return params.get('at') ? undefined : cluster.engine.source.api;
}

/** A name as one segment of an API path. A name that could traverse to another path is refused. */
export function pathStep(name: string | null): string {
  if (name !== null && DNS_NAME.test(name)) return name;
  throw new HttpError(400, 'bad-query', `${JSON.stringify(name)} is not a name that Kubernetes allows here.`);
}
