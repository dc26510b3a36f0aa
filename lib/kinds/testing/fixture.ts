import { parse } from 'yaml';
import type { EdgeType } from '@/lib/k8s/edge-types';
import { CLUSTER_SCOPE, objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { Edge, Node } from '@/lib/k8s/wire';
import { KNOWN_KINDS } from '@/lib/kinds/catalog';
import { clusterOf } from '@/lib/testing/cluster';
import type { RelationshipCase } from './relationship-cases';

/** The id of "Pod web" (in namespace shop), "Pod other/web", "Node n1" or "example.com/Database _/main". */
export function id(shorthand: string): ObjectId {
  const [kind = '', path = ''] = shorthand.split(' ');
  const known = KNOWN_KINDS.find(({ key }) => key === kind || key.endsWith(`/${kind}`));
  if (known === undefined && !kind.includes('/')) throw new Error(`${kind} is not a known kind; give its group.`);
  const [name = '', namespace = known?.namespaced === false ? CLUSTER_SCOPE : 'shop'] = path.split('/').reverse();
  return objectId(known?.key ?? kind, namespace, name);
}

type Body = JsonObject & { metadata?: JsonObject; owner?: string };

/**
 * Applied objects from a YAML mapping of shorthands to bodies. One key may list several objects, with commas.
 * `labels`, `annotations` and `owner` (a shorthand) stand at the top of a body and go into its metadata.
 */
export function fixture(yaml: string): KubeObject[] {
  const bodies = parse(yaml) as Record<string, Body | null>;
  return Object.entries(bodies).flatMap(([key, body]) => key.split(', ').map((each) => objectFrom(each, body ?? {})));
}

function objectFrom(shorthand: string, { labels, annotations, owner, metadata, ...rest }: Body): KubeObject {
  const { apiVersion, kind, name, uid } = ownerReference(shorthand);
  const namespace = parseId(id(shorthand)).namespace ?? undefined;
  const ownerReferences = owner === undefined ? undefined : [ownerReference(owner)];
  return {
    apiVersion,
    kind,
    ...rest,
    metadata: { name, namespace, uid, labels, annotations, ownerReferences, ...metadata },
  };
}

function ownerReference(shorthand: string): Record<'apiVersion' | 'kind' | 'name' | 'uid', string> & JsonObject {
  const { group, kind, name } = parseId(id(shorthand));
  return { apiVersion: group === 'core' ? 'v1' : `${group}/v1`, kind, name, uid: `uid-${name}`, controller: true };
}

/** Cases from sentences such as "Service web selects Pod web, not Pod db", each with what its edge must carry. */
export function casesIn(
  objects: KubeObject[],
  sentences: Record<string, Pick<Edge, 'field'> & Partial<Edge>>,
): RelationshipCase[] {
  return Object.entries(sentences).map(([name, edge]) => {
    const [, from = '', type, to = '', nearMiss = ''] = /^(\S+ \S+) (\S+) (\S+ \S+), not (\S+ \S+)$/.exec(name) ?? [];
    const match = { ...edge, to: id(to) };
    return { name, objects, from: id(from), type: type as EdgeType, match, nearMiss: id(nearMiss) };
  });
}

type Inspection = Node & {
  /** The rules' own findings, as "severity rule field". */
  findings: string[];
  messages: string[];
  /** Outgoing, as "type Kind name". */
  edges: string[];
  /** By the section's title, then the row's label. */
  details: Record<string, Record<string, string>>;
};

/** All that is known of one object of a fixture, which is the first unless one is named. */
export function inspect(yaml: string, shorthand?: string, options?: Parameters<typeof clusterOf>[1]): Inspection {
  const db = clusterOf(fixture(yaml), options).read();
  const subject = id(shorthand ?? /^\s*([^\s,]+ [^\s,]+?)(?:,|:\s|:$)/.exec(yaml)?.[1] ?? '');
  const summary = db.topology.get(subject);
  const sections = summary && db.topology.definition(summary.kindKey).details?.(summary, db.context(summary));
  const findings = db.findingsOf(subject);
  return {
    ...db.node(subject),
    findings: findings.map(({ severity, rule, field }) => [severity, rule, field].join(' ').trim()),
    messages: findings.map(({ message }) => message),
    edges: db.outgoing(subject).map(({ type, to }) => `${type} ${parseId(to).kind} ${parseId(to).name}`),
    details: Object.fromEntries(
      (sections ?? []).map(({ title, rows }) => [title, Object.fromEntries(rows.map((row) => [row.label, row.value]))]),
    ),
  };
}

/** The status of a pod that takes traffic. */
export const READY = `status: {phase: Running, podIP: 10.0.0.1, conditions: [{type: Ready, status: "True"}]}`;
