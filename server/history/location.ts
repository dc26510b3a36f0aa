// Chooses the files or PostgreSQL schema for a cluster's history, by the user that the credential authenticates as.
import { createHash, X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Field } from '@/lib/k8s/field';
import { tryParseJson } from '@/lib/k8s/json';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import { statusOf } from '@/server/sources/cluster/connect/errors';
import type { UserEntry } from '@/server/sources/cluster/connect/kubeconfig-file';
import { clusterUser } from './cluster-user';
import { ownerOf, sameOwner, setOwner, SUFFIXES } from './owners';
import type { Storage } from './storage';

/**
 * Returns the files' path without suffixes (their stem), or the schema's name. Rejects while the cluster is
 * unreachable.
 */
export type Locate = (signal?: AbortSignal) => Promise<string>;

/** `cluster` is a digest. `username` is undefined if the API server does not report one. */
type Caller = { cluster: string; user: UserEntry; username?: string };

/**
 * A credential without history files continues the history of another credential of the same user. If two credentials
 * each have files already, each keeps its own history, and both see all the user's baselines. In PostgreSQL they share
 * one schema.
 */
export function locator(client: ClusterClient, { dataDir, historyUrl }: Storage): Locate {
  const identify = identifier(client);
  if (historyUrl !== undefined) return async (signal) => schemaOf(await identify(signal));
  let known: { own?: string; stem?: string } = {};
  return async (signal) => {
    const own = ownStem(dataDir, await identify(signal));
    const stem = (own === known.own ? known.stem : undefined) ?? historyStem(own);
    known = { own, stem };
    const owner = ownerOf(stem);
    if (owner !== undefined) setOwner(stem, owner);
    return stem;
  };
}

/** Files do not say which cluster they are from, so all of them share one set of baselines. */
export function locationOfFiles({ dataDir, historyUrl }: Storage): string {
  return historyUrl === undefined ? resolve(dataDir, 'history', 'files') : 'driftmap_files';
}

function identifier(client: ClusterClient): (signal?: AbortSignal) => Promise<Caller> {
  let known: { uid?: string; credential?: string; username?: string } = {};
  return async (signal) => {
    // A server that has just restarted forbids everything for a moment, and is still the same cluster.
    const uid = (await systemUid(client, signal)) ?? known.uid;
    const { server, user } = client.target;
    const credential = JSON.stringify(whoIs(user));
    const username =
      (await clusterUser(client, signal)) ?? (credential === known.credential ? known.username : undefined);
    known = { uid, credential, username };
    return { cluster: digest(uid ?? server), user, username };
  };
}

function schemaOf({ cluster, user, username }: Caller): string {
  const who = username === undefined ? digest(JSON.stringify(whoIs(user))) : ownerDigest(cluster, user, username);
  return `driftmap_${cluster}_${who}`;
}

/** A user with impersonated groups has different permissions, and so counts as another user. */
function ownerDigest(cluster: string, user: UserEntry, username: string): string {
  return digest(JSON.stringify([cluster, username, user['as-groups'] ?? []]));
}

function historyStem(own: string): string {
  return existsSync(own + SUFFIXES.history) ? own : (sameOwner(own, SUFFIXES.history)[0] ?? own);
}

/**
 * Files without an owner are assigned to the first user that their credential authenticates as, and never reassigned.
 */
function ownStem(dataDir: string, { cluster, user, username }: Caller): string {
  const stemOf = (who: unknown[]): string => resolve(dataDir, 'history', `${cluster}-${digest(JSON.stringify(who))}`);
  const usual = stemOf(whoIs(user));
  const recorded = ownerOf(usual);
  if (username === undefined) return recorded === undefined || namesOneUser(user) ? usual : stemOf([whoIs(user), null]);
  const owner = ownerDigest(cluster, user, username);
  const stem = (recorded ?? owner) === owner ? usual : stemOf([whoIs(user), owner]);
  setOwner(stem, owner);
  return stem;
}

/** Whether the credential always means the same user. A token file, an exec plugin or `kubectl proxy` may not. */
function namesOneUser(user: UserEntry): boolean {
  const proof = user.token ?? user['auth-provider'] ?? user['client-certificate-data'] ?? user['client-certificate'];
  return (proof ?? user.username) !== undefined && user.exec === undefined && user.tokenFile === undefined;
}

async function systemUid(client: ClusterClient, signal?: AbortSignal): Promise<string | undefined> {
  try {
    return new Field(await client.json('/api/v1/namespaces/kube-system', { signal })).get('metadata', 'uid').string;
  } catch (error) {
    if (statusOf(error) === 403 || statusOf(error) === 404) return undefined;
    throw error;
  }
}

/** The parts of a credential that survive its renewal. File names are derived from the result, so never change it. */
export function whoIs(user: UserEntry): unknown[] {
  const idToken = user['auth-provider']?.config?.['id-token'];
  const token = user.token ?? (typeof idToken === 'string' ? idToken : undefined);
  return [
    certificateSubject(user),
    token === undefined ? user.tokenFile : (tokenSubject(token) ?? token),
    user.exec && [user.exec.command, user.exec.args, user.exec.env],
    ...[user.username, user.as, user['as-uid'], user['as-groups'], user['as-user-extra']],
  ];
}

function certificateSubject({ 'client-certificate': path, 'client-certificate-data': data }: UserEntry): unknown {
  try {
    const pem = data === undefined ? path && readFileSync(path) : Buffer.from(data, 'base64');
    return pem && new X509Certificate(pem).subject;
  } catch {
    return data ?? path;
  }
}

function tokenSubject(token: string): unknown {
  const claims = new Field(tryParseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()));
  return claims.get('sub').string && [claims.get('iss').string, claims.get('sub').string];
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
