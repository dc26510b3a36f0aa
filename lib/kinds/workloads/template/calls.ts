import { groupBy } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { objectId, type ObjectId } from '@/lib/k8s/identity';
import { own } from '@/lib/k8s/json';
import { SERVICE } from '@/lib/k8s/kind-keys';
import type { NamedTarget } from '@/lib/kinds/definition';
import { containersOf, type Container } from './containers';

/** A piece of text, and the variable or flag that it was given to. */
type Setting = { name: string; value: string; field: Field };

const HOST_WORDS =
  /(^|_)(host|hosts|addr|address|addresses|server|servers|endpoints?|urls?|uris?|brokers?|seeds|upstream)$|_hostname$|^pghost$|_kubernetes_service_name$/;
/** Settings that hold addresses which are not called: one's own, a list of exceptions, an image with its tag. */
const NOT_CALLED =
  /(^|_)(listen|listeners|bind|advertised?|no_proxy|allowed|cors|origins?|image|tag|version|password|audiences?|service_account_issuer|sans?|dns_names?|(?<!cluster_agent_kubernetes_)service_name)(_|$)/;
const ADDRESS =
  /^(?<scheme>[a-z][\w+.:-]*:\/{2,3})?(?:[^/]*@)?(?:tcp\()?(?<host>[a-z][a-z\d.-]*)(?<port>:\d{2,5})?(?<rest>[/?#)].*)?$/i;
/** Datadog gives the name of the cluster agent's Service to its callers, and to the cluster agent itself. */
const CLUSTER_AGENT_SERVICE = 'DD_CLUSTER_AGENT_KUBERNETES_SERVICE_NAME';
const SCHEME_PORTS = { 'http://': 80, 'https://': 443, 'ws://': 80, 'wss://': 443 };
const ORDINAL = /-\d+$/;
/** Longer text is a script or a document, in which a word that looks like an address proves little. */
const LONGEST_VALUE = 4096;

/** An address in a pod spec that may be a Service's. */
export type Call = {
  service: ObjectId;
  /** In lower case, as it was written. */
  host: string;
  port?: number;
  /** Where the host is written, and then where the port is, if that is elsewhere. */
  fields: [string, ...string[]];
  note: string;
};

/** The Services whose DNS names appear in a pod spec's variables and arguments. All are guesses. */
export function calledServices(spec: Field, namespace: string | null): NamedTarget[] {
  return [...groupBy(callsIn(spec, namespace), ({ service }) => service)].map(([id, [{ fields, note }]]) => ({
    id,
    field: fields[0],
    note,
    inferred: true,
    ifPresent: true,
  }));
}

export function callsIn(spec: Field, namespace: string | null): Call[] {
  return containersOf(spec).flatMap((container) => {
    const settings = settingsOf(container, namespace);
    return settings.flatMap(({ name, value, field }) =>
      servicesAt(value, name, namespace).map((service): Call => {
        const { scheme = '', host = '', port } = ADDRESS.exec(value)?.groups ?? {};
        const beside = port === undefined ? portBeside(name, settings) : undefined;
        const written = port?.slice(1) ?? beside?.value;
        return {
          service,
          host: host.toLowerCase(),
          port: written === undefined ? own(SCHEME_PORTS, scheme.toLowerCase()) : Number(written),
          fields: beside ? [field.path, beside.field.path] : [field.path],
          // The value stays out of the note: a URL may hold a password.
          note: `${name || 'an argument'} in ${container.name}`,
        };
      }),
    );
  });
}

/** DB_PORT for DB_HOST. */
function portBeside(hostSetting: string, settings: readonly Setting[]): Setting | undefined {
  const wanted = hostSetting.toLowerCase().replace(/host(name)?$/, 'port');
  return settings.find(({ name, value }) => name.toLowerCase() === wanted && /^\d{1,5}$/.test(value));
}

export function settingsOf({ field: container }: Container, namespace: string | null): Setting[] {
  const known = new Map<string, string>();
  const expand = (text: string): string =>
    text
      .slice(0, LONGEST_VALUE)
      .replace(/\$\((\w+)\)/g, (_, name: string) => known.get(name) ?? '$')
      .slice(0, LONGEST_VALUE);
  const settings: Setting[] = [];
  for (const variable of container.get('env').items('name')) {
    const name = variable.get('name').string ?? '';
    if (name === CLUSTER_AGENT_SERVICE && container.get('image').string?.includes('cluster-agent')) continue;
    const field = variable.get('value');
    if (field.string !== undefined) {
      const value = expand(field.string);
      known.set(name, value);
      settings.push(...split({ name, value, field }));
    } else if (variable.get('valueFrom', 'fieldRef', 'fieldPath').string === 'metadata.namespace') {
      known.set(name, namespace ?? '$');
    }
  }
  let flag = '';
  for (const field of [...container.itemsAt('command'), ...container.itemsAt('args')]) {
    const value = expand(field.string ?? '');
    settings.push(...split({ name: flag, value, field }));
    flag = isFlag(value) ? value : '';
  }
  return settings;
}

function isFlag(word: string): boolean {
  return /^-[\w.-]+$/.test(word);
}

/** Takes text apart into lists, `key=value` pairs and flags with their values. */
function split({ name, value, field }: Setting): Setting[] {
  if (NOT_CALLED.test(snakeCase(name))) return [];
  const words = value
    .replace(/,\s+/g, ',')
    .split(/[\s;"'`]+/)
    .filter(Boolean);
  return words.flatMap((word, index) => {
    const previous = words[index - 1] ?? '';
    let owner = words.length === 1 ? name : isFlag(previous) ? previous : '';
    const items = word.split(',').map((item) => {
      const [, key, text = item] = /^([\w.-]+)=(.*)$/.exec(item) ?? [];
      owner = key ?? owner;
      return { name: owner, value: text, field };
    });
    return isCertificateNames(items) ? [] : items;
  });
}

/** A list such as `web,web.shop.svc` names one Service twice, so it holds certificate SANs, not addresses to call. */
function isCertificateNames(items: Setting[]): boolean {
  return items.some((short) => items.some((long) => long.value.startsWith(`${short.value}.`)));
}

function snakeCase(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[.-]+/g, '_')
    .toLowerCase();
}

function servicesAt(address: string, settingName: string, namespace: string | null): ObjectId[] {
  const { scheme, host, port, rest } = ADDRESS.exec(address)?.groups ?? {};
  if (host === undefined || host === 'localhost') return [];
  if (scheme !== undefined && /^(file|unix|s3a?|gs|sqlite):/i.test(scheme)) return [];
  const name = snakeCase(settingName);
  if (NOT_CALLED.test(name)) return [];
  const labels = labelsOf(host);
  const isAddress =
    scheme !== undefined || port !== undefined || HOST_WORDS.test(name) || labels.slice(2, 4).includes('svc');
  // With no scheme, port or other sign of an address, such text is a word, a path, an email address or a file name.
  if (!isAddress && (labels.length === 1 || rest !== undefined || address.includes('@'))) return [];
  return servicesNamedBy(host, namespace);
}

function labelsOf(host: string): string[] {
  return host.toLowerCase().replace(/\.$/, '').split('.');
}

/** The Services that cluster DNS could mean by a host name, asked from a namespace. */
export function servicesNamedBy(host: string, namespace: string | null): ObjectId[] {
  const labels = labelsOf(host);
  const [first = '', second = '', third] = labels;
  if (third === 'svc') return [objectId(SERVICE, second, first)];
  if (labels[3] === 'svc') return [objectId(SERVICE, third, second)];
  if (labels.length === 1) return [objectId(SERVICE, namespace, first)];
  const ofPod = ORDINAL.test(first) && labels.length <= 3 ? [objectId(SERVICE, third ?? namespace, second)] : [];
  return labels.length === 2 ? [objectId(SERVICE, second, first), ...ofPod] : ofPod;
}
