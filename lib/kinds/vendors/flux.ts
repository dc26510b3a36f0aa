import type { Field } from '@/lib/k8s/field';
import { objectId, type Identity } from '@/lib/k8s/identity';
import { CONFIG_MAP, FLUX_HELM_RELEASE, FLUX_KUSTOMIZATION, SECRET } from '@/lib/k8s/kind-keys';
import { shortRevision } from '@/lib/k8s/text';
import { dotted } from '@/lib/kinds/card-text';
import { conditionIs, conditionOf, conditionHealth } from '@/lib/kinds/conditions';
import { conventionalNames } from '@/lib/kinds/conventions';
import type { KindDefinition, NamedTarget, Relationship } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { referenced } from '@/lib/kinds/targets';
import { deploys } from './helm';
import { healthReconciled, vendorKind } from './vendor-kind';

const SOURCE = 'source.toolkit.fluxcd.io';
const IMAGE = 'image.toolkit.fluxcd.io';
const NOTIFICATION = 'notification.toolkit.fluxcd.io';
const SOURCE_KINDS = ['GitRepository', 'OCIRepository', 'Bucket', 'HelmRepository', 'HelmChart', 'ExternalArtifact'];

/**
 * Flux does not advance `status.observedGeneration` while it fails, so a current failure takes precedence over
 * staleness.
 */
function health(object: Field): Health {
  const health = healthReconciled(object);
  if (health.state === 'suspended') return health;
  const stalled = conditionIs(object, 'Stalled', 'True');
  if (stalled) return conditionHealth('degraded', stalled, 'False');
  const unready = conditionIs(object, 'Ready', 'False');
  if (unready === undefined) return health;
  return conditionHealth(
    /^(Progressing|DependencyNotReady)$/.test(unready.reason ?? '') ? 'progressing' : 'degraded',
    unready,
  );
}

function revisionAt({ string: revision }: Field): string | undefined {
  return revision && shortRevision(revision);
}

function sourceAt(...paths: string[][]): Relationship {
  return {
    type: 'uses',
    to: SOURCE_KINDS.map((kind) => `${SOURCE}/${kind}`),
    declaredBy: paths.map((path) => `\`${path.join('.')}\``).join(' or '),
    declared: (object, { namespace }) =>
      paths.flatMap((path) => {
        const reference = object.get(...path);
        const kind = reference.get('kind').string;
        return kind === undefined ? [] : referenced(reference, `${SOURCE}/${kind}`, namespace, { note: 'source' });
      }),
  };
}

function dependsOn(key: string): Relationship {
  return {
    type: 'uses',
    to: [key],
    declaredBy: '`spec.dependsOn`',
    declared: (object, { namespace }) =>
      object
        .get('spec', 'dependsOn')
        .items('name')
        .flatMap((each) => referenced(each, key, namespace, { note: 'depends on' })),
  };
}

function valuesAt(...path: string[]): Relationship {
  const target = (item: Field, { namespace }: Identity): NamedTarget[] =>
    referenced(
      item,
      item.get('kind').string === 'Secret' ? SECRET : CONFIG_MAP,
      namespace,
      item.get('optional').isTrue ? { optional: true } : {},
    );
  return {
    type: 'uses',
    to: [CONFIG_MAP, SECRET],
    declaredBy: `\`${path.join('.')}\``,
    declared: (object, self) =>
      object
        .get(...path)
        .items()
        .flatMap((item) => target(item, self)),
  };
}

function refersTo(field: string, key: string): Relationship {
  return {
    type: 'uses',
    to: [key],
    declaredBy: `\`spec.${field}\``,
    declared: (object, { namespace }) => referenced(object.get('spec', field), key, namespace),
  };
}

function flux(key: string, relationships: Relationship[], more: Partial<KindDefinition> = {}): KindDefinition {
  return vendorKind({
    key,
    category: 'configuration',
    health,
    relationships: [...relationships, ...conventionalNames],
    ...more,
  });
}

function source(kind: string, relationships: Relationship[] = [], more: Partial<KindDefinition> = {}): KindDefinition {
  return flux(`${SOURCE}/${kind}`, relationships, {
    describe: (object) => revisionAt(object.get('status', 'artifact', 'revision')),
    ...more,
  });
}

/** The controller makes a HelmChart from a HelmRelease's template, and names it as "NAMESPACE/NAME". */
const ownChart: Relationship = {
  type: 'uses',
  to: [`${SOURCE}/HelmChart`],
  declaredBy: '`status.helmChart`',
  declared: (object) => {
    const field = object.get('status', 'helmChart');
    const [namespace, name] = field.string?.split('/') ?? [];
    return name ? [{ id: objectId(`${SOURCE}/HelmChart`, namespace, name), field: field.path, ifPresent: true }] : [];
  },
};

/** Newer versions of Flux write no status for these. */
function healthIfReported(object: Field): Health {
  return conditionOf(object, 'Ready') || object.get('spec', 'suspend').isTrue ? health(object) : { state: 'static' };
}

export const FLUX_KINDS: readonly KindDefinition[] = [
  flux(
    FLUX_KUSTOMIZATION,
    [
      sourceAt(['spec', 'sourceRef']),
      dependsOn(FLUX_KUSTOMIZATION),
      valuesAt('spec', 'postBuild', 'substituteFrom'),
      deploys('`status.inventory`'),
    ],
    {
      shortNames: ['ks'],
      describe: (object) =>
        dotted(object.get('spec', 'path').string, revisionAt(object.get('status', 'lastAppliedRevision'))),
    },
  ),
  flux(
    FLUX_HELM_RELEASE,
    [
      sourceAt(['spec', 'chart', 'spec', 'sourceRef'], ['spec', 'chartRef']),
      dependsOn(FLUX_HELM_RELEASE),
      valuesAt('spec', 'valuesFrom'),
      ownChart,
      deploys('its Helm release, with the members of that'),
    ],
    {
      shortNames: ['hr'],
      describe: (object) =>
        dotted(
          object.get('spec', 'chart', 'spec', 'chart').string ?? object.get('spec', 'chartRef', 'name').string,
          object.get('status', 'lastAttemptedRevision').string,
        ),
    },
  ),
  source('GitRepository'),
  source('OCIRepository'),
  source('Bucket'),
  source('ExternalArtifact'),
  source('HelmChart', [sourceAt(['spec', 'sourceRef'])]),
  source('HelmRepository', [], {
    health: (object) => (object.get('spec', 'type').string === 'oci' ? healthIfReported(object) : health(object)),
    describe: (object) => (object.get('spec', 'type').string === 'oci' ? 'OCI registry' : 'Chart index'),
  }),
  flux(`${IMAGE}/ImageRepository`, [], { describe: (object) => object.get('spec', 'image').string }),
  flux(`${IMAGE}/ImagePolicy`, [refersTo('imageRepositoryRef', `${IMAGE}/ImageRepository`)], {
    describe: (object) => object.get('status', 'latestRef', 'tag').string ?? object.get('status', 'latestImage').string,
  }),
  flux(`${IMAGE}/ImageUpdateAutomation`, [sourceAt(['spec', 'sourceRef'])], {
    describe: (object) => revisionAt(object.get('status', 'lastPushCommit')),
  }),
  flux(`${NOTIFICATION}/Receiver`, [], { describe: (object) => object.get('spec', 'type').string }),
  flux(`${NOTIFICATION}/Provider`, [], {
    health: healthIfReported,
    describe: (object) => object.get('spec', 'type').string,
  }),
  flux(`${NOTIFICATION}/Alert`, [refersTo('providerRef', `${NOTIFICATION}/Provider`)], {
    health: healthIfReported,
    describe: (object) => (object.get('spec', 'eventSeverity').string === 'error' ? 'Errors only' : 'All events'),
  }),
];
