import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { maskingFor } from '@/lib/config/masking';
import { configSchema } from '@/lib/config/schema';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { splitKindKey, type KubeObject } from '@/lib/k8s/identity';
import type { Json, JsonObject } from '@/lib/k8s/json';
import { holdsDigest, maskDigests } from '@/lib/k8s/redaction';
import { OPERATOR_ROWS } from '@/lib/kinds/operators/tables';
import { DigestKey } from '@/server/sources/redaction/digest-key';
import { Redactor } from '@/server/sources/redaction/redactor';

const key = new DigestKey();
const redactorFor = (config = '') => new Redactor(key, maskingFor(configSchema.parse(parse(config))));
const THING = 'apiVersion: example.com/v1\nkind: Thing\n';

function objectOf(yaml: string): KubeObject {
  const object = parse(yaml.startsWith('apiVersion') ? yaml : THING + yaml) as KubeObject;
  return { ...object, metadata: { name: 'a', namespace: 'shop', ...(object.metadata as object) } };
}

/** Each credential stands between « and ». */
function expectMasks(marked: string, redactor = redactorFor()) {
  const object = objectOf(marked.replace(/[«»]/g, ''));
  const safe = redactor.object(object);
  expect(maskDigests(safe)).toEqual(objectOf(marked.replace(/«[^»]*»/g, '(redacted)')));
  expect(redactor.object(safe)).toEqual(safe);
  if (!marked.includes('«')) expect(safe).toBe(object);
}

const env = (name: string, value: string) => `spec: {env: [{name: ${name}, value: '${value}'}]}`;

describe('a variable', () => {
  it.each(
    `DB_PASSWORD PGPASSWORD MYSQL_PWD SMTP_PASS RABBITMQ_ERLANG_COOKIE GITHUB_TOKEN apiKey API_KEY_2 DD_API_KEY JWT_SECRET
    SECRET SECRET_KEY SECRET_KEY_BASE AWS_SECRET_ACCESS_KEY client-secret auth.rootPassword DB_PASSWORD_PROD
    SSH_KEY_PASSPHRASE NEW_RELIC_LICENSE_KEY Authorization NO_REPLY_PASSWORD NO_REPLY_SMTP_PASSWORD
    MAX_MIND_LICENSE_KEY ALLOW_LIST_TOKEN GITHUB_PAT AZP_PAT REDISPASS MYSQLPASS ADMINPW VAULT_DEV_ROOT_TOKEN_ID
    REDISCLI_AUTH ACCESS_TOKEN_SECRET admin/password_sha256_hex secureJsonData.httpHeaderValue1`.split(/\s+/),
  )('called %s is masked, even a plain word', (name) => expectMasks(env(name, '«hunter»')));

  it.each([
    ['DB_PASSWORD_REPLICA', '«Hunter2x»'],
    ['REDIS_AUTH', '«hunter2»'],
    ['STRIPE_KEY', '«9f86d081884c7d659a2f»'],
    ['VAULT_SECRET_ID', '«6a1f0c7e-52b3-4c9d-8e21-0b7d3f5a9c44»'],
    ['Authorization', 'Bearer «abc»'],
    ['DB_PASSWORD', '«$ecret1»'],
    ['DB_PASSWORD', '«/9xKq+Zw3=»'],
    ['DB_PASSWORD', '«hunter» '],
    ['DATABASE_URL', 'postgres://app:«hunter»@db:5432/x'],
    ['DB_PASSWORD', '$(OTHER)'],
    ['DB_PASSWORD', ''],
    ['DB_PASSWORD_FILE', 'db1'],
    ['DB_PASSWORD_SECRET', 'db-credentials'],
    ['DB_SECRET', 'db-credentials-7h2k9g8f4c'],
    ['TLS_SECRET', 'webtls'],
    ['SECRET_NAME', 'db1'],
    ['TOKEN_EXPIRY', '3600'],
    ['USE_TOKEN', 'sometimes'],
    ['PWD', '/home/app'],
    ['BYPASS', 'cache'],
    ['AUTH_REALM', 'Shop1x'],
    ['PUBLIC_KEY', '9f86d081884c7d659a2f'],
    ['GOOGLE_APPLICATION_CREDENTIALS', '/var/secrets/key.json'],
    ['PUSHOVER_USER_KEY', '«Zq7x1Bv4Zq7x1B»'],
    ['USE_TOKEN', '«Zq7x1Bv4»'],
    ['AWS_SECRET_ACCESS_KEY', `«/wj4lr/${'XUtnFEMIK7'.repeat(3)}»`],
    ['DB_CREDENTIALS', '«app:changeme»'],
    ['NEO4J_AUTH', '«neo4j/changeme»'],
    ['WEBHOOK_SECRET', '«correct-horse-battery-staple»'],
    ['SECRET_KEY', '«This is my secret key»'],
    ['TARGET_SECRET', 'regcred'],
    ['WEBHOOK_CERT_SECRET', 'webhook'],
    ['ENCRYPTION_KEY', 'projects/p/locations/global/keyRings/r/cryptoKeys/k'],
    ['SIGNING_KEY', 'alias/app-signing'],
    ['TLS_PRIVATE_KEY', '/Certs/tls'],
    ['MODEL_MAX_TOKEN', '4096'],
    ['REFRESH_TOKEN', '30 days'],
    ['PROXY_AUTH', 'basic'],
    ['GIT_ASKPASS', 'echo'],
  ])('%s=%s', (name, value) => expectMasks(env(name, value)));
});

describe('an object', () => {
  it.each([
    "spec: {args: ['--token=«a b»', --password, '«x y»', --user, app, --token, --verbose, '--db=postgres://a:«b»@c']}",
    "spec: {command: [sh, -c, 'PGPASSWORD=«a» psql -h db'], probe: [mysqladmin, ping, '-p«a»']}",
    "apiVersion: v1\nkind: ConfigMap\ndata: {DB_PASSWORD: '«a»', password.txt: '«b»', app.ini: \"a=b\\ntoken=«c»\", secret.yaml: 'a: b'}",
    "metadata: {annotations: {example.com/api-token: '«a»', nginx.ingress.kubernetes.io/auth-secret: basic-auth, token.example.com/owner: a1b}}",
    "apiVersion: v1\nkind: Secret\nmetadata: {annotations: {openshift.io/token-secret.value: '«a»', openshift.io/token-secret.name: b}}",
    "spec: {values: {auth: {password: '«a»', existingSecret: db1, username: Admin1, token: {value: '«b»'}}, apiKeys: ['«Zq7x1Bv4»']}}",
    "spec: {parameters: [{name: auth.password, value: '«a»'}], secrets: {DB: '«Zq7x1Bv4»', name: db1}, imagePullSecrets: [regcred]}",
    'spec: {password: «123456», tokenTTL: 123456, token: true}',
    "status: {conditions: [{type: Ready, message: 'token: expired, for https://a:«b»@c'}], repos: {'https://a:«b»@c': ok}}",
    "spec: {data: [{secretKey: password, remoteRef: {key: db}}], s3: {secretKey: '«minio»'}, encryptedData: {password: AgB4x}}",
    'metadata: {labels: {token: a1}}\nspec: {selector: {matchLabels: {token: a1}}, ref: {name: db, key: a1b2c3d4e5f6a7b8c9}}',
    'spec: {versions: [{schema: {openAPIV3Schema: {description: "Such as https://user:password@host"}}}]}',
    "spec: {command: [redis-server, --requirepass], args: ['«hunter»', '--basic-auth=«admin:hunter»']}",
    "spec: {params: [{name: api-token, default: '«a»'}, {name: mode, default: b}], secureJsonData: {a: '«b»'}}",
    "spec: {passwords: {admin: '«hunter»'}, secrets: [{name: db, value: '«Zq7x1Bv4»'}]}",
    "spec: {passwordSecret: {secretName: my-user, password: password}, auth: {secretName: a, password: '«hunter»'}}",
    'metadata: {annotations: {vault.hashicorp.com/agent-inject-secret-db-password: secret/db}}',
    "spec: {secrets: {encryptionKey: my-cluster-mongodb-encryption-key, signingKey: '«hunter»'}}",
  ])('%s', (marked) => expectMasks(marked));

  it('masks an Event without a digest, since Events are never compared', () => {
    const event = redactorFor().object(objectOf('apiVersion: v1\nkind: Event\nmessage: cannot reach amqp://a:b@c'));
    expect(event.message).toBe('cannot reach amqp://a:(redacted)@c');
  });

  it('masks the keys in managedFields as it masks the items that they stand for', () => {
    const url = 'https://a:hunter@c';
    const managedFields = [{ fieldsV1: { 'f:repos': { [`k:${JSON.stringify({ url })}`]: {} } } }];
    const safe = redactorFor().object({
      ...objectOf(`repos: [{url: '${url}'}]`),
      metadata: { name: 'a', managedFields },
    });
    const [fields] = new Field(safe.metadata.managedFields).items();
    expect(fields?.get('fieldsV1', 'f:repos').keys).toEqual([`k:${JSON.stringify((safe.repos as unknown[])[0])}`]);
    expect(JSON.stringify(safe)).not.toContain('hunter');
  });

  it('gives a credential one digest in its workload, pods and last-applied, and another in another namespace', () => {
    const digestIn = (object: KubeObject) =>
      /driftmap-digest:[\w:]+/.exec(JSON.stringify(redactorFor().object(object)))?.[0];
    const holder = (kind: string, namespace: string, value = 'a') =>
      objectOf(
        `apiVersion: v1\nkind: ${kind}\nmetadata: {name: ${kind}, namespace: ${namespace}}\n${env('TOKEN', value)}`,
      );
    const applied = { [LAST_APPLIED]: JSON.stringify({ ...holder('Pod', 'shop'), metadata: {} }) };
    const digest = digestIn(holder('Pod', 'shop'));
    expect(holdsDigest(digest)).toBe(true);
    expect(digestIn(holder('ReplicationController', 'shop'))).toBe(digest);
    expect(
      digestIn({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a', namespace: 'shop', annotations: applied } }),
    ).toBe(digest);
    expect(digestIn(holder('Pod', 'other'))).not.toBe(digest);
    expect(digestIn(holder('Pod', 'shop', 'b'))).not.toBe(digest);
  });
});

describe("a reference in an operator's table", () => {
  /** The smallest object with a value at a path. */
  const holding = (path: string, leaf: Json): Json =>
    (path.replace(/\[\?.*?\)\]/g, '').match(/\[\]|[^.[\]]+/g) ?? []).reduceRight<Json>(
      (inner, step) => (step === '[]' ? [inner] : { [step === '*' ? 'secretAccessKey' : step]: inner }),
      leaf,
    );

  it('keeps its name, however like a password that is', () => {
    const name = 'zq7x1bv4k9m2p8w5';
    const lost = OPERATOR_ROWS.flatMap(({ key, row }) =>
      (row.references ?? []).flatMap(({ path }) => {
        const { group, kind } = splitKindKey(key);
        const isMap = /\*$|Ref(erence)?$|credential$/.test(path);
        const fields = holding(path, isMap ? { name, key: name } : name) as JsonObject;
        const object = { ...fields, apiVersion: `${group}/v1`, kind, metadata: { name: 'a' } };
        return redactorFor().object(object) === object ? [] : `${key} ${path}`;
      }),
    );
    expect(lost).toEqual([]);
  });

  it.each([
    "spec: {digestAuth: {secret: users7x1bv4}, plugin: {jwt: {secret: '«users7x1bv4»'}}}",
    "spec: {basicAuth: {secret: '«admin:$apr1$Zq7x1Bv4»'}}",
    `metadata: {annotations: {${LAST_APPLIED}: '{"spec":{"digestAuth":{"secret":"users7x1bv4"}}}'}}`,
  ])('%s', (marked) => expectMasks(`apiVersion: traefik.io/v1alpha1\nkind: Middleware\n${marked}`));
});

describe('driftmap.yaml', () => {
  it('adds and exempts names, in fields, variables, flags and text', () => {
    const redactor = redactorFor("masking: {names: ['*_pin', hook-url], exempt: ['DEMO_*']}");
    expectMasks(env('CARD_PIN', '«/123»'), redactor);
    expectMasks(
      'spec: {args: [\'--hook-url=«https://a/b»\'], file: "door_pin = «12»\\ndemo_token = a\\ntoken = «b»"}',
      redactor,
    );
    expectMasks(env('DEMO_PASSWORD', 'hunter'), redactor);
  });

  it('leaves a field that is declared to name another object', () => {
    const redactor = redactorFor('kinds: {example.com/Thing: {references: [{field: spec.password, to: core/Secret}]}}');
    expectMasks("spec: {password: db, token: '«a»'}", redactor);
    expectMasks("apiVersion: example.com/v1\nkind: Other\nspec: {password: '«db»'}", redactor);
  });

  it('refuses a pattern that matches every name', () => {
    expect(configSchema.safeParse({ masking: { exempt: ['*'] } }).error?.message).toContain('must be a name');
  });
});
