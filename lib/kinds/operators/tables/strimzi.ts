import { SECRET } from '@/lib/k8s/kind-keys';
import { phases, type OperatorTable, type ReferenceRow } from '@/lib/kinds/operators/table';

/** The topic and user operators may watch another namespace than their cluster's. */
const memberOf = (kind: string): ReferenceRow => ({
  path: 'metadata.labels["strimzi.io/cluster"]',
  to: [kind],
  ifPresent: true,
});

export const STRIMZI: OperatorTable = {
  groups: ['kafka.strimzi.io'],
  category: 'storage',
  kinds: {
    Kafka: {
      about:
        'A Kafka has Strimzi run an Apache Kafka cluster. Its brokers and controllers are set out in KafkaNodePools.',
      card: ['spec.kafka.version'],
    },
    KafkaNodePool: {
      about:
        'A KafkaNodePool is a group of Kafka nodes with the same roles and storage. Its Kafka reports whether they are ready.',
      card: ['spec.roles[]'],
      statusOptional: true,
      references: [memberOf('Kafka')],
      // The status has a replica count but no ready count.
      states: [
        { condition: 'NotReady=True', state: 'degraded' },
        { path: 'status.replicas', state: 'static', reason: 'Its Kafka has the state' },
      ],
    },
    KafkaTopic: {
      about: 'A KafkaTopic has Strimzi create and configure one topic. Deleting it deletes the topic and its messages.',
      references: [memberOf('Kafka')],
      states: [
        { path: 'metadata.annotations["strimzi.io/managed"]', is: ['false'], state: 'suspended', reason: 'Unmanaged' },
      ],
    },
    KafkaUser: {
      about: 'A KafkaUser has Strimzi create a user with its access rules. The credentials go into a Secret.',
      card: ['spec.authentication.type'],
      references: [
        memberOf('Kafka'),
        {
          path: 'status.secret',
          orElse: 'metadata.name',
          onlyIf: 'spec.authentication',
          to: [SECRET],
          type: 'defines',
          ifPresent: true,
        },
      ],
    },
    KafkaConnect: {
      about:
        'A KafkaConnect runs the workers that move data between Kafka and other systems. KafkaConnectors say what they move.',
      states: [{ path: 'spec.replicas', is: ['0'], state: 'suspended', reason: 'Scaled to zero' }],
    },
    KafkaConnector: {
      about:
        'A KafkaConnector runs one connector on a KafkaConnect cluster. Its tasks can fail while the connector itself keeps running.',
      references: [memberOf('KafkaConnect')],
      states: [
        ...phases('spec.state', { suspended: ['paused', 'stopped'] }),
        ...phases('status.connectorStatus.connector.state', { degraded: ['FAILED'] }),
        {
          path: 'status.connectorStatus.tasks[].state',
          is: ['FAILED'],
          state: 'degraded',
          reason: 'A task has failed',
        },
      ],
    },
    KafkaRebalance: {
      about:
        'A KafkaRebalance asks Cruise Control for a plan to move partitions between brokers. The plan waits until someone approves it.',
      references: [memberOf('Kafka')],
      states: [
        { condition: 'ProposalReady=True', state: 'suspended', reason: 'Waiting for approval' },
        { condition: 'Stopped=True', state: 'suspended', reason: 'Stopped' },
        { condition: 'Rebalancing=True', state: 'running', reason: 'Rebalancing' },
        { condition: 'PendingProposal=True', state: 'running', reason: 'Preparing a proposal' },
      ],
    },
  },
};
