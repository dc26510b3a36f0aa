import { CONFIG_MAP, SECRET, STORAGE_CLASS } from '@/lib/k8s/kind-keys';
import { phases, type OperatorTable, type ReferenceRow } from '@/lib/kinds/operators/table';

const CLUSTER: ReferenceRow = { path: 'spec.cluster', to: ['Cluster'] };

export const CLOUDNATIVE_PG: OperatorTable = {
  groups: ['postgresql.cnpg.io'],
  category: 'storage',
  kinds: {
    Cluster: {
      about:
        'A Cluster has CloudNativePG run a PostgreSQL primary and its replicas. It can serve while its WAL archiving fails, which leaves recent writes without a backup and fills the disk.',
      card: ['status.phase'],
      references: [
        ...['s3', 'azure', 'google'].map((cloud) => ({
          path: `spec.backup.barmanObjectStore.${cloud}Credentials.*`,
          to: [SECRET],
          note: 'backups',
        })),
        { path: 'spec.certificates.serverTLSSecret', to: [SECRET] },
        { path: 'spec.certificates.serverCASecret', to: [SECRET] },
        { path: 'spec.certificates.clientCASecret', to: [SECRET] },
        { path: 'spec.certificates.replicationTLSSecret', to: [SECRET] },
        { path: 'spec.imageCatalogRef', to: ['ImageCatalog', 'ClusterImageCatalog'] },
        { path: 'spec.monitoring.customQueriesConfigMap[]', to: [CONFIG_MAP], optional: true },
        { path: 'spec.storage.storageClass', to: [STORAGE_CLASS], optional: true },
        {
          path: 'spec.plugins[].parameters.barmanObjectName',
          to: ['barmancloud.cnpg.io/ObjectStore'],
          ifPresent: true,
        },
      ],
      states: [
        { path: 'metadata.annotations["cnpg.io/hibernation"]', is: ['on'], state: 'suspended', reason: 'Hibernated' },
        {
          path: 'metadata.annotations["cnpg.io/reconciliationLoop"]',
          is: ['disabled'],
          state: 'suspended',
          reason: 'Paused',
        },
        // A JSON list of instance names, which may be empty.
        { path: 'metadata.annotations["cnpg.io/fencedInstances"]', is: /"/, state: 'suspended', reason: 'Fenced' },
        ...phases('status.phase', {
          degraded: /unrecoverable|cannot|[Ii]nvalid|^Unable|^Failing over|^Not enough disk/,
        }),
        { condition: 'ContinuousArchiving=False', state: 'degraded' },
        { condition: 'LastBackupSucceeded=False/LastBackupFailed', state: 'degraded' },
        ...phases('status.phase', {
          converged: ['Cluster in healthy state'],
          suspended: ['Waiting for user action'],
          running: ['Cluster upgrade delayed'],
          progressing: /./,
        }),
      ],
      counts: [['status.readyInstances', 'spec.instances']],
    },
    Backup: {
      about:
        'A Backup is one base backup of a CloudNativePG Cluster. Restoring to a later time also needs the WAL that was archived after it.',
      series: 'cnpg.io/scheduled-backup',
      references: [{ ...CLUSTER, optional: true }],
      states: phases('status.phase', {
        converged: ['completed'],
        degraded: ['failed', 'walArchivingFailing', 'invalid backup definition'],
        running: ['started', 'running', 'finalizing'],
        progressing: ['pending'],
      }),
    },
    ScheduledBackup: {
      about:
        'A ScheduledBackup creates Backups of a CloudNativePG Cluster. Its schedule has six fields, of which the first is seconds.',
      statusOptional: true,
      references: [CLUSTER],
    },
    Pooler: {
      about:
        "A Pooler runs PgBouncer in front of a CloudNativePG Cluster. Clients connect to the Service that has the Pooler's name.",
      card: ['spec.type', 'spec.pgbouncer.poolMode'],
      statusOptional: true,
      references: [CLUSTER],
      states: [
        { path: 'spec.pgbouncer.paused', is: ['true'], state: 'suspended', reason: 'Paused' },
        ...phases('status.phase', { converged: ['active'], degraded: ['failed'], progressing: ['inactive'] }),
      ],
    },
    Database: {
      about:
        'A Database has CloudNativePG create one database in a Cluster. By default the database stays when this object is deleted.',
      card: ['spec.name'],
      references: [CLUSTER],
      states: [
        // A replica cluster is read-only, so its Databases wait for a promotion.
        {
          path: 'status.message',
          is: /waiting for the cluster to become primary/,
          state: 'suspended',
          reason: 'On a replica',
        },
        { path: 'status.applied', is: ['false'], state: 'degraded', reason: 'Not applied' },
      ],
    },
    ImageCatalog: {
      about:
        'An ImageCatalog gives the image for each major version of PostgreSQL. A change to it updates the Clusters in its namespace that use it.',
      statusOptional: true,
    },
    ClusterImageCatalog: {
      about:
        'A ClusterImageCatalog gives the image for each major version of PostgreSQL. A change to it updates the Clusters that use it, in every namespace.',
      clusterScoped: true,
      statusOptional: true,
    },
  },
};
