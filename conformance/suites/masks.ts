import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readCases } from '@/conformance/health/cases';
import type { Suite } from '@/conformance/suite';
import { groupBy } from '@/lib/k8s/collections';
import type { KubeObject } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import { KindCatalog } from '@/lib/kinds/catalog';
import { readManifests } from '@/server/sources/files/manifests';
import { CredentialNames } from '@/server/sources/redaction/credentials/names';
import { ObjectMasker } from '@/server/sources/redaction/credentials/object-masker';

/** The names under which the corpus holds credentials. Masking any other name counts as a false positive. */
const REVIEWED = new Set(['MYSQL_DB_PASSWORD']);
const LONGEST_SHOWN = 48;

async function objectsIn(corpus: string): Promise<KubeObject[]> {
  const catalog = new KindCatalog();
  const cases = await Promise.all(['built-in.jsonl', 'custom-resources.jsonl'].map((file) => readCases(corpus, file)));
  const objects = cases.flat().map(({ object }) => object);
  for (const path of await readdir(corpus, { recursive: true })) {
    if (!/\.(json|ya?ml)$/.test(path)) continue;
    const { manifests } = readManifests({ path, named: false, content: await readFile(join(corpus, path)) }, catalog);
    objects.push(...manifests.map(({ object }) => object));
  }
  return objects.filter(({ kind }) => kind !== 'Secret');
}

export const suite: Suite = {
  name: 'Masks outside Secrets',
  async run(corpus) {
    const masker = new ObjectMasker(new CredentialNames({ names: [], exempt: [] }));
    const masks: { name: string; shown: string }[] = [];
    const objects = await objectsIn(corpus);
    for (const object of objects) {
      const mask = (name: string, credential: string): string => {
        masks.push({ name, shown: `${object.kind} ${name}: ${JSON.stringify(credential.slice(0, LONGEST_SHOWN))}` });
        return '';
      };
      masker.mask(object, { mask, replace: (map) => map });
    }
    const unreviewed = masks.filter(({ name }) => !REVIEWED.has(name));
    return {
      passed: unreviewed.length === 0 && masks.length > 0,
      lines: [
        `${counted(masks.length, 'mask')} in ${counted(objects.length, 'object')}, ${unreviewed.length} under other names than expected`,
        ...[...groupBy(masks, ({ shown }) => shown)].map(([shown, alike]) => `${alike.length} × ${shown}`).sort(),
      ],
    };
  },
};
