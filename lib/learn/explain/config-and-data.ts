import { groupBy } from '@/lib/k8s/collections';
import type { EdgeType } from '@/lib/k8s/edge-types';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { CLAIM, CONFIG_MAP, POD, SECRET, STORAGE_CLASS } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { Shown } from '@/lib/learn/model';
import { idsOf, namedBy } from '@/lib/learn/telling/objects';
import { ifMissing, sizeOfClaim } from '@/lib/learn/telling/phrases';
import { agree, called, link, paragraph, say, series, type Words } from '@/lib/learn/telling/words';
import type { Lens, MapPlace } from '@/lib/views/map/map-view';
import { few, firstFew } from './few';
import { withoutApps, type Subject, type Use } from './subject';

const WAYS: Partial<Record<EdgeType, string>> = { 'reads-env': 'as variables', mounts: 'as files' };

function usedBy(subject: Subject, { users }: Use): Words | false {
  return subject.isNamespace && say`, for ${series(users.map(link), 5)}`;
}

function litFor(subject: Subject, uses: readonly Use[]): ObjectId[] {
  const shown = few(uses);
  return [...(subject.app ? [subject.app.root] : []), ...idsOf(shown)];
}

/** Uses the lens only if it has something to show. */
function placeFor(subject: Subject, lens: Lens, lit: readonly ObjectId[]): MapPlace {
  return subject.place(lit.length > 0 ? lens : undefined);
}

function speaker({ app }: Subject): Words {
  return app ? called(app.root) : ['What runs here'];
}

export function configuration(subject: Subject): Shown {
  if (subject.apps.length === 0) return withoutApps(subject, 'there is no config in use');
  const uses = subject.uses(['reads-env', 'mounts', 'uses'], CONFIG_MAP, SECRET);
  const kinds = [...groupBy(uses, ({ id }) => parseId(id).kind)]
    .sort()
    .map(([kind, { length }]) => counted(length, kind));
  const line = (use: Use): Words => {
    const ways =
      use.types.flatMap((type) => WAYS[type] ?? []).join(' and ') || (use.note === 'image pull' && 'to pull images');
    return say`${called(use.id)}${ifMissing(subject.db, use.id)}${ways && `, ${ways}`}${usedBy(subject, use)}`;
  };
  const lit = litFor(subject, uses);
  return {
    text: [
      ...paragraph(
        say`${speaker(subject)} ${uses.length > 0 ? say`uses ${series(kinds)}:` : 'names no ConfigMap or Secret.'}`,
      ),
      ...firstFew(uses, line, 'object'),
    ],
    place: placeFor(subject, 'configuration', lit),
    lit,
  };
}

export function data(subject: Subject): Shown {
  const { db } = subject;
  const { topology } = db;
  const uses = subject.uses(['mounts', 'defines', 'uses'], CLAIM);
  const line = (use: Use): Words => {
    const claim = topology.get(use.id);
    const size = sizeOfClaim(db, use.id);
    const storageClass = claim && namedBy(claim, 'uses', STORAGE_CLASS)[0];
    return say`${link(use.id)}${ifMissing(db, use.id)}${size && `: ${size}`}${storageClass && say` of class ${link(storageClass.id)}`}${usedBy(subject, use)}`;
  };
  const used = new Set(idsOf(uses));
  const idle =
    subject.isNamespace && subject.sees(POD)
      ? idsOf(topology.list(CLAIM, subject.namespace)).filter((id) => !used.has(id))
      : [];
  if (subject.apps.length + idle.length === 0) return withoutApps(subject, 'there is no data in use');
  const lit = [...litFor(subject, uses), ...idle.slice(0, 3)];
  const none =
    'names no PersistentVolumeClaim. If it has lasting data, that is kept elsewhere: in a database, say, or on a node.';
  return {
    text: [
      ...paragraph(
        say`${speaker(subject)} ${uses.length > 0 ? `keeps data in ${counted(uses.length, 'PersistentVolumeClaim')}:` : none}`,
      ),
      ...firstFew(uses, line, 'claim'),
      ...paragraph(
        idle.length > 0 &&
          say`No running pod uses the ${agree(idle.length, 'claim', 'claims')} ${series(idle.map(link))}.`,
      ),
    ],
    place: placeFor(subject, 'storage', lit),
    lit,
  };
}
