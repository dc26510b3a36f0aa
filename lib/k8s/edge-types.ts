/** Edge types of one family share a line style on the map. The family also limits how far a graph traversal goes. */
type EdgeFamily = 'ownership' | 'traffic' | 'use' | 'control';

type EdgeTypeInfo = { family: EdgeFamily; forward: string; backward: string; meaning: string };

function edgeType(family: EdgeFamily, forward: string, backward: string, meaning: string): EdgeTypeInfo {
  return { family, forward, backward, meaning };
}

/** All edge types. If several edges join two cards, the map draws the type that is listed first. */
export const EDGE_TYPES = {
  owns: edgeType('ownership', 'Owns', 'Owned by', 'is named in the owner references of'),
  routes: edgeType('traffic', 'Routes to', 'Routed from', 'sends incoming requests to'),
  selects: edgeType('traffic', 'Selects', 'Selected by', 'sends its traffic to'),
  attaches: edgeType('traffic', 'Attaches to', 'Attached routes', 'takes requests from the gateway'),
  calls: edgeType('traffic', 'Calls', 'Called by', 'names as a server to call'),
  mounts: edgeType('use', 'Mounts', 'Mounted by', 'mounts as files'),
  'reads-env': edgeType('use', 'Reads env from', 'Read as env by', 'reads into environment variables'),
  binds: edgeType('use', 'Binds', 'Bound by', 'is bound to (a claim to its volume, a binding to its role)'),
  'runs-as': edgeType('use', 'Runs as', 'Identity of', 'runs with the identity of'),
  'runs-on': edgeType('use', 'Runs on', 'Runs', 'is placed on'),
  uses: edgeType('use', 'Uses', 'Used by', 'needs in any other way: a class, a certificate, a driver'),
  deploys: edgeType('control', 'Deploys', 'Deployed by', 'is the release that deploys'),
  scales: edgeType('control', 'Scales', 'Scaled by', 'sets the replicas or resources of'),
  governs: edgeType('control', 'Governs', 'Governed by', 'sets a policy, budget or limit for'),
  allows: edgeType('control', 'Allows', 'Allowed by', 'permits traffic or references from or to'),
  grants: edgeType('control', 'Grants to', 'Granted by', 'gives a role to'),
  defines: edgeType('control', 'Defines', 'Defined by', 'is the definition or template of'),
  'operated-by': edgeType('control', 'Operated by', 'Operates', 'has the objects of its kind reconciled by'),
  monitors: edgeType('control', 'Monitors', 'Monitored by', 'collects metrics or logs from'),
} as const;

export type EdgeType = keyof typeof EDGE_TYPES;

/**
 * Whether the flow runs against the edge's arrow: requests from a gateway to its routes, or permissions from a role to
 * its subjects.
 */
export function runsBackward(type: EdgeType): boolean {
  return type === 'attaches' || type === 'grants';
}

export function isTraffic({ type }: { type: EdgeType }): boolean {
  return EDGE_TYPES[type].family === 'traffic';
}
