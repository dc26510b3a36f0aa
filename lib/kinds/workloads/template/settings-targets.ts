// What the variables and arguments of a pod spec refer to. Reading them is the costliest part of a summary, and the pods
// of a ReplicaSet, the ReplicaSets of a Deployment and the Jobs of a CronJob are listed one after another with the same.
import type { Field } from '@/lib/k8s/field';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import type { NamedTarget } from '@/lib/kinds/definition';
import { namedInArguments } from './arguments';
import { calledServices } from './calls';
import { environmentSources } from './environment';

export type SettingsTargets = Record<'environment' | 'arguments' | 'calls', NamedTarget[]>;

/** Gives a reader of the pod spec at `path`, which reuses its last result while the settings are the same. */
export function settingsReader(path: readonly string[]): (holder: Field, namespace: string | null) => SettingsTargets {
  let last: { holder: Field; key: string; targets: SettingsTargets } | undefined;
  return (holder, namespace) => {
    if (last?.holder === holder) return last.targets;
    const spec = holder.get(...path);
    const settings = settingsIn(spec);
    const key = JSON.stringify([namespace, settings]);
    last = { holder, key, targets: last?.key === key ? last.targets : targetsOf(spec.with(settings), namespace) };
    return last.targets;
  };
}

/** The readers see nothing but the key, so a result cannot depend on anything else. */
function targetsOf(spec: Field, namespace: string | null): SettingsTargets {
  return {
    environment: environmentSources(spec, namespace),
    arguments: namedInArguments(spec, namespace),
    calls: calledServices(spec, namespace),
  };
}

function settingsIn(spec: Field): JsonObject {
  const of = (list: string): Json | undefined => {
    const containers = spec.get(list).value;
    return Array.isArray(containers) ? containers.map(containerSettings) : undefined;
  };
  return {
    initContainers: of('initContainers'),
    containers: of('containers'),
    ephemeralContainers: of('ephemeralContainers'),
  };
}

/** The image loses its tag, which is all that most revisions change. */
function containerSettings(container: Json): Json {
  if (!isRecord(container)) return null;
  const { name, image, env, envFrom, command, args } = container;
  const repository = typeof image === 'string' ? image.replace(/[:@][^/]*$/, '') : undefined;
  return { name, image: repository, env, envFrom, command, args };
}
