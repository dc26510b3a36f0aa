import { CLAIM, CSI_DRIVER, POD, STORAGE_CLASS, VOLUME } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import { podsUsing } from '@/lib/kinds/targets';
import { bodyOf, idsOf, mountPathOf, namedBy, somePods } from '@/lib/learn/telling/objects';
import { ifMissing, sizeOfClaim } from '@/lib/learn/telling/phrases';
import { agree, called, code, paragraph, placed, say, series } from '@/lib/learn/telling/words';
import type { Chooser } from './choose';
import type { Course, Lesson } from './lesson';

const SNAPSHOT = 'snapshot.storage.k8s.io/VolumeSnapshot';

const ACCESS = new Map([
  ['ReadWriteOnce', 'one node at a time can write to'],
  ['ReadWriteOncePod', 'one pod at a time can write to'],
  ['ReadWriteMany', 'many nodes can write to at once'],
  ['ReadOnlyMany', 'many nodes can read'],
]);

/** All steps use one claim, so prefer one that has a volume and a class. */
function chooseClaim(choose: Chooser): Summary | undefined {
  const links = (each: Summary): number => namedBy(each, 'binds').length + namedBy(each, 'uses', STORAGE_CLASS).length;
  return choose.best([CLAIM], (each) => 1 + links(each));
}

const claim: Lesson = {
  key: 'claim',
  title: 'A pod claims storage',
  idea: 'What a container writes to its own files is lost with it. To keep data, a pod mounts a *PersistentVolumeClaim*: a request for so much space, which outlives the pod.',
  sought: 'PersistentVolumeClaim',
  kinds: [CLAIM],
  example(db, choose) {
    const found = chooseClaim(choose);
    if (!found) return undefined;
    const spec = bodyOf(db, found.id).get('spec');
    const size = spec.get('resources', 'requests', 'storage').intOrString?.toString();
    const access = ACCESS.get(spec.get('accessModes').strings[0] ?? '');
    const pods = podsUsing(found.id, db.topology);
    const mount = pods[0] && namedBy(pods[0], 'mounts', CLAIM).find(({ id }) => id === found.id);
    const path = mount && mountPathOf(mount);
    return {
      text: paragraph(
        say`${placed(found.id)} asks for ${size ?? 'space'}${access && ` that ${access}`}.`,
        pods.length > 0
          ? say`${series(idsOf(pods).map(called), 3)} ${agree(pods.length, 'mounts', 'mount')} it${pods.length === 1 && path && say` at ${code(path)}`}.`
          : db.topology.covers(POD, found.namespace) && 'No pod mounts it now.',
      ),
      place: { focus: found.id, lens: 'storage' },
      lit: [found.id, ...somePods(pods)],
    };
  },
};

const FATES = new Map([
  ['Delete', 'deleting the claim deletes the disk and its data'],
  ['Retain', 'the disk and its data stay when the claim is deleted'],
]);

const volume: Lesson = {
  key: 'volume',
  title: 'The claim is bound to a volume',
  idea: 'A *PersistentVolume* stands for the real disk or file share. Kubernetes binds each claim to exactly one. The claim belongs to a namespace, while the volume belongs to the cluster.',
  sought: 'claim that is bound to a volume',
  kinds: [CLAIM],
  example(db, choose) {
    const preferred = chooseClaim(choose);
    const isBound = (each: Summary): boolean => namedBy(each, 'binds', VOLUME).length > 0;
    const found = preferred && isBound(preferred) ? preferred : choose.best([CLAIM], isBound);
    const bound = found && namedBy(found, 'binds', VOLUME)[0]?.id;
    if (!found || !bound) return undefined;
    const spec = bodyOf(db, bound).get('spec');
    const size = spec.get('capacity', 'storage').intOrString?.toString() ?? sizeOfClaim(db, found.id);
    const policy = spec.get('persistentVolumeReclaimPolicy').string ?? '';
    const fate = FATES.get(policy);
    return {
      text: paragraph(
        say`${placed(found.id)} is bound to ${called(bound)}${ifMissing(db, bound) || (size && `, of ${size}`)}.`,
        fate && say`Its reclaim policy is ${code(policy)}: ${fate}.`,
        db.presence(bound) === 'unseen' && 'The volume itself cannot be seen from here.',
      ),
      place: { focus: found.id, lens: 'storage' },
      lit: [found.id, bound],
    };
  },
};

const storageClass: Lesson = {
  key: 'class',
  title: 'A class makes the volumes',
  idea: 'Volumes are seldom made by hand. A claim names a *StorageClass*, and the class names a *provisioner*: the driver that creates a disk of that sort on demand.',
  sought: 'StorageClass',
  kinds: [STORAGE_CLASS],
  example(db, choose) {
    const user = chooseClaim(choose);
    const used = user && namedBy(user, 'uses', STORAGE_CLASS)[0]?.id;
    const id = used ?? choose.best([STORAGE_CLASS])?.id;
    if (id === undefined) return undefined;
    const found = db.topology.get(id);
    const body = bodyOf(db, id);
    const provisioner = body.get('provisioner').string;
    const isDefault =
      body.get('metadata', 'annotations', 'storageclass.kubernetes.io/is-default-class').string === 'true';
    const driver = found && namedBy(found, 'uses', CSI_DRIVER).find((each) => db.topology.get(each.id));
    const makes =
      provisioner === 'kubernetes.io/no-provisioner'
        ? 'is an exception: its volumes are made beforehand'
        : provisioner && say`has its volumes made by ${code(provisioner)}`;
    return {
      text: paragraph(
        user && used
          ? say`${placed(user.id)} names ${called(id)}${ifMissing(db, id)}${makes && say`, which ${makes}`}.`
          : say`${called(id)} ${makes ?? 'names no provisioner'}.`,
        isDefault && 'It is the default, for claims that name no class.',
        found?.facts.bindsLate &&
          'It waits until a pod needs the volume, so that the disk is where that pod can reach it.',
      ),
      place: { focus: user && used ? user.id : id, lens: 'storage' },
      lit: [used && user.id, id, driver?.id],
    };
  },
};

const snapshot: Lesson = {
  key: 'snapshot',
  title: 'Snapshots',
  idea: 'A *VolumeSnapshot* asks the driver for a copy of a claim’s data as it is now, and a *VolumeSnapshotContent* stands for that copy. To restore it, make a new claim with the snapshot as its `dataSource`.',
  sought: 'VolumeSnapshot',
  kinds: [SNAPSHOT],
  example(db, choose) {
    const found = choose.best([SNAPSHOT], (each) => 1 + namedBy(each, 'uses', CLAIM).length);
    if (!found) return undefined;
    const [source, content] = [namedBy(found, 'uses', CLAIM)[0]?.id, namedBy(found, 'binds')[0]?.id];
    const status = bodyOf(db, found.id).get('status');
    const size = status.get('restoreSize').string;
    return {
      text: paragraph(
        say`${placed(found.id)} is of ${source ? called(source) : 'a copy that already existed'}.`,
        content && say`The copy is ${called(content)}.`,
        status.get('readyToUse').isTrue
          ? `It is ready to restore${size ? `, into a claim of at least ${size}` : ''}.`
          : found.applied && 'It is not ready to restore.',
      ),
      place: { focus: found.id, lens: 'storage' },
      lit: [found.id, source, content],
    };
  },
};

export const STORAGE: Course = {
  category: 'storage',
  title: 'Where data lives',
  summary: 'From a pod’s claim to its volume, its class and its snapshots.',
  lessons: [claim, volume, storageClass, snapshot],
};
