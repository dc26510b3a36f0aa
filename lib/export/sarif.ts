import { POSTURE_RULES } from '@/lib/analysis/posture/posture';
import { unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { own, type JsonObject } from '@/lib/k8s/json';
import type { Severity } from '@/lib/k8s/vocabulary';
import type { Finding } from '@/lib/k8s/wire';
import { controlsOfRule, taxonomiesOf } from './sarif-controls';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
const LEVELS: Record<Severity, string> = { error: 'error', warning: 'warning', info: 'note' };

const RULES: Record<string, { summary: string; help: string }> = {
  degraded: {
    summary: 'An object has failed to reach its spec.',
    help: 'Its status, or that of its pods, shows a failure. Mend the root cause, and its symptoms go with it.',
  },
  stalled: {
    summary: 'An object has been progressing or terminating for longer than its deadline.',
    help: 'Look at its controller, or at that of the finalizer it waits for.',
  },
  'missing-reference': {
    summary: 'An object needs another object, or a key in one, that does not exist.',
    help: 'Create what is missing, or correct the name in the field.',
  },
  'missing-port': {
    summary: 'An object names a port that its target does not have.',
    help: 'Use one of the ports that the target has, or add this one to it.',
  },
  'missing-grant': {
    summary: 'A Gateway API reference crosses namespaces without a ReferenceGrant.',
    help: "Add a ReferenceGrant in the target's namespace.",
  },
  'missing-subset': {
    summary: 'A VirtualService routes to a subset that no DestinationRule defines.',
    help: "Define the subset in the host's DestinationRule, or route to one that exists.",
  },
  'selects-nothing': {
    summary: "A Service's selector matches no pod and no workload.",
    help: "Make the selector match the labels of the workload's pod template.",
  },
  'absent-subject': {
    summary: 'A binding grants a role to a ServiceAccount that does not exist.',
    help: 'Whoever creates that ServiceAccount gets the role. Remove the subject if it is no longer needed.',
  },
  'controller-down': {
    summary: 'The controller of a custom kind is down, so nothing reconciles its objects.',
    help: 'Start or mend its workload. If it was removed on purpose, remove its objects too.',
  },
  orphan: {
    summary: "An object's owners are all gone, and it has not been collected.",
    help: 'Delete it, or remove its owner references. If there are many, look at the garbage collector.',
  },
  contested: {
    summary: 'Two controllers claim one object.',
    help: 'Leave the object, or the field, to one of them.',
  },
  fight: {
    summary: 'Writers keep changing one field back and forth.',
    help: 'Leave the field to one of them. Under an autoscaler, take the replicas out of the manifest.',
  },
  revert: {
    summary: "A controller undid a person's change.",
    help: 'Make the change where the controller takes its value from.',
  },
  recreation: {
    summary: 'An object keeps being deleted and created again, or its pods keep being replaced.',
    help: "The API server's audit log names who deletes it.",
  },
  'hot-loop': {
    summary: 'An object keeps being written while only timestamps or its generation move.',
    help: 'Its controller probably wakes itself with each write. It should write only what has changed.',
  },
  flapping: {
    summary: 'An object keeps failing and recovering.',
    help: 'Look at its events and probes, and at what it depends on.',
  },
  drift: {
    summary: 'An object differs from its declaration, is declared but absent, or is undeclared.',
    help: 'Apply the declaration again, or change it to match the cluster.',
  },
};

/** SARIF 2.1.0, with a result for each finding. `failures` say why the run saw less than it was asked to. */
export function toSarif(findings: readonly Finding[], version: string, failures: readonly string[]): JsonObject {
  const ruleIds = unique(findings.map(({ rule }) => rule)).sort();
  const invocation = {
    executionSuccessful: failures.length === 0,
    toolExecutionNotifications: failures.map((failure) => ({ level: 'error', message: messageOf(failure) })),
  };
  const taxonomies = taxonomiesOf(ruleIds);
  const driver = {
    name: 'Driftmap',
    version,
    semanticVersion: version,
    rules: ruleIds.map(describeRule),
    supportedTaxonomies: taxonomies.map(({ name }) => ({ name })),
  };
  const run = {
    tool: { driver },
    taxonomies,
    invocations: [invocation],
    results: findings.map((finding) => resultOf(finding, ruleIds.indexOf(finding.rule))),
  };
  return { $schema: SCHEMA, version: '2.1.0', runs: [run] };
}

function describeRule(id: string): JsonObject {
  const known = own(RULES, id) ?? POSTURE_RULES.find(({ name }) => name === id);
  const { summary, help } = known ?? { summary: `The rule ${id}.`, help: 'See the message of each result.' };
  return {
    id,
    shortDescription: { text: summary },
    fullDescription: { text: `${summary} ${help}` },
    help: { text: help },
    ...controlsOfRule(id),
  };
}

function resultOf(finding: Finding, ruleIndex: number): JsonObject {
  const { id, rule, severity, object, message, location, related, ...evidence } = finding;
  return {
    ruleId: rule,
    ruleIndex,
    level: LEVELS[severity],
    message: messageOf(message),
    locations: [{ ...(location && { physicalLocation: physical(location) }), logicalLocations: [logical(object)] }],
    relatedLocations:
      related && unique(related).map((each, index) => ({ id: index, logicalLocations: [logical(each)] })),
    // An id is made of rule, object and field, and so outlasts a change of message, value or line.
    partialFingerprints: { 'driftmapFinding/v1': id },
    properties: evidence,
  };
}

/** In a SARIF message, braces mark placeholders and `[text](target)` is a link. */
function messageOf(text: string): JsonObject {
  return { text: text.replace(/[{}]/g, '$&$&').replaceAll('](', '] (') };
}

function logical(id: ObjectId): JsonObject {
  return { name: parseId(id).name, fullyQualifiedName: id, kind: 'resource' };
}

function physical({ file, line }: NonNullable<Finding['location']>): JsonObject {
  const path = file.split(/[\\/]/).map(encodeURIComponent).join('/');
  const uri = path.replace(/^([a-z])%3A\//i, '/$1:/').replace(/^\//, 'file:///');
  return { artifactLocation: { uri }, region: line > 0 ? { startLine: line } : undefined };
}
