import { describe, expect, it } from 'vitest';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { isDigest, maskDigests } from '@/lib/k8s/redaction';
import { DigestKey } from './digest-key';
import { Redactor } from './redactor';

const MARKER = 'marker-7Qx-value';
const base64 = (text: string) => Buffer.from(text).toString('base64');
const key = new DigestKey();
const redact = (object: KubeObject, under: DigestKey) => new Redactor(under).object(object);

function secret(fields: JsonObject, metadata: JsonObject = {}): KubeObject {
  return { apiVersion: 'v1', kind: 'Secret', ...fields, metadata: { name: 'db', namespace: 'shop', ...metadata } };
}
const data = { password: base64(MARKER) };
const annotated = (annotations: JsonObject, fields: JsonObject = { data }) => secret(fields, { annotations });
const applied = (object: JsonObject) => ({ [LAST_APPLIED]: JSON.stringify(object) });
const helm = (labels: JsonObject) => secret({ kind: 'ConfigMap', data: { release: base64(MARKER) } }, { labels });
const wrapper = { apiVersion: 'example.com/v1', kind: 'Bundle', spec: { manifests: [secret({ data })] } };
const digestOf = (object: KubeObject, ...path: string[]) => new Field(redact(object, key)).get(...path).string;

describe('redact', () => {
  it.each<[string, KubeObject]>([
    ['data', secret({ data })],
    ['stringData', secret({ stringData: { password: MARKER } })],
    ['data that was never encoded', annotated({ note: MARKER }, { data: { password: MARKER } })],
    ['a nested value', secret({ stringData: { config: { password: MARKER } } })],
    ['a section that is not a map', secret({ data: [MARKER], stringData: MARKER })],
    ['a misspelt section', secret({ stringdata: { password: MARKER } })],
    ['a section indented under metadata', secret({}, { stringData: { password: MARKER } })],
    ['a section indented under labels', secret({}, { labels: { stringData: { password: MARKER } } })],
    ['a section indented under annotations', annotated({ stringData: { password: MARKER } }, {})],
    ['a value that slipped into its key', secret({ stringData: { [`password:${MARKER}`]: null } })],
    ['a value that starts like a digest', secret({ stringData: { password: `driftmap-digest:${MARKER}` } })],
    ['a misspelt kind', secret({ kind: 'secret', data })],
    ['a wrong group', secret({ apiVersion: 'apps/v1', data })],
    ['last-applied, without data', annotated(applied(secret({ stringData: { password: MARKER } })), {})],
    ['last-applied inside last-applied', annotated(applied(annotated(applied(secret({ data })), {})), {})],
    ['last-applied that is cut short', annotated({ [LAST_APPLIED]: `"password":"${MARKER}` }, {})],
    [
      'last-applied that nests without end',
      annotated({ [LAST_APPLIED]: `{"data":{"a":${'['.repeat(9e4)}"${MARKER}"${']'.repeat(9e4)}}}` }),
    ],
    ["another tool's JSON copy", annotated({ 'kapp.k14s.io/original': JSON.stringify({ data }) }, {})],
    ['a short YAML copy', annotated({ original: `stringData:\n  password: ${MARKER}` }, {})],
    ['a note that repeats a value', annotated({ a: `is ${MARKER}`, b: base64(MARKER) })],
    ['a note that repeats a value less its newline', annotated({ a: MARKER }, { stringData: { a: `${MARKER}\n` } })],
    ['a note that repeats a last-applied value', annotated({ a: MARKER, ...applied(secret({ data })) }, {})],
    ['a Helm record in a ConfigMap', helm({ owner: 'helm' })],
    ['a Helm 2 record', helm({ OWNER: 'TILLER' })],
    ['a Secret inside a custom resource', secret(wrapper, { annotations: applied(wrapper) })],
  ])('hides %s, and a second pass changes nothing', (_, object) => {
    const before = JSON.stringify(object);
    const safe = redact(object, key);
    expect(JSON.stringify(safe)).not.toContain(MARKER);
    expect(JSON.stringify(safe)).not.toContain(base64(MARKER));
    expect(safe.metadata.name).toBe('db');
    expect(redact(safe, new DigestKey())).toEqual(safe);
    expect(JSON.stringify(object)).toBe(before);
  });

  it('keeps key names, the type and the metadata', () => {
    const metadata = {
      uid: 'u1',
      labels: { app: 'default' },
      annotations: { 'kubernetes.io/service-account.name': 'default', team: 'payments' },
      ownerReferences: [{ kind: 'Certificate', name: 'web' }],
    };
    const token = (value: string) => secret({ type: 'Opaque', immutable: true, data: { namespace: value } }, metadata);
    expect(maskDigests(redact(token(base64('default')), key))).toStrictEqual(token('(redacted)'));
  });

  it('gives equal digests only to the same value in the same place under the same key', () => {
    const digest = digestOf(secret({ data }), 'data', 'password');
    expect(isDigest(digest)).toBe(true);
    expect(digestOf(secret({ stringData: { password: MARKER } }), 'stringData', 'password')).toBe(digest);
    expect(digestOf(annotated(applied(secret({ data }))), 'metadata', 'annotations', LAST_APPLIED)).toContain(digest);
    const others = [
      digestOf(secret({ data: { password: base64('changed') } }), 'data', 'password'),
      digestOf(secret({ data }, { name: 'other' }), 'data', 'password'),
      digestOf(secret({ data: { token: data.password } }), 'data', 'token'),
      new Field(redact(secret({ data }), new DigestKey())).get('data', 'password').string,
    ];
    expect(new Set([digest, ...others].filter(isDigest)).size).toBe(5);
  });

  it.each<[string, KubeObject]>([
    ['a ConfigMap', secret({ kind: 'ConfigMap', data: { mode: MARKER } }, { labels: { owner: 'helm' } })],
    ['a custom kind called Secret', secret({ apiVersion: 'vault.example.com/v1', spec: { path: 'db' } })],
    [
      'a reference to a Secret',
      secret(
        { ...wrapper, spec: { ref: { apiVersion: 'v1', kind: 'Secret', name: 'db' } } },
        { annotations: applied({ ref: { kind: 'Secret' } }) },
      ),
    ],
  ])('leaves %s as it is', (_, object) => {
    expect(redact(object, key)).toBe(object);
  });
});
