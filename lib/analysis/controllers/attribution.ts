import { splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { CRD } from '@/lib/k8s/kind-keys';
import { isAnonymous, usualName } from '@/lib/k8s/managers';
import {
  API_SERVER,
  builtInNamed,
  CONTROLLER_MANAGER,
  isCustomKind,
  KUBELET,
  reporterOf,
  withinControllerManager,
  makerOf,
} from './built-in';
import type { ManagedPart } from './index/cohorts';

/** The program behind a field manager. `group` separates programs that share a default name, such as `manager`. */
export type Actor = { name: string; isBuiltIn: boolean; group?: string; inferred?: true };

/** Call only for a manager that is not a person's tool or an installer. */
export function actorOf({ manager, part }: ManagedPart, kind: KindKey, owner: KindKey | undefined): Actor {
  const inferred = (name: string): Actor => ({ name, isBuiltIn: true, inferred: true });
  if (manager === CONTROLLER_MANAGER) {
    const name = withinControllerManager(kind, owner, part);
    return name === undefined ? { name: manager, isBuiltIn: true } : inferred(name);
  }
  const builtIn = builtInNamed(manager);
  if (builtIn !== undefined) return { name: builtIn, isBuiltIn: true };
  if (!isAnonymous(manager)) return { name: usualName(manager), isBuiltIn: false };

  // Some releases of the kubelet write as Go-http-client, and k3s is every component at once.
  if (part === 'status' && kind === CRD) return inferred(API_SERVER);
  const maker = makerOf(kind, owner);
  const usual = part === 'status' ? reporterOf(kind) : maker === KUBELET ? maker : undefined;
  const embedded = usual ?? (manager === 'k3s' ? withinControllerManager(kind, owner, part) : undefined);
  if (embedded !== undefined) return inferred(embedded);
  const custom = [...(part === 'spec' ? [] : [kind]), owner].find(isCustomKind);
  return { name: manager, isBuiltIn: false, group: custom && splitKindKey(custom).group };
}
