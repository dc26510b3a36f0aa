import { objectId, type KindKey, type ObjectId } from '@/lib/k8s/identity';

const NAME = /^(?:([a-z\d-]+)\/)?([a-z\d][a-z\d.-]*)$/;

/** The object that `namespace/name` means, or that a bare name means in `home`. Other text means none. */
export function qualifiedName(text: string, kind: KindKey, home: string | null): ObjectId[] {
  const [, namespace = home, name] = NAME.exec(text) ?? [];
  return name === undefined || namespace === null ? [] : [objectId(kind, namespace, name)];
}
