import type { Field } from '@/lib/k8s/field';
import { ARGO_APPLICATION } from '@/lib/k8s/kind-keys';
import type { State } from '@/lib/k8s/vocabulary';
import { dotted } from '@/lib/kinds/card-text';
import { conditionsOf } from '@/lib/kinds/conditions';
import type { KindDefinition } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { named } from '@/lib/kinds/targets';
import { deploys } from './helm';
import { healthReconciled, phaseHealth, vendorKind } from './vendor-kind';

const PROJECT = 'argoproj.io/AppProject';

const HEALTH: Record<string, State> = {
  Healthy: 'converged',
  Progressing: 'progressing',
  Suspended: 'suspended',
  Degraded: 'degraded',
  Missing: 'progressing',
  Unknown: 'unknown',
};

/** The revision in a sync status, a sync result or an entry of the history. Several sources have one each. */
export function revisionsAt(field: Field): string | undefined {
  return field.get('revision').string ?? (field.get('revisions').strings.join(', ') || undefined);
}

function isAtRevisionOf(sync: Field, operation: Field): boolean {
  const revision = revisionsAt(sync);
  return revision !== undefined && revision === revisionsAt(operation.get('syncResult'));
}

function healthOfApplication(object: Field): Health {
  const status = object.get('status');
  // Argo CD's conditions have no `status` field: a listed condition is true.
  const error = conditionsOf(object).find(({ type }) => type.endsWith('Error'));
  if (error) return { state: 'degraded', reason: error.type, detail: error.message, since: error.since };
  const found = phaseHealth(status.get('health', 'status'), HEALTH, status.get('health', 'message').string);
  if (found === undefined) return healthReconciled(object);
  const health = { ...found, since: status.get('health', 'lastTransitionTime').time };
  if (health.state === 'degraded') return health;
  const operation = status.get('operationState');
  const [phase, detail] = [operation.get('phase').string, operation.get('message').string];
  if (phase === 'Running')
    return { state: 'progressing', reason: 'Syncing', detail, since: operation.get('startedAt').time };
  const sync = phaseHealth(status.get('sync', 'status'), {
    Synced: 'converged',
    OutOfSync: 'progressing',
    Unknown: 'unknown',
  });
  const failure = {
    state: 'degraded',
    reason: 'Sync failed',
    detail,
    since: operation.get('finishedAt').time,
  } as const;
  const hasFailed = phase === 'Failed' || phase === 'Error';
  // A hook that fails after all was applied leaves the Application Synced.
  if (hasFailed && sync?.state === 'converged' && isAtRevisionOf(status.get('sync'), operation)) return failure;
  if (sync?.state !== 'progressing')
    return sync?.state === 'unknown' ? { ...sync, reason: 'Sync status is unknown' } : health;
  if (hasFailed) return { ...sync, ...failure };
  const automated = object.get('spec', 'syncPolicy', 'automated');
  const syncsItself = automated.exists && automated.get('enabled').value !== false;
  return syncsItself ? sync : { ...sync, reason: 'OutOfSync until someone syncs it', openEnded: true };
}

export const ARGO_CD_KINDS: readonly KindDefinition[] = [
  vendorKind({
    key: ARGO_APPLICATION,
    category: 'configuration',
    shortNames: ['app', 'apps'],
    relationships: [
      {
        type: 'uses',
        to: [PROJECT],
        declaredBy: '`spec.project`',
        declared: (object, { namespace }) => {
          // AppProjects are in Argo CD's namespace, which may not be the Application's.
          const home = object.get('status', 'controllerNamespace').string;
          return named(
            object.get('spec', 'project'),
            PROJECT,
            home ?? namespace,
            home ? {} : { ifPresent: true, inferred: true },
          );
        },
      },
      deploys('the `argocd.argoproj.io/tracking-id` annotation, or else `status.resources`'),
    ],
    health: healthOfApplication,
    describe: (object) =>
      dotted(object.get('status', 'sync', 'status').string, object.get('status', 'health', 'status').string),
  }),
  vendorKind({
    key: 'argoproj.io/ApplicationSet',
    category: 'configuration',
    shortNames: ['appset', 'appsets'],
    describe: (object) =>
      dotted(
        ...object
          .get('spec', 'generators')
          .items()
          .map(({ keys }) => keys[0]),
      ),
  }),
  {
    key: PROJECT,
    category: 'configuration',
    namespaced: true,
    shortNames: ['appproj'],
    isHub: () => true,
    describe: (object) => object.get('spec', 'description').string,
  },
];
