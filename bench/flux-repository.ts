// A Flux repository in the style of the home-operations ones, with the dump of a cluster that matches it.
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';

export type Generated = { files: Map<string, JsonObject[]>; live: KubeObject[] };

export const REMOTE = 'https://git.example.com/acme/fleet';
const APPS_PER_NAMESPACE = 10;
const SOURCE = { kind: 'GitRepository', name: 'fleet', namespace: 'flux-system' };
const FROM = [
  { kind: 'ConfigMap', name: 'settings' },
  { kind: 'Secret', name: 'secrets' },
];

function object(apiVersion: string, kind: string, name: string, body: JsonObject): KubeObject {
  return { apiVersion, kind, metadata: { name }, ...body };
}

function kustomization(name: string, spec: JsonObject): KubeObject {
  return object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, { spec: { sourceRef: SOURCE, ...spec } });
}

function deployed(each: KubeObject, namespace: string, [name, home]: [name: string, namespace: string]): KubeObject {
  const labels = { 'kustomize.toolkit.fluxcd.io/name': name, 'kustomize.toolkit.fluxcd.io/namespace': home };
  return { ...each, metadata: { ...each.metadata, namespace, labels } };
}

/** Given variables it is the manifests, and given their values the live objects. */
function application(name: string, zone: string, domain: string): KubeObject[] {
  const labels = { app: name };
  const container = { name: 'app', image: `registry.example.com/${name}:1`, env: [{ name: 'TZ', value: zone }] };
  const backend = { service: { name, port: { number: 80 } } };
  const rule = { host: `${name}.${domain}`, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } };
  return [
    object('apps/v1', 'Deployment', name, {
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [container] } },
      },
    }),
    object('v1', 'Service', name, { spec: { selector: labels, ports: [{ port: 80 }] } }),
    object('networking.k8s.io/v1', 'Ingress', name, { spec: { rules: [rule] } }),
    object('v1', 'ConfigMap', name, { data: { zone } }),
  ];
}

function claim(name: string, storage: string): KubeObject {
  return object('v1', 'PersistentVolumeClaim', name, { spec: { resources: { requests: { storage } } } });
}

/** One root, which patches the `count` Kustomizations below it. Each has a component, and variables from three places. */
export function fluxRepository(count: number): Generated {
  const patch = JSON.stringify(kustomization('any', { postBuild: { substituteFrom: FROM } }));
  const root = kustomization('apps', { path: './apps', patches: [{ target: { kind: 'Kustomization' }, patch }] });
  const source = object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'fleet', { spec: { url: REMOTE } });
  const settings = object('v1', 'ConfigMap', 'settings', { data: { ZONE: 'Europe/Oslo' } });
  const secrets = (DOMAIN: string): KubeObject => object('v1', 'Secret', 'secrets', { stringData: { DOMAIN } });
  const files = new Map<string, JsonObject[]>([
    ['cluster/apps.yaml', [root]],
    ['components/common/kustomization.yaml', [{ kind: 'Component', resources: ['variables.yaml'] }]],
    ['components/common/variables.yaml', [settings, secrets('ENC[AES256_GCM,data:eA==,type:str]')]],
    ['components/volume/kustomization.yaml', [{ kind: 'Component', resources: ['claim.yaml'] }]],
    ['components/volume/claim.yaml', [claim('${APP}', '${CAPACITY:=1Gi}')]],
  ]);
  const live = [root, source].map((each) => deployed(each, 'flux-system', ['flux-system', 'flux-system']));
  for (let first = 0; first < count; first += APPS_PER_NAMESPACE) {
    const namespace = `team-${first / APPS_PER_NAMESPACE}`;
    const names = Array.from(
      { length: Math.min(APPS_PER_NAMESPACE, count - first) },
      (_, index) => `app-${first + index}`,
    );
    const resources = names.map((name) => `${name}/ks.yaml`);
    files.set(`apps/${namespace}/kustomization.yaml`, [
      { namespace, components: ['../../components/common'], resources },
    ]);
    const secret = object('v1', 'Secret', 'secrets', { data: { DOMAIN: btoa('example.com') } });
    live.push(...[settings, secret].map((each) => deployed(each, namespace, ['apps', 'flux-system'])));
    for (const name of names) {
      const path = `apps/${namespace}/${name}`;
      const spec = { path: `./${path}/app`, targetNamespace: namespace, components: ['../../../../components/volume'] };
      const substitute = { APP: name };
      const manifests = application('${APP}', '${ZONE}', '${DOMAIN}');
      files.set(`${path}/ks.yaml`, [kustomization(name, { ...spec, postBuild: { substitute } })]);
      files.set(`${path}/app/kustomization.yaml`, [{ resources: manifests.map(({ kind }) => `${kind}.yaml`) }]);
      for (const each of manifests) files.set(`${path}/app/${each.kind}.yaml`, [each]);
      const own = kustomization(name, { ...spec, postBuild: { substitute, substituteFrom: FROM } });
      const members = [...application(name, 'Europe/Oslo', 'example.com'), claim(name, '1Gi')];
      live.push(
        deployed(own, namespace, ['apps', 'flux-system']),
        ...members.map((each) => deployed(each, namespace, [name, namespace])),
      );
    }
  }
  return { files, live };
}
