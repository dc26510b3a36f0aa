import { generate } from 'selfsigned';
import { expect, it } from 'vitest';
import { watched, without } from '@/lib/analysis/hazards/testing/hazards';
import { app, condition, make } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { DECODED_CERTIFICATES } from '@/lib/k8s/certificate';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { NOW } from '@/lib/testing/cluster';
import { Redactor } from './redactor';

const DAY = 86_400_000;
const inDays = (days: number) => new Date(NOW + days * DAY);
const redactor = new Redactor();

const issue = (days: number, names = ['shop.example.com', '*.cdn.example.com']) =>
  generate([{ name: 'commonName', value: 'shop' }], {
    keyType: 'ec',
    notBeforeDate: inDays(days - 30),
    notAfterDate: inDays(days),
    extensions: [{ name: 'subjectAltName', altNames: names.map((value) => ({ type: 2, value })) }],
  });
const [EXPIRED, SOON, GOOD] = await Promise.all([issue(-1), issue(10), issue(25)]);

const secret = (pair: typeof GOOD, metadata?: JsonObject) =>
  make(
    'v1',
    'Secret',
    'shop/tls',
    { type: 'kubernetes.io/tls', data: { 'tls.crt': btoa(pair.cert), 'tls.key': btoa(pair.private) } },
    metadata,
  );
const ingress = (...hosts: string[]) =>
  make('networking.k8s.io/v1', 'Ingress', 'shop/front', { spec: { tls: [{ hosts, secretName: 'tls' }] } });
const managed = (status: JsonObject) =>
  make('cert-manager.io/v1', 'Certificate', 'shop/tls', {
    spec: { secretName: 'tls', dnsNames: ['shop.example.com'] },
    status: { notAfter: inDays(10).toISOString(), conditions: [condition('Ready', 'True')], ...status },
  });
const shopOf = (...objects: KubeObject[]) =>
  watched(
    'certificate',
    objects.map((each) => redactor.object(each)),
  );

it('keeps only dates and names, through a second redaction, and out of the served body', () => {
  const safe = redactor.object(secret(GOOD));
  expect(safe[DECODED_CERTIFICATES]).toEqual([
    {
      field: 'data["tls.crt"]',
      notBefore: +inDays(-5),
      notAfter: +inDays(25),
      names: ['shop.example.com', '*.cdn.example.com'],
    },
  ]);
  for (const pem of [GOOD.cert, GOOD.private]) expect(JSON.stringify(safe)).not.toContain(btoa(pem).slice(60, 90));
  expect(redactor.object(safe)).toEqual(safe);
  expect(shopOf(secret(GOOD)).graph.body('core/Secret/shop/tls')?.[DECODED_CERTIFICATES]).toBeUndefined();
});

it('keeps nothing of what is no certificate, or of what an object claims for itself', () => {
  const broken = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----';
  const claimed = { [DECODED_CERTIFICATES]: 'anything' };
  for (const object of [
    secret({ ...GOOD, cert: broken }),
    make('v1', 'ConfigMap', 'shop/a', claimed),
    { ...redactor.object(secret(GOOD)), ...claimed },
  ])
    expect(redactor.object(object)[DECODED_CERTIFICATES]).toBeUndefined();
});

it('warns of a certificate in use as its end nears and passes', () => {
  const shop = shopOf(secret(GOOD), ingress('shop.example.com'));
  expect(shop.said(+inDays(10.9))).toEqual([]);
  expect(shop.found(+inDays(11))).toMatchObject([
    {
      message:
        'Secret tls holds a certificate for Ingress front that expires within 14 days, at 2026-01-26T12:00:00Z, with no renewal under way',
      evidence: [{ object: 'core/Secret/shop/tls', fields: ['data["tls.crt"]'] }],
    },
  ]);
  expect(shop.said(+inDays(25))).toEqual([expect.stringContaining('expired at 2026-01-26T12:00:00Z')]);
  expect(shop.said(+inDays(25), without('core/Secret'))).toEqual([]);
});

it('counts a mount as a use, and is quiet without one', () => {
  const web = app('shop/web', {
    container: { volumeMounts: [{ name: 'tls', mountPath: '/tls' }] },
    spec: { volumes: [{ name: 'tls', secret: { secretName: 'tls' } }] },
  });
  expect(shopOf(secret(EXPIRED), ...web).said()).toEqual([expect.stringContaining('for Deployment web that expired')]);
  expect(shopOf(secret(EXPIRED), managed({})).said()).toEqual([]);
});

it('is quiet while a renewal is scheduled or under way, and reads the status where the Secret is hidden', () => {
  const shopWith = (status: JsonObject) => shopOf(secret(SOON), ingress('shop.example.com'), managed(status));
  expect(shopWith({ renewalTime: inDays(2).toISOString() }).said()).toEqual([]);
  expect(shopWith({ conditions: [condition('Ready', 'True'), condition('Issuing', 'True')] }).said()).toEqual([]);
  const overdue = shopWith({ renewalTime: inDays(-2).toISOString() });
  expect(overdue.said()).toEqual([expect.stringContaining('Secret tls holds')]);
  expect(overdue.said(undefined, without('core/Secret'))).toEqual([
    expect.stringContaining('Certificate tls has issued'),
  ]);
});

it('gives a renewer that cannot be seen until the last sixth of the lifetime', () => {
  const shop = shopOf(secret(SOON, { annotations: { 'cert-manager.io/certificate-name': 'tls' } }), ingress());
  expect(shop.said(NOW, without('cert-manager.io/Certificate'))).toEqual([]);
  expect(shop.said(+inDays(5), without('cert-manager.io/Certificate'))).toHaveLength(1);
});

it('finds the hosts that a certificate does not cover', () => {
  const hosts = ['SHOP.example.com', 'a.cdn.example.com', '*.example.com', 'a.b.cdn.example.com', 'cdn.example.com'];
  expect(shopOf(secret(GOOD), ingress(...hosts)).said()).toEqual([
    'warning: Ingress front serves a.b.cdn.example.com and cdn.example.com with the certificate in Secret tls, which is for shop.example.com and *.cdn.example.com',
  ]);
  const listeners = [{ name: 'https', hostname: 'pay.example.com', tls: { certificateRefs: [{ name: 'tls' }] } }];
  const gateway = make('gateway.networking.k8s.io/v1', 'Gateway', 'shop/edge', { spec: { listeners } });
  const servers = [{ hosts: ['*/pay.example.com', '*'], tls: { credentialName: 'tls' } }];
  const istio = make('networking.istio.io/v1', 'Gateway', 'shop/mesh', { spec: { servers } });
  expect(shopOf(secret(GOOD), gateway, istio).said()).toEqual([
    expect.stringContaining('Gateway edge serves pay.example.com with'),
    expect.stringContaining('Gateway mesh serves pay.example.com with'),
  ]);
});

it("goes by the longest-lived CA of a webhook's bundle", () => {
  const trusting = (pem: string) => {
    const webhooks = ['a', 'b'].map((name) => ({ name, clientConfig: { caBundle: btoa(pem) } }));
    return shopOf(
      make('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'guard', { webhooks }),
    ).said();
  };
  expect(trusting(EXPIRED.cert)).toEqual([
    'warning: ValidatingWebhookConfiguration guard trusts a CA that expired at 2025-12-31T12:00:00Z',
  ]);
  expect(trusting(`${EXPIRED.cert}\n${GOOD.cert}`)).toEqual([]);
});
