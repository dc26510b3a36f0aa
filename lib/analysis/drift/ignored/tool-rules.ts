// The differences that Argo CD and Flux are told to ignore.
import { parse } from 'yaml';
import { gitOpsName, statusOf } from '@/lib/analysis/releases/gitops';
import { deployedBy } from '@/lib/analysis/releases/membership';
import { Field } from '@/lib/k8s/field';
import { boundedPattern, globPattern } from '@/lib/k8s/glob';
import { apiGroupOf, isOfKind, objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { ARGO_APPLICATION, CONFIG_MAP, HELM_RELEASE } from '@/lib/k8s/kind-keys';
import { matches, parseSelector } from '@/lib/k8s/selector';
import { query } from '@/lib/query/query';
import type { Topology, TopologyDb } from '@/lib/store/topology';

/** One entry of `ignoreDifferences` or `driftDetection.ignore`. `by` names the object that holds it. */
export type ToolRule = {
  by: { object: ObjectId; name: string; field: string };
  pointers: string[];
  jq: string[];
  managers: string[];
};

const CUSTOMIZATIONS = 'resource.customizations';

/** The rules for an object, from the releases that deploy it. `object` is the live one, or else its declaration. */
export function toolRulesFor(topology: Topology, id: ObjectId, object: Field): ToolRule[] {
  return deployedBy(topology, id).flatMap(({ from }) => {
    if (isOfKind(from, HELM_RELEASE)) return [];
    const { entries, name, settings } = entriesOf(topology, from);
    const rules = entries
      .map(({ value, field }) => ({ entry: new Field(value), by: { object: from, name, field } }))
      .filter(({ entry }) => (settings ? argoSelects(entry, id) : fluxSelects(entry.get('target'), id, object)))
      .map(({ entry, by }) => ruleOf(entry, by));
    const { kind, kindKey } = parseId(id);
    const keys = ['all', [apiGroupOf(kindKey), kind].filter(Boolean).join('_')];
    const clusterWide = settings ? customizationsIn(topology, settings) : [];
    return [
      ...rules,
      ...clusterWide.flatMap(({ key, rule }) => (keys.some((each) => globPattern([key]).test(each)) ? rule : [])),
    ];
  });
}

function ruleOf(entry: Field, by: ToolRule['by']): ToolRule {
  return {
    by,
    pointers: [...entry.get('jsonPointers').strings, ...entry.get('paths').strings],
    jq: entry.get('jqPathExpressions').strings,
    managers: entry.get('managedFieldsManagers').strings,
  };
}

/** `settings` is the `argocd-cm` of an Application. */
const entriesOf = query(({ topology }: TopologyDb, release: ObjectId) => {
  const body = new Field(topology.body(release));
  const lists = [['ignoreDifferences'], ['driftDetection', 'ignore'], ['ignore']].map((path) =>
    body.get('spec', ...path),
  );
  const home = body.get('status', 'controllerNamespace').string ?? parseId(release).namespace;
  return {
    name: gitOpsName(statusOf(topology, release)),
    entries: lists.flatMap((list) => list.items()).map(({ value, path }) => ({ value, field: path })),
    settings: isOfKind(release, ARGO_APPLICATION) ? objectId(CONFIG_MAP, home, 'argocd-cm') : undefined,
  };
});

/** `key` is `GROUP_KIND` or `all`. An older format holds all kinds under one key, as `GROUP/KIND`. */
const customizationsIn = query(({ topology }: TopologyDb, settings: ObjectId) => {
  const data = new Field(topology.body(settings)).get('data');
  const older = parsed(data.get(CUSTOMIZATIONS));
  const prefix = `${CUSTOMIZATIONS}.ignoreDifferences.`;
  const by = (key: string): ToolRule['by'] => ({
    object: settings,
    name: "Argo CD's argocd-cm",
    field: data.get(key).path,
  });
  return [
    ...data.keys
      .filter((key) => key.startsWith(prefix))
      .map((key) => ({ key: key.slice(prefix.length), rule: ruleOf(parsed(data.get(key)), by(key)) })),
    ...older.keys.map((key) => ({
      key: key === '*/*' ? 'all' : key.replace('/', '_'),
      rule: ruleOf(parsed(older.get(key, 'ignoreDifferences')), by(CUSTOMIZATIONS)),
    })),
  ];
});

/** Invalid YAML is skipped, as Argo CD does. */
function parsed({ string: text = '' }: Field): Field {
  try {
    return new Field(parse(text, { logLevel: 'error' }) as Json);
  } catch {
    return new Field(undefined);
  }
}

function argoSelects(entry: Field, id: ObjectId): boolean {
  const { group = '', kind = '', name, namespace } = entry.stringMap;
  const self = parseId(id);
  return (
    globPattern([group]).test(apiGroupOf(self.kindKey)) &&
    globPattern([kind]).test(self.kind) &&
    (!name || name === self.name) &&
    (!namespace || namespace === self.namespace)
  );
}

/**
 * Matches a kustomize selector, whose names are regular expressions. A rule without a target applies to every member.
 */
function fluxSelects(target: Field, id: ObjectId, object: Field): boolean {
  const { kind, kindKey, name, namespace } = parseId(id);
  const version = object.get('apiVersion').string?.split('/').at(-1) ?? '';
  const names = { group: apiGroupOf(kindKey), version, kind, name, namespace: namespace ?? '' };
  const isNamed = Object.entries(names).every(([key, value]) => {
    const pattern = target.get(key).string;
    return pattern === undefined || boundedPattern(`^(?:${pattern})$`)?.test(value);
  });
  return isNamed && hasSelectedMetadata(target, object);
}

/** Matches the `labelSelector` and `annotationSelector` of a kustomize selector. */
export function hasSelectedMetadata(target: Field, object: Field): boolean {
  return ['label', 'annotation'].every((section) => {
    const selector = parseSelector(target.get(`${section}Selector`).string ?? '');
    return selector && matches(selector, object.get('metadata', `${section}s`).stringMap);
  });
}
