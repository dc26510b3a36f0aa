import { SECRET } from '@/lib/k8s/kind-keys';
import { phases, type OperatorTable, type ReferenceRow } from '@/lib/kinds/operators/table';

const CREDENTIAL: ReferenceRow = { path: 'spec.credential', to: [SECRET] };

/** A new run may wait behind another for as long as that takes. */
const RUN = phases('status.phase', {
  converged: ['Completed'],
  degraded: /Failed/,
  running: ['New', 'Queued', 'ReadyToStart', 'InProgress', 'WaitingForPluginOperations', 'Finalizing', 'Deleting'],
});

export const VELERO: OperatorTable = {
  groups: ['velero.io'],
  category: 'storage',
  kinds: {
    Backup: {
      about:
        'A Backup has Velero save objects, and perhaps volumes, to object storage. One that partly failed lacks some of them.',
      series: 'velero.io/schedule-name',
      references: [
        { path: 'spec.storageLocation', to: ['BackupStorageLocation'], optional: true },
        { path: 'spec.volumeSnapshotLocations[]', to: ['VolumeSnapshotLocation'], optional: true },
        { path: 'metadata.labels["velero.io/schedule-name"]', to: ['Schedule'], ifPresent: true },
      ],
      states: RUN,
    },
    Restore: {
      about: 'A Restore has Velero create objects from a Backup. By default it leaves alone those that already exist.',
      references: [{ path: 'spec.backupName', to: ['Backup'], optional: true }],
      states: RUN,
    },
    Schedule: {
      about: 'A Schedule has Velero create Backups at set times. It stays enabled even when those Backups fail.',
      references: [
        { path: 'spec.template.storageLocation', to: ['BackupStorageLocation'] },
        { path: 'spec.template.volumeSnapshotLocations[]', to: ['VolumeSnapshotLocation'] },
      ],
      states: phases('status.phase', { converged: ['Enabled'], degraded: ['FailedValidation'] }),
    },
    BackupStorageLocation: {
      about:
        'A BackupStorageLocation is a bucket in which Velero keeps backups. New backups to it fail while it is unavailable.',
      card: ['spec.provider', 'spec.objectStorage.bucket'],
      references: [CREDENTIAL],
      states: phases('status.phase', { converged: ['Available'], degraded: ['Unavailable'] }),
    },
    VolumeSnapshotLocation: {
      about:
        'A VolumeSnapshotLocation tells Velero where a provider keeps snapshots of volumes. A Backup uses at most one for each provider.',
      card: ['spec.provider'],
      statusOptional: true,
      references: [CREDENTIAL],
    },
  },
};
