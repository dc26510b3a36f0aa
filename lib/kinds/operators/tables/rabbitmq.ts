import { SECRET, STORAGE_CLASS } from '@/lib/k8s/kind-keys';
import type { KindRow, OperatorTable, ReferenceRow } from '@/lib/kinds/operators/table';

const CLUSTER: ReferenceRow = { path: 'spec.rabbitmqClusterReference', to: ['RabbitmqCluster'] };

/** A kind of the messaging topology operator. */
const declared = (about: string): KindRow => ({ about, card: ['spec.name'], references: [CLUSTER] });

export const RABBITMQ: OperatorTable = {
  groups: ['rabbitmq.com'],
  category: 'storage',
  kinds: {
    RabbitmqCluster: {
      about:
        'A RabbitmqCluster has its operator run RabbitMQ as a StatefulSet. It can take connections while only some of its nodes are ready.',
      references: [
        { path: 'spec.tls.secretName', to: [SECRET] },
        { path: 'spec.tls.caSecretName', to: [SECRET] },
        { path: 'spec.persistence.storageClassName', to: [STORAGE_CLASS], optional: true },
      ],
      // `NoWarnings=False` is advice, such as to make the memory request equal the limit.
      states: [
        {
          path: 'metadata.labels["rabbitmq.com/pauseReconciliation"]',
          is: ['true'],
          state: 'suspended',
          reason: 'Paused',
        },
        { path: 'spec.replicas', is: ['0'], state: 'suspended', reason: 'Scaled to zero' },
        { condition: 'ReconcileSuccess=Unknown', state: 'progressing' },
        { condition: 'ReconcileSuccess=False', state: 'degraded' },
        // A new cluster has no endpoints either, so only the deadline tells an outage from a start.
        { condition: 'ClusterAvailable=False', state: 'progressing' },
        { condition: 'ClusterAvailable=Unknown', state: 'progressing' },
        { condition: 'AllReplicasReady=False', state: 'progressing' },
        { condition: 'AllReplicasReady=True', state: 'converged' },
      ],
    },
    Queue: declared(
      'A Queue declares one queue in a RabbitMQ cluster. Deleting it deletes the queue and its messages, unless it is set to retain them.',
    ),
    Exchange: declared(
      'An Exchange declares where publishers send messages in a RabbitMQ cluster. Bindings lead from it to queues.',
    ),
    Binding: declared(
      'A Binding routes messages from a RabbitMQ exchange to a queue or another exchange. It cannot be changed once it is created.',
    ),
    Vhost: declared(
      'A Vhost declares a virtual host in a RabbitMQ cluster. Each has its own queues, exchanges and permissions.',
    ),
    Policy: declared(
      'A Policy sets options on the RabbitMQ queues or exchanges whose names match a pattern. Where several match, the highest priority wins.',
    ),
    User: declared(
      'A User declares an account in a RabbitMQ cluster. It can reach nothing until a Permission names it.',
    ),
    Permission: {
      about:
        'A Permission lets a RabbitMQ user configure, write or read in one virtual host. Each right is a pattern of names.',
      references: [CLUSTER, { path: 'spec.userReference', to: ['User'] }],
    },
  },
};
