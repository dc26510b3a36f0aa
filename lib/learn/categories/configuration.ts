import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import { CONFIG_MAP, DEPLOYMENT, POD, SECRET } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { NamedTarget, Summary } from '@/lib/kinds/definition';
import { idsOf, mountPathOf, namedBy, topsOf } from '@/lib/learn/telling/objects';
import { ifMissing } from '@/lib/learn/telling/phrases';
import { agree, called, code, paragraph, placed, say, series, type Words } from '@/lib/learn/telling/words';
import { isHub } from '@/lib/store/family';
import type { Chooser } from './choose';
import type { Course, Lesson } from './lesson';

type Use = { workload: Summary; target: NamedTarget; type: Way };
type Way = 'reads-env' | 'mounts';

/** Chooses a workload that uses one of `kinds`. It prefers the first kind, and a target that can be seen. */
function chooseUse(db: ClusterView, choose: Chooser, ways: Way[], kinds: KindKey[]): Use | undefined {
  const { topology } = db;
  const usesOf = (workload: Summary): Use[] =>
    ways
      .flatMap((type) => namedBy(workload, type, ...kinds).map((target) => ({ workload, target, type })))
      .filter(({ target }) => !isHub(topology, target.id));
  const worth = ({ target }: Use): number =>
    1 + Number(target.id.startsWith(`${kinds[0] ?? ''}/`)) + 2 * Number(topology.get(target.id) !== undefined);
  const found = choose.workload((each) => Math.max(0, ...usesOf(each).map(worth)));
  return found && usesOf(found).sort((a, b) => worth(b) - worth(a))[0];
}

function keysOf({ topology }: ClusterView, id: ObjectId): readonly string[] {
  return topology.get(id)?.facts.keys ?? [];
}

const environment: Lesson = {
  key: 'env',
  title: 'Settings as variables',
  idea: 'Settings are kept apart from the image, so that one image can run anywhere. A *ConfigMap* holds them as keys and values, and a container can read one key, or all of them, into *environment variables*.',
  tip: 'Variables are read when a container starts. After a change, it keeps the old values until it is restarted.',
  sought: 'workload that reads a ConfigMap or Secret into variables',
  kinds: [DEPLOYMENT, POD],
  example(db, choose) {
    const use = chooseUse(db, choose, ['reads-env'], [CONFIG_MAP, SECRET]);
    if (!use) return undefined;
    const { workload, target } = use;
    const source = say`${called(target.id)}${ifMissing(db, target.id)}`;
    const keys = keysOf(db, target.id);
    const [variable = 'a variable'] = target.note?.split(' in ') ?? [];
    return {
      text: paragraph(
        target.key === undefined
          ? say`${placed(workload.id)} makes a variable of every key in ${source}${keys.length > 0 && say`: ${series(keys.map(code))}`}.`
          : say`${placed(workload.id)} sets ${code(variable)} from the key ${code(target.key)} of ${source}.`,
      ),
      place: { focus: workload.id, lens: 'configuration' },
      lit: [workload.id, target.id],
    };
  },
};

const files: Lesson = {
  key: 'files',
  title: 'Settings as files',
  idea: 'A pod can also *mount* a ConfigMap or a Secret as a folder, in which each key is a file. That suits whole configuration files and certificates.',
  tip: 'Mounted files follow a change after a minute or so, unless they are mounted by `subPath`. The program still has to read them again.',
  sought: 'workload that mounts a ConfigMap or Secret',
  kinds: [DEPLOYMENT, POD],
  example(db, choose) {
    const use = chooseUse(db, choose, ['mounts'], [CONFIG_MAP, SECRET]);
    if (!use) return undefined;
    const { workload, target } = use;
    const path = mountPathOf(target);
    const picked = namedBy(workload, 'mounts').flatMap(({ id, key }) => (id === target.id ? (key ?? []) : []));
    const keys = picked.length > 0 ? unique(picked) : keysOf(db, target.id);
    return {
      text: paragraph(
        say`${placed(workload.id)} mounts ${called(target.id)}${ifMissing(db, target.id)}${path && say` at ${code(path)}`}.`,
        keys.length > 0 &&
          say`${picked.length > 0 ? 'It takes' : 'That holds'} the ${agree(keys.length, 'key', 'keys')} ${series(keys.map(code))}.`,
      ),
      place: { focus: workload.id, lens: 'configuration' },
      lit: [workload.id, target.id],
    };
  },
};

function sharing(users: readonly ObjectId[]): Words {
  if (users.length === 1) return say`${series(users.map(called))} uses it.`;
  return say`${counted(users.length, 'workload')} use it, so a change to it touches them all: ${series(users.map(called))}.`;
}

const secret: Lesson = {
  key: 'secret',
  title: 'Secrets',
  idea: 'A *Secret* is used in the same two ways, and holds passwords, tokens and keys. Its values are only encoded, not hidden: anyone who may read it, or start a pod in its namespace, can have them.',
  tip: 'Driftmap shows the names of a Secret’s keys, and never their values.',
  sought: 'workload that uses a Secret',
  kinds: [DEPLOYMENT, POD],
  example(db, choose) {
    const id = chooseUse(db, choose, ['reads-env', 'mounts'], [SECRET])?.target.id;
    if (id === undefined) return undefined;
    const takesIt = (each: Summary): boolean =>
      [...namedBy(each, 'reads-env', SECRET), ...namedBy(each, 'mounts', SECRET)].some((target) => target.id === id);
    const holders = db.topology
      .referrers(id)
      .filter((each) => takesIt(each) && !(each.facts.dormant && each.owners.length > 0));
    const users = idsOf(topsOf(db, holders));
    const keys = keysOf(db, id);
    const holds = keys.length > 0 && say`holds ${series(keys.map(code))}`;
    const absence = db.presence(id) === 'missing' ? 'does not exist' : 'cannot be seen from here';
    return {
      text: paragraph(
        say`${placed(id)} ${holds || (db.topology.get(id) ? 'is empty' : absence)}.`,
        users.length > 0 && sharing(users),
      ),
      place: { focus: id, lens: 'configuration' },
      lit: [id, ...users.slice(0, 6)],
    };
  },
};

export const CONFIGURATION: Course = {
  category: 'configuration',
  title: 'How programs get their settings',
  summary: 'ConfigMaps and Secrets, as environment variables and as files.',
  lessons: [environment, files, secret],
};
