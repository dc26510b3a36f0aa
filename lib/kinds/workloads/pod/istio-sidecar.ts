import type { Field } from '@/lib/k8s/field';
import { objectId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import type { Relationship } from '@/lib/kinds/definition';

const ISTIOD_ADDRESS = /([a-z0-9-]+)\.([a-z0-9-]+)\.svc\b/;

/** For Pods: the control plane that an injected proxy takes its configuration from. */
export const sidecarControlPlane: Relationship = {
  type: 'uses',
  to: [SERVICE],
  declaredBy: 'an `istio-proxy` container: the control plane in its settings (inferred)',
  declared: (pod) => {
    const proxy = ['containers', 'initContainers']
      .flatMap((key) => pod.get('spec', key).items('name'))
      .find((container) => container.get('name').string === 'istio-proxy');
    if (proxy === undefined) return [];
    const edge = { inferred: true, note: "the sidecar's control plane" } as const;
    const setting = (name: string): Field | undefined =>
      proxy
        .get('env')
        .items('name')
        .find((each) => each.get('name').string === name)
        ?.get('value');
    const [config, authority] = [setting('PROXY_CONFIG'), setting('CA_ADDR')];
    const discovery = /"discoveryAddress":\s*"([^"]+)"/.exec(config?.string ?? '')?.[1];
    const field = discovery === undefined ? authority : config;
    const [, name, namespace] = ISTIOD_ADDRESS.exec(discovery ?? authority?.string ?? '') ?? [];
    if (field && name?.startsWith('istiod'))
      return [{ id: objectId(SERVICE, namespace, name), field: field.path, ...edge }];
    return [{ id: objectId(SERVICE, 'istio-system', 'istiod'), field: proxy.path, ifPresent: true, ...edge }];
  },
};
