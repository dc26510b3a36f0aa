import type { CertificateInfo } from '@/lib/k8s/certificate';
import type { KindKey } from '@/lib/k8s/identity';
import type { Rule } from '@/lib/k8s/rbac-rule';
import type { Labels } from '@/lib/k8s/selector';
import type { TimedHealth } from './health';
import type { PrinterColumn } from './printer-columns';

export type Taint = { key: string; value: string; effect: string };

/** What other objects' rules, views and search need to know about an object without parsing its body. */
export type Facts = {
  /** A NetworkPolicy that has a peer with a namespace selector. */
  hasDistantPeers?: boolean;
  /** The object runs nothing, and will not unless it is changed: an old ReplicaSet, a finished pod or Job. */
  dormant?: true;
  /** The labels that a workload gives its pods. */
  templateLabels?: Labels;
  /** A pod that can take traffic, or a list of endpoints with one that can. */
  ready?: true;
  /** The entries of a ConfigMap or Secret. */
  keys?: readonly string[];
  /** The keys of a ConfigMap's `binaryData`, which a volume can mount but an environment variable cannot read. */
  binaryKeys?: readonly string[];
  /** An object other than a Secret in which something was masked. */
  hasCredentials?: true;
  /** The container names of a pod, in the order init, ordinary, ephemeral. */
  containers?: readonly string[];
  /** The ports that a pod or template declares, or that a Service exposes. Only a container's has a protocol. */
  ports?: readonly { port: number; name?: string; protocol?: string }[];
  /** A pod or template that uses its Node's network. */
  hostNetwork?: true;
  /** The container ports, by number or name, that a Service forwards to. */
  targetPorts?: readonly { port: number | string; protocol: string }[];
  /** The type of a Service, or `Headless`. */
  serviceType?: string;
  /** The dates and names of a Secret's `tls.crt`, or of each `caBundle`. */
  certificates?: readonly CertificateInfo[];
  /** The subsets that a DestinationRule defines. */
  subsets?: readonly string[];
  /** The namespaces that can see an Istio object, where `.` is its own. Empty means all. */
  exportTo?: readonly string[];
  images?: readonly string[];
  ips?: readonly string[];
  hosts?: readonly string[];
  /** Health that changes with time alone: a probe that has failed for too long, a crash loop that has ended. */
  timed?: TimedHealth;
  /** A pod that is on a node and has not yet started a container. */
  starting?: true;
  /** A workload that has fewer pods than it wants, ready or not. */
  lacksPods?: true;
  /** A workload that is scaled to zero, or a Job that is suspended. */
  wantsNoPods?: true;
  /** A ReplicaSet's place in its Deployment's history. */
  revision?: number;
  /** When a CronJob last ran to completion, in milliseconds. */
  lastSuccess?: number;
  /** A StorageClass that binds a claim only once a pod uses it. */
  bindsLate?: true;
  /** The taints that keep pods off a Node. */
  taints?: readonly Taint[];
  /** What a Role or ClusterRole lists. */
  rules?: readonly Rule[];
  /** A custom resource with a pod template. */
  customWorkload?: true;
  /** A CRD whose schema has a pod template. */
  definesWorkload?: true;
  /** A CRD whose objects are meant to get a status. */
  promisesStatus?: true;
  /** A CRD's kind, and the plural and short names that kubectl takes for it. */
  defines?: { kind: KindKey; names: readonly string[] };
  /** What `kubectl get` shows of a CRD's objects. */
  printerColumns?: readonly PrinterColumn[];
  /** The kubectl categories that a CRD puts its kind in. */
  categories?: readonly string[];
};
