// Asks the cluster whose credential this is, as `kubectl auth whoami` does.
import { Field } from '@/lib/k8s/field';
import { tryParseJson } from '@/lib/k8s/json';
import { sleep, SYSTEM_CLOCK } from '@/server/platform/timing';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import { ApiError, statusOf } from '@/server/sources/cluster/connect/errors';

/** Kubernetes 1.27 serves SelfSubjectReview only as v1beta1. */
const VERSIONS = ['v1', 'v1beta1'];
const TRIES = 3;
const RETRY_MS = 500;
const TIMEOUT_MS = 5000;
/** A 403 message also names the user. A server without SelfSubjectReview answers 403 to all but administrators. */
const REFUSED_USER = /User ("(?:[^"\\]|\\.)*") cannot create resource "selfsubjectreviews"/;
/** On EKS, the name of a session of an assumed role may end in the time of the sign-in. */
const AWS_SESSION_TIME = /(?<=^arn:aws[\w-]*:sts::\d+:assumed-role\/.+\/\D*)\d{10,}$/;

/** Undefined if the server does not say. Rejects only when aborted. */
export async function clusterUser(client: ClusterClient, signal?: AbortSignal): Promise<string | undefined> {
  for (let tries = 1; tries <= TRIES; tries++) {
    try {
      return (await askUser(client, signal))?.replace(AWS_SESSION_TIME, '');
    } catch {
      if (tries < TRIES) await sleep(SYSTEM_CLOCK, RETRY_MS, signal);
      signal?.throwIfAborted();
    }
  }
  return undefined;
}

/** Rejects if the failure is worth a retry. */
async function askUser(client: ClusterClient, signal?: AbortSignal): Promise<string | undefined> {
  for (const version of VERSIONS) {
    try {
      const review = await client.reviewSelf(version, { signal, timeoutMs: TIMEOUT_MS });
      return new Field(review).get('status', 'userInfo', 'username').string;
    } catch (error) {
      if (statusOf(error) === 404) continue;
      if (!(error instanceof ApiError) || error.status >= 500 || [401, 429].includes(error.status)) throw error;
      return new Field(tryParseJson(REFUSED_USER.exec(error.message)?.[1] ?? '')).string;
    }
  }
  return undefined;
}
