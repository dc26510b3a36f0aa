import { HttpError } from '@/lib/api/http-error';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import type { RouteContext } from './route';

const DNS_NAME = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;

/** The way to the API server. Files, a recording and the past have none. */
export function clientOf({ cluster, params }: RouteContext): ClusterClient | undefined {
  return params.get('at') ? undefined : cluster.engine.source.api;
}

/** A name as one step of an API path. Nothing that could lead to another path gets through. */
export function pathStep(name: string | null): string {
  if (name !== null && DNS_NAME.test(name)) return name;
  throw new HttpError(400, 'bad-query', `${JSON.stringify(name)} is not a name that Kubernetes allows here.`);
}
