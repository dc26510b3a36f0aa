// Index keys for workloads and roles, so that finding an operator needs no scan.
import { MultiMap, unique } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import { CLUSTER_ROLE, DAEMON_SET, DEPLOYMENT, NODE, POD, ROLE, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';

const LONG_RUNNING = new Set([DEPLOYMENT, STATEFUL_SET, DAEMON_SET]);
const WRITING_VERBS = ['update', 'patch', '*'];

export const HINT = {
  name: (name: string): string => `name ${name}`,
  image: (name: string): string => `image ${name}`,
  account: (id: ObjectId): string => `account ${id}`,
  /** A role that may write any status subresource, which is typical of a controller. */
  reports: 'reports',
  /** A role that names the API group and may write the resource, which can be `*`. */
  writes: (group: string, resource: string): string => `writes ${group} ${resource}`,
};

export function accountOf({ references }: Summary): ObjectId | undefined {
  return references.flatMap((each) => (each.type === 'runs-as' && 'id' in each ? each.id : []))[0];
}

function workloadMatchers(summary: Summary): string[] {
  const { name, labels, facts } = summary;
  const account = accountOf(summary);
  const names = [name, labels['app.kubernetes.io/name'], summary.kindKey === POD ? labels.component : undefined];
  return [
    ...names.flatMap((each) => (each === undefined ? [] : HINT.name(each))),
    ...(facts.images ?? []).map((image) => HINT.image(image.replace(/@.*/, '').replace(/^.*\/|:[^/]*$/g, ''))),
    ...(account === undefined ? [] : [HINT.account(account)]),
  ];
}

function roleMatchers({ facts }: Summary): string[] {
  return (facts.rules ?? [])
    .filter(({ verbs }) => verbs.some((verb) => WRITING_VERBS.includes(verb)))
    .flatMap(({ apiGroups, resources }) => [
      ...(resources.some((resource) => resource.endsWith('/status')) ? [HINT.reports] : []),
      ...apiGroups.flatMap((group) => (group.includes('.') ? resources.map((each) => HINT.writes(group, each)) : [])),
    ]);
}

function hintsOf(summary: Summary): string[] | undefined {
  const { kindKey, owners, facts } = summary;
  const isLonePod = kindKey === POD && !facts.dormant && owners.every(({ kind }) => kind === NODE);
  if (isLonePod || LONG_RUNNING.has(kindKey)) return workloadMatchers(summary);
  return kindKey === ROLE || kindKey === CLUSTER_ROLE ? roleMatchers(summary) : undefined;
}

export class OperatorHints {
  readonly byHint = new MultiMap<string, ObjectId>();
  private readonly byObject = new Map<ObjectId, string[]>();

  /** Returns whether the object's hints have changed. */
  follow(id: ObjectId, summary: Summary | undefined): boolean {
    const old = this.byObject.get(id);
    const hints = summary && hintsOf(summary);
    if (old === undefined && hints === undefined) return false;
    const fresh = unique(hints ?? []);
    if (fresh.join() === (old ?? []).join()) return false;
    for (const hint of old ?? []) this.byHint.delete(hint, id);
    for (const hint of fresh) this.byHint.add(hint, id);
    if (fresh.length > 0) this.byObject.set(id, fresh);
    else this.byObject.delete(id);
    return true;
  }
}
