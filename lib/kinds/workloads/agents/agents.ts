import type { Field } from '@/lib/k8s/field';
import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { CONFIG_MAP, NODE, POD, SERVICE } from '@/lib/k8s/kind-keys';
import { counted, listed } from '@/lib/k8s/text';
import { row, section } from '@/lib/kinds/card-text';
import type {
  DetailSection,
  KindDefinition,
  NamedTarget,
  RuleContext,
  Relationship,
  Summary,
} from '@/lib/kinds/definition';
import { isRunningPod } from '@/lib/kinds/targets';
import { podsByNode } from '@/lib/kinds/workloads/node-coverage';
import { agentIn } from './agent-catalog';
import { backendInArgument, backendInVariable, backendsInFile } from './backend-settings';

const TELEMETRY_BACKEND = 'driftmap/TelemetryBackend';
const DATADOG_DEFAULT_SITE = 'datadoghq.com';
const IN_CLUSTER_HOST = /^([^.]+)(?:\.([^.]+)(?:\.svc(?:\..*)?)?)?$/;

export const telemetryBackend: KindDefinition = {
  key: TELEMETRY_BACKEND,
  category: 'observability',
  namespaced: false,
  implied: true,
  isHub: () => true,
};

export function agentOf({ facts }: Summary): string | undefined {
  return facts.images?.map(agentIn).find(Boolean);
}

/** An application with a log sidecar is not an agent for its node. */
function isNodeAgent(workload: Summary, ctx: RuleContext): boolean {
  if (agentOf(workload) === undefined) return false;
  return agentIn(containersOf(ctx.body(workload.id))[0]?.get('image').string) !== undefined;
}

function containersOf(workload: Field): Field[] {
  return workload.get('spec', 'template', 'spec', 'containers').items('name');
}

/** For DaemonSets: edges from an agent to its Nodes. */
export const agentNodes: Relationship = {
  type: 'monitors',
  to: [NODE],
  declaredBy: 'running a known metrics or log agent: the nodes of its pods (inferred)',
  computed: (workload, ctx) => {
    if (!isNodeAgent(workload, ctx)) return [];
    return [...podsByNode(ctx.descendants().filter(isRunningPod))].map(([id, { facts }]) => ({
      id,
      field: 'spec.template',
      inferred: true,
      note: facts.ready ? undefined : 'agent not ready',
    }));
  },
};

/** For DaemonSets: the nodes whose metrics or logs this agent does not collect. */
export function agentDetails(workload: Summary, ctx: RuleContext): DetailSection[] {
  if (!isNodeAgent(workload, ctx)) return [];
  const title = agentOf(workload) ?? 'Agent';
  const nodes = ctx.list(NODE, null);
  if (nodes.length === 0 || !ctx.covers(POD, workload.namespace)) {
    return section(title, row('Unknown', 'Its pods or the nodes cannot be seen'));
  }
  const pods = podsByNode(ctx.descendants().filter(isRunningPod));
  const missed = nodes.filter(({ id }) => !pods.get(id)?.facts.ready).map(({ name }) => name);
  return section(title, [
    ...row('Collects from', `${nodes.length - missed.length} of ${counted(nodes.length, 'node')}`),
    ...row('No data from', listed(missed, 20)),
  ]);
}

type Setting = { host: string | undefined; field: string };

function settingsOf(container: Field, podSpec: Field, configMap: (name: Field) => Field): Setting[] {
  const variables = container
    .get('env')
    .items('name')
    .map((variable) => {
      const source = variable.get('valueFrom', 'configMapKeyRef');
      const value = source.exists
        ? configMap(source.get('name')).get(source.get('key').string ?? '')
        : variable.get('value');
      return { name: variable.get('name').string ?? '', value: value.string, field: variable.path };
    });
  const imported = container.itemsAt('envFrom').flatMap((source) =>
    Object.entries(configMap(source.get('configMapRef', 'name')).stringMap).map(([name, value]) => ({
      name: `${source.get('prefix').string ?? ''}${name}`,
      value,
      field: source.path,
    })),
  );
  const mounted = container.itemsAt('volumeMounts').map((mount) => mount.get('name').string);
  const files = podSpec
    .get('volumes')
    .items('name')
    .filter((volume) => mounted.includes(volume.get('name').string));
  const all = [...variables, ...imported];
  const usesDefaultSite =
    agentIn(container.get('image').string) === 'Datadog' &&
    container.itemsAt('envFrom').length === 0 &&
    !all.some(({ name }) => /^DD_(SITE|DD_URL|URL)$/.test(name));
  return [
    ...all.map(({ name, value, field }) => ({ host: backendInVariable(name, value), field })),
    ...container
      .itemsAt('args')
      .map((argument) => ({ host: backendInArgument(argument.string), field: argument.path })),
    ...files.flatMap((volume) =>
      Object.values(configMap(volume.get('configMap', 'name')).stringMap)
        .flatMap(backendsInFile)
        .map((host) => ({ host, field: volume.get('configMap', 'name').path })),
    ),
    ...(usesDefaultSite ? [{ host: DATADOG_DEFAULT_SITE, field: container.get('image').path }] : []),
  ];
}

function backendsOf(workload: Summary, ctx: RuleContext): NamedTarget[] {
  if (agentOf(workload) === undefined) return [];
  const body = ctx.body(workload.id);
  const configMap = (name: Field): Field =>
    ctx.body(objectId(CONFIG_MAP, workload.namespace, name.string ?? '')).get('data');
  const settings = containersOf(body)
    .filter((container) => agentIn(container.get('image').string))
    .flatMap((container) => settingsOf(container, body.get('spec', 'template', 'spec'), configMap));
  const found = new Map<ObjectId, NamedTarget>();
  for (const { host, field } of settings) {
    const id = host === undefined ? undefined : backendAt(host, workload.id, ctx);
    if (id !== undefined && !found.has(id)) found.set(id, { id, field, inferred: true, note: 'sends its data here' });
  }
  return [...found.values()];
}

function backendAt(host: string, agent: ObjectId, ctx: RuleContext): ObjectId {
  const [, name, namespace = parseId(agent).namespace] = IN_CLUSTER_HOST.exec(host) ?? [];
  const service = name === undefined ? undefined : ctx.get(objectId(SERVICE, namespace, name));
  return service?.id ?? objectId(TELEMETRY_BACKEND, null, host);
}

/** For DaemonSets and Deployments: edges from an agent to the backends that it sends data to. */
export const agentBackends: Relationship = {
  type: 'uses',
  to: [TELEMETRY_BACKEND, SERVICE],
  declaredBy: "running a known agent: the hosts in its variables, arguments and ConfigMaps' outputs (inferred)",
  computed: backendsOf,
};
