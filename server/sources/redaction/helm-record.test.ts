import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { DECODED_RELEASE } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { DigestKey } from './digest-key';
import { MAX_RELEASE_BYTES } from './helm-record';
import { Redactor } from './redactor';

const MARKER = 'marker-7Qx-value';
const key = new DigestKey();
const redact = (object: KubeObject, under: DigestKey) => new Redactor(under).object(object);
const MANIFEST = `---\n# Source: db.yaml\napiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: ${MARKER}}\n`;
const release = (manifest = MANIFEST) =>
  gzipSync(
    JSON.stringify({
      manifest,
      config: { MARKER },
      chart: { values: { MARKER } },
      info: { notes: MARKER },
      hooks: [{ manifest }],
    }),
  );

function record(content: Buffer, kind = 'Secret', status = 'deployed'): KubeObject {
  const text = content.toString('base64');
  const metadata = { name: 'record', namespace: 'shop', labels: { owner: 'helm', name: 'shop', version: '3', status } };
  return { apiVersion: 'v1', kind, metadata, data: { release: kind === 'Secret' ? btoa(text) : text } };
}

it.each(['Secret', 'ConfigMap'])('keeps only the redacted manifest of a record in a %s', (kind) => {
  const safe = redact(record(release(), kind), key);
  const metadata = { name: 'db', namespace: 'shop' };
  const live = redact({ apiVersion: 'v1', kind: 'Secret', metadata, data: { password: btoa(MARKER) } }, key);
  expect(safe[DECODED_RELEASE]).toEqual({
    release: 'shop',
    revision: 3,
    status: 'deployed',
    objects: [{ apiVersion: 'v1', kind: 'Secret', metadata, stringData: live.data }],
  });
  expect(JSON.stringify(safe)).not.toMatch(new RegExp(`${MARKER}|H4sI|SDRzS`));
  expect(redact(safe, new DigestKey())).toEqual(safe);
});

it.each([
  ['more than 32 MiB', gzipSync(Buffer.alloc(MAX_RELEASE_BYTES + 1))],
  ['damaged', release().subarray(0, 40)],
  ['not in the format', Buffer.from(MARKER)],
  ['1 document that cannot be parsed', release(`password: [${MARKER}`)],
])('says of a bad record: %s', (cause, content) => {
  const safe = redact(record(content), key);
  expect(new Field(safe).get(DECODED_RELEASE, 'problem').string).toContain(cause);
  expect(JSON.stringify(safe)).not.toContain(MARKER);
});

it('does not decode a superseded record', () => {
  expect(Object.keys(redact(record(release(), 'Secret', 'superseded'), key))).not.toContain(DECODED_RELEASE);
});

it('trusts no decoded release that a file brings', () => {
  const objects = [{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { a: MARKER } }];
  for (const kind of ['Secret', 'Service']) {
    for (const decoded of [{ release: 'a', revision: 1, status: 'deployed', objects }, MARKER]) {
      expect(JSON.stringify(redact({ ...record(release(), kind), [DECODED_RELEASE]: decoded }, key))).not.toContain(
        MARKER,
      );
    }
  }
});
