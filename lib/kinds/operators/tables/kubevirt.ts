import { CLAIM, CONFIG_MAP, NODE, SECRET } from '@/lib/k8s/kind-keys';
import { phases, type OperatorTable, type ReferenceRow } from '@/lib/kinds/operators/table';

/** A stopped machine needs none of these, and one that cannot start says so in its status. */
const volumes = (spec: string): ReferenceRow[] =>
  Object.entries({
    'persistentVolumeClaim.claimName': CLAIM,
    // A DataVolume fills the claim of the same name, and may be deleted afterwards.
    dataVolume: CLAIM,
    configMap: CONFIG_MAP,
    'secret.secretName': SECRET,
  }).map(([path, kind]) => ({ path: `${spec}.volumes[].${path}`, to: [kind], optional: true }));

export const KUBEVIRT: OperatorTable = {
  groups: ['kubevirt.io'],
  category: 'workloads',
  kinds: {
    VirtualMachine: {
      about:
        'A VirtualMachine has KubeVirt keep a virtual machine that can be stopped and started. While it runs, it has a VirtualMachineInstance.',
      card: ['status.printableStatus'],
      observedOnRestart: true,
      references: volumes('spec.template.spec'),
      states: [
        { path: 'spec.runStrategy', is: ['Halted'], state: 'suspended', reason: 'Stopped' },
        { path: 'spec.running', is: ['false'], state: 'suspended', reason: 'Stopped' },
        { condition: 'Failure=True', state: 'degraded' },
        { condition: 'Paused=True/PausedIOError', state: 'degraded' },
        ...phases('status.printableStatus', {
          suspended: ['Stopped', 'Paused'],
          degraded: /Err|BackOff/,
          running: ['Provisioning', 'Migrating', 'WaitingForReceiver'],
          progressing: ['Starting', 'Stopping', 'Terminating', 'WaitingForVolumeBinding'],
          unknown: ['Unknown'],
        }),
        { condition: 'RestartRequired=True', state: 'running', reason: 'Waiting for a restart' },
        { condition: 'Ready=True', state: 'converged' },
      ],
    },
    VirtualMachineInstance: {
      about:
        'A VirtualMachineInstance is one run of a virtual machine, inside a pod. Deleting it is like switching the machine off.',
      references: [...volumes('spec'), { path: 'status.nodeName', to: [NODE], type: 'runs-on', optional: true }],
      // LiveMigratable=False only says that its disks or devices tie it to a node.
      states: [
        { condition: 'Paused=True/PausedIOError', state: 'degraded' },
        { condition: 'Paused=True', state: 'suspended', reason: 'Paused' },
        { condition: 'PodScheduled=False/Unschedulable', state: 'degraded' },
        { condition: 'Synchronized=False', state: 'degraded' },
        ...phases('status.phase', {
          degraded: ['Failed'],
          suspended: ['Succeeded'],
          progressing: ['Pending', 'Scheduling', 'Scheduled'],
        }),
        { condition: 'Ready=True', state: 'converged' },
        { condition: 'Ready=False', state: 'progressing' },
      ],
    },
  },
};

export const KUBEVIRT_IMPORTER: OperatorTable = {
  groups: ['cdi.kubevirt.io'],
  category: 'storage',
  kinds: {
    DataVolume: {
      about:
        'A DataVolume creates a claim and fills it with a disk image. A virtual machine that uses it starts once that is done.',
      references: [{ path: 'metadata.name', to: [CLAIM], type: 'defines', optional: true }],
      states: [
        { condition: 'Running=False/Error', state: 'degraded' },
        ...phases('status.phase', {
          converged: ['Succeeded'],
          degraded: ['Failed'],
          suspended: ['WaitForFirstConsumer', 'PendingPopulation', 'Paused', 'UploadReady'],
          running: /InProgress$/,
        }),
      ],
    },
  },
};
