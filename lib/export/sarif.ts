import { RULES } from '@/lib/analysis';
import type { Rule } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { Severity } from '@/lib/k8s/vocabulary';
import type { Finding } from '@/lib/k8s/wire';
import { acceptedSentence } from './accepted-text';
import { controlsOfRule, taxonomiesOf } from './sarif-controls';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
const LEVELS: Record<Severity, string> = { error: 'error', warning: 'warning', info: 'note' };

/** SARIF 2.1.0, with a result for each finding. `failures` say why the run saw less than it was asked to. */
export function toSarif(
  findings: readonly Finding[],
  version: string,
  failures: readonly string[],
  rules: readonly Rule[] = RULES,
): JsonObject {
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
    rules: ruleIds.map((id) => describeRule(id, rules)),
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

function describeRule(id: string, rules: readonly Rule[]): JsonObject {
  const known = rules.find((rule) => rule.id === id);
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
    locations: [locationOf(object, location)],
    relatedLocations: related && unique(related).map((each, index) => ({ id: index, ...locationOf(each) })),
    // A finding's id is made of rule, object and field, so it survives a change of message, value or line.
    partialFingerprints: { 'driftmapFinding/v1': id },
    suppressions: finding.accepted && [
      { kind: 'external', status: 'accepted', justification: acceptedSentence(finding.accepted) },
    ],
    properties: evidence,
  };
}

/** In a SARIF message, braces mark placeholders and `[text](target)` is a link. */
function messageOf(text: string): JsonObject {
  return { text: text.replace(/[{}]/g, '$&$&').replaceAll('](', '] (') };
}

/** GitHub rejects a whole upload if one result has no file, so a cluster object gets the path `cluster/ID`. */
function locationOf(id: ObjectId, location: Finding['location'] = { file: `cluster/${id}`, line: 1 }): JsonObject {
  return { physicalLocation: physical(location), logicalLocations: [logical(id)] };
}

function logical(id: ObjectId): JsonObject {
  return { name: parseId(id).name, fullyQualifiedName: id, kind: 'resource' };
}

function physical({ file, line }: NonNullable<Finding['location']>): JsonObject {
  const path = file.split(/[\\/]/).map(encodeURIComponent).join('/');
  const uri = path.replace(/^([a-z])%3A\//i, '/$1:/').replace(/^\//, 'file:///');
  return { artifactLocation: { uri }, region: line > 0 ? { startLine: line } : undefined };
}
