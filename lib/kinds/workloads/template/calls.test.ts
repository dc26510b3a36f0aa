import { expect, it } from 'vitest';
import { Field } from '@/lib/k8s/field';
import { inspect } from '@/lib/kinds/testing/fixture';
import { calledServices } from './calls';

const calls = (container: object) =>
  inspect(
    `Pod p: {spec: {containers: [${JSON.stringify(container)}]}}\nService db, Service redis, Service ops/loki: {}`,
  ).edges.map((edge) => edge.replace('calls Service ', ''));

it.each([
  ['DB', 'db:5432', ['db']],
  ['DB_HOST', 'db', ['db']],
  ['DSN', 'postgres://app:pw@db/shop?ssl=off', ['db']],
  ['DSN', 'jdbc:mysql://db:3306/shop', ['db']],
  ['DSN', 'app:pw@tcp(db:3306)/shop', ['db']],
  ['DSN', 'host=db port=5432 user=redis', ['db']],
  ['LOGS', 'loki.ops', ['loki']],
  ['LOGS', 'http://loki.ops.svc.cluster.local.:3100/push', ['loki']],
  ['PEERS', 'db-0.db.shop.svc.cluster.local:7000, redis:6379', ['db', 'redis']],
  ['CACHE_TYPE', 'redis', []],
  ['LOGS_HOST', 'loki', []],
  ['API_URL', 'https://db.example.com', []],
  ['WORKER_IMAGE', 'redis:70', []],
  ['NO_PROXY', 'db.shop.svc,localhost', []],
  ['BUCKET', 's3://db/backups', []],
  ['OTEL_SERVICE_NAME', 'db.shop', []],
])('%s=%s calls %j', (name, value, services) => {
  expect(calls({ env: [{ name, value }] })).toEqual(services);
});

it.each([
  [['--redis-addr=redis:6379'], ['redis']],
  [['--host', 'db'], ['db']],
  [['sh', '-c', 'until wget -q http://db/ready; do sleep 1; done'], ['db']],
  [['migrate', 'db'], []],
  [['--listen', 'db:5432'], []],
])('the arguments %j call %j', (args, services) => {
  expect(calls({ args })).toEqual(services);
});

it("takes Datadog's agents, but not the cluster agent itself, to call the cluster agent", () => {
  const env = [{ name: 'DD_CLUSTER_AGENT_KUBERNETES_SERVICE_NAME', value: 'db' }];
  expect(calls({ image: 'datadog/agent:7', env })).toEqual(['db']);
  expect(calls({ image: 'datadog/cluster-agent:7', env })).toEqual([]);
});

it('expands earlier variables', () => {
  expect(calls({ env: [{ name: 'PLACE', value: 'ops' }], args: ['http://loki.$(PLACE).svc'] })).toEqual(['loki']);
});

it('keeps the value, which may hold a password, out of the edge', () => {
  const spec = new Field({
    containers: [{ name: 'app', env: [{ name: 'DSN', value: 'postgres://app:hunter2@db/x' }] }],
  });
  expect(calledServices(spec, 'shop')).toEqual([
    {
      id: 'core/Service/shop/db',
      field: 'containers[name=app].env[name=DSN].value',
      note: 'DSN in app',
      inferred: true,
      ifPresent: true,
    },
  ]);
});
