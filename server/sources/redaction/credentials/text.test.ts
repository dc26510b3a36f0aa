import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { maskDigestsIn } from '@/lib/k8s/redaction';
import { DigestKey } from '@/server/sources/redaction/digest-key';
import { LogMasker } from './log-masker';
import { CredentialNames } from './names';
import { maskText } from './text';

const names = new CredentialNames({ names: [], exempt: [] });
const key = new DigestKey();
const digested = (text: string, isProse = false) =>
  maskText(text, { names, isProse, mask: (name, credential) => key.digest('', name, credential) });

/** Each credential stands between « and ». */
function expectMasks(marked: string, isProse = false) {
  const masked = digested(marked.replace(/[«»]/g, ''), isProse);
  expect(maskDigestsIn(masked)).toBe(marked.replace(/«[^»]*»/g, '(redacted)'));
  expect(digested(masked, isProse)).toBe(masked);
}

// Put together here, so that scanners of this repository do not take them for real ones.
const token = (prefix: string, length: number) => prefix + 'Zq7x1Bv4'.repeat(20).slice(0, length);
const pem = (label: string, body: string) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
const BASE64 = token('', 64);

describe('a credential in text', () => {
  it.each([
    'host: db\npassword: «s3cr3t»\nport: 5432',
    'password: «correct horse battery»  # rotate me\r\nuser: app\r\n',
    '# password: «old-one»\npassword: "«with \\"quotes\\"»"\napiKey: \'«it\'\'s»\'',
    'auth:\n  password: |\n    «line one\n    line two»\n  user: app\n',
    'password:\n  «on-the-next-line»\nuser: app',
    'password:\n  value: «nested»\ntoken:\n  secretName: api-token\n',
    'env:\n- name: DB_PASSWORD\n  value: «hunter»\n- name: MODE\n  value: fast\n- value: «reversed»\n  name: API_TOKEN\n',
    'args:\n- --password\n- «hunter»\n- --user\n- app\n- --token=«abc»\n',
    '{"host": "db", "password": "«hunter»", "port": 5432, "pin_password": «123456»}',
    '{\n  "clientSecret": "«abc»",\n  "args": ["--token", "«def»", "--verbose"]\n}\n',
    '{"env":[{"name":"DB_PASSWORD","value":"«hunter»"},{"name":"A","value":"b"}]}',
    '{"values":"host: db\\npassword: «hunter»\\nport: 1\\n"}',
    '{"config":"{\\"password\\":\\"«hunter»\\",\\"host\\":\\"db\\"}"}',
    '{"auths":{"r.example.com":{"auth":"«dXNlcjpwYXNz»"}}}',
    'db: {host: db, password: «hunter», port: 1}',
    '[database]\nuser = app\npassword = «hunter two»\n; secret_key = «old»\n',
    'spring.datasource.password=«p@ss;w&rd,1»\nspring.datasource.url=jdbc:postgresql://db/x?user=a&password=«b1»&ssl=true',
    'Server=db;User Id=app;Password=«hunter»;Initial Catalog=shop',
    'DefaultEndpointsProtocol=https;AccountName=a;AccountKey=«abc123==»;EndpointSuffix=core.windows.net',
    'host=db user=app password=«hunter» sslmode=require',
    'upstream app:«hunter»@db.shop.svc:5432 of mailto:ops@example.com runs web:1.2@sha256:12345',
    `oci://robot:«hunter»@registry.example/web@sha256:${'0a'.repeat(32)}`,
    'mongosh --eval \'db.auth("app", "«hunter»")\'',
    'SNMP_COMMUNITY=«hunter»\nCOMMUNITY=gardeners',
    'OTEL_EXPORTER_OTLP_HEADERS=x-honeycomb-team=«Zq7x1Bv4»',
    'export API_TOKEN="«abc»"\nPGPASSWORD=«hunter» psql -h db\n',
    'java -Xmx1g -Ddb.password=«hunter» -jar app.jar',
    "run --token «abc» --user app --client-secret \\\n  '«a b»' --password=«x»",
    'maxmemory 1gb\nrequirepass «hunter»\n',
    '<db><user>app</user><password>«hunter»</password><property name="api.key" value="«abc»"/></db>',
    'password: «${DB_PASSWORD:-hunter}»',
    'postgres://app:«hunter»@db:5432/x?sslmode=require',
    'redis://:«p@ss/w#rd»@cache:6379/0,amqp://a:«12345»@queue',
    `https://«${token('', 32)}»@sentry.example.com/1`,
    'app:«hunter»@tcp(db:3306)/shop',
    `https://a.example.com/file?sv=2020&sig=«${token('', 40)}»&se=1`,
    `see «${token('eyJ', 20)}.${token('eyJ', 30)}.${token('', 43)}».`,
    ...['ghp_', 'github_pat_', 'glpat-', 'xoxb-', 'sk_live_', 'sk-ant-', 'AIza', 'hvs.'].map(
      (prefix) => `x «${token(prefix, 36)}» y`,
    ),
    `id «${'AKIA' + 'Q7ZX'.repeat(4)}»`,
    `https://a.webhook.office.com/webhookb2/a/IncomingWebhook/«${token('', 32)}/b»`,
    `https://hooks.slack.com/services/T01/B02/«${token('', 24)}»`,
    'curl -H "Authorization: Bearer «abc123def»" -u app:«hunter» https://a.example.com',
    'mysqladmin ping -h db -uroot -p«hunter» && redis-cli -h cache -a «hunter» ping',
    "CREATE USER app WITH PASSWORD '«hunter»';",
    pem('CERTIFICATE', BASE64) + pem('RSA PRIVATE KEY', `«${BASE64}\nAB==»`),
    `private_key: |\n  ${pem('PRIVATE KEY', `«${BASE64}»`).replaceAll('\n', '\n  ')}`,
    JSON.stringify({ type: 'service_account', x: pem('PRIVATE KEY', `«${BASE64}»`) }),
    `-----BEGIN OPENSSH PRIVATE KEY-----\n«${BASE64}\n${BASE64}»\nand so on`,
    `x: «${btoa(pem('EC PRIVATE KEY', BASE64))}»\ny: ${btoa(pem('CERTIFICATE', BASE64))}`,
    'apiVersion: v1\ndata:\n  a: «YQ==»\n  b: |\n    «two\n    lines»\nkind: Secret\nmetadata:\n  name: db\n---\nkind: ConfigMap\ndata:\n  a: b\n',
    'items:\n- kind: ConfigMap\n  data:\n    a: b\n- kind: Secret\n  stringData: {p: «hunter», q: «true»}\n  type: Opaque\n- data:\n    c: d\n',
    'kubectl apply -f - <<EOF\nkind: Secret\n{{- if .x }}\nstringData:\n  a: «hunter»\n  b: {{ .Values.b }}\nEOF\necho done: yes',
    '[{"data":{"a":"«YQ==»"},"kind":"Secret","metadata":{"name":"x"}},{"kind":"ConfigMap","data":{"a":"b"}}]',
    'api_keys:\n  - «hunter»\n  # old\n  - "«two»"\nhosts:\n  - Zq7x1Bv4\ntokens:\n- «Zq7x1Bv4»\n',
    '{"apiKeys":["«a»", "«b»"],"hosts":["Zq7x1Bv4"],"secrets":{"db":"«Zq7x1Bv4»","name":"db1x"}}',
    'tokens = ["«Zq7x1Bv4»"]\npasswords = [\n  "«a»", # first\n  "«b»",\n]\nhost = "db"',
    'secrets:\n  db: «Zq7x1Bv4»\n  tls: web-tls\npasswords:\n  admin: «hunter»\nuser: app',
    'passwords: {admin: «hunter», b: ${B}}\napiKeys: [«a», {{ .b }}, «c»]',
    '[passwords]\nadmin = «hunter»\n[server]\nhost = db',
    'secureJsonData:\n  httpHeaderValue1: «hunter»\njsonData:\n  httpHeaderName1: X-Scope',
    '- name: api-token\n  type: string\n  default: «hunter»\n- name: mode\n  default: fast',
    'requirepass «hunter»',
    'auth_pass «hunter»',
    'sentinel auth-pass mymaster «hunter»\nuser app on >«hunter» ~* +@all',
    'db.password:«hunter»\ndb.user:app',
    '<property>\n  <name>javax.jdo.option.ConnectionPassword</name>\n  <value>«hunter»</value>\n</property><name>a</name><value>b</value>',
    '<password><![CDATA[«a<b]»]]></password><entry key="db.password">«hunter»</entry>',
    `gitlab_rails['smtp_password'] = "«hunter»"\napp.config["SECRET_KEY"] = "«a»"\nconfig["token"] = token`,
    `define('DB_PASSWORD', '«hunter»');\ndefine('DB_USER', 'app');\nos.getenv("API_TOKEN", "«a»")`,
    'proxy_set_header X-Api-Key "«hunter»";\nproxy_set_header Authorization $http_authorization;\nset $api_token "«a»";',
    'stats auth admin:«hunter»\nuser bob insecure-password «Zq7x1Bv4»',
    'PlainLoginModule required username="admin" password="«a»" user_alice="«hunter»";',
    "CREATE USER a IDENTIFIED WITH mysql_native_password BY '«hunter»';",
    'curl -X POST "http://a?b=c&d=e" \\\n  -u admin:«hunter» \\\n  http://x\nmysql -h db \\\n-p«hunter» \\\n  -e x\nmkdir -pv a',
    'curl -H "PRIVATE-TOKEN:«hunter»" -H x-api-key:«hunter» http://a',
    'mongosh -u root -p «a» --eval x; sqlcmd -U sa -P «b»; etcdctl --user root:«c» get; etcdctl --user=root:«d»',
    'rabbitmqctl add_user app «a»\nmc alias set m http://minio:9000 admin «b»\nldapsearch -D cn=a -w «c»',
    'command: [redis-server, --requirepass]\nargs: [«hunter»]\nother: [--token, «a», --verbose]',
    'postgres://app:«2024#Winterq»@db:5432/x mysql://app:«2024/Winter»@db/x https://app:«1?x»@web',
    `admin: «${['', 'argon2id', 'v=19', 'm=65540,t=3,p=4', token('', 11), token('', 22)].join('$')}»`,
  ])('is masked, and nothing else, in %j', (marked) => expectMasks(marked));

  it.each([
    'dial postgres://app:«hunter»@db:5432: connection refused',
    'login failed, password: «hunter2» was refused',
    'level=error msg="cannot connect" password=«hunter» host=db',
    'Invalid value: core.EnvVar{Name:"DB_PASSWORD", Value:"«hunter»", ValueFrom:(*core.EnvVarSource)(nil)}',
    'config is {User:app Password:«hunter» Host:db}',
    'Object: &{map["data":map["a":"«YQ==»"] "kind":"Secret" "metadata":map["name":"db"]]}',
    '{"Authorization":["Token «abc»"],"X-Api-Key":["«hunter»"],"Accept":["text/html"]}',
    'headers map[Accept:[a] Authorization:[Bearer «abc»] X-Api-Key:[«hunter»]]',
    'Authorization: ApiKey «Zq7x1Bv4==» sent',
    'Authorization: SSWS «Zq7x1Bv4»',
    'authorization: bearer «hunter»',
    'map[password:«hunter» user:app client-secret:«a»] secrets:map[a:«Zq7x1Bv4» b:«Zq7x1Bv4»]',
    '\u001b[36mpassword\u001b[0m=«hunter»',
    `\u001b[32m«${token('ghp_', 36)}»\u001b[0m`,
  ])('is masked in the message %j', (marked) => expectMasks(marked, true));
});

describe('ordinary text', () => {
  it.each([
    'password_file: /run/secrets/db\ntoken: /var/run/secrets/kubernetes.io/serviceaccount/token\nprivate_key: certs/tls.key',
    'token_ttl: 24h\ntoken: 15m\nusePassword: true\npassword: false\nmax_tokens: 4096\npassword: ""\nsecret: null',
    'existingSecret: db1\nsecretName: db\ntlsSecret: web-tls\nsecret: db-credentials\npasswordKey: postgres-password',
    'password: $(DB_PASSWORD)\ntoken: ${TOKEN}\nsecret: {{ .Values.secret }}\napiKey: $API_KEY\nclientSecret: $oidc.clientSecret',
    'password: ENC[AES256_GCM,data:abc,type:str]\ntoken: vault:secret/data/a#b\napi_key: <your key>',
    'postgres://app:$(DB_PASSWORD)@db/x oci://registry:5000/app@sha256:abc ssh://git@host:22/a.git http://a:80,http://u@b',
    'image: example.com/reset-password:v1.2\nhost: redis-auth:6379\nsubject: system:serviceaccount:a:token:b',
    'password:\n  secretKeyRef:\n    name: db\n    key: password\ntoken: {name: a, key: b}',
    'checksum/secret: 4b227777d4dd1fc61c6f884f48641d02b4d121d3fd328cb08b5531fcacdabf8a',
    'TOKEN=$(cat /var/run/token)\nread -p "Password: " pw; echo "x"\ntoken = get_token()\npassword = os.environ["P"]',
    'run --password-stdin --no-password shop --token --verbose --token-file /a/b --secret-name db --auth basic',
    'location / {\n  proxy_pass http://web;\n  fastcgi_pass 127.0.0.1:9000;\n}',
    'auth_type: oauth2\nauth: SCRAM-SHA-256\nsortKey: createdAt\nkey: topology.kubernetes.io/zone\ntoken_url: https://a/b',
    'app: sk-learn-inference-service-canary\nhelp: Basic authentication is off',
    'grep -q -- "-----BEGIN PRIVATE KEY-----" tls.key || exit 1\necho ok',
    pem('CERTIFICATE', BASE64),
    '- objectName: "db-password"\n  secretPath: "secret/data/db"\n  secretKey: "password"\n',
    'passwordSecret:\n  secretName: my-user\n  password: password\nsecrets:\n  encryptionKey: db-encryption-key',
    'imagePullSecrets:\n- gitlab2registry\n- name: a1b\nsecrets: [db-credentials]\ntokens:\n  ttl: 1h\n  signing: /etc/a',
    'passwd: files systemd\ngroup: files',
    '{"forgotPassword":"Forgot your password?","invalidToken":"The token is invalid"}',
    'run --tls-private-key tls/key; docker run --name mongo -p 27017:27017 mongo; mongosh -p --quiet',
    'Password reset',
    'PASS=$((PASS+1))\nSSH_PRIVATE_KEY=id_rsa',
    'reset-password:4b22777',
    'Enter the password below\nusage: login <user> <password> now</p>',
    'http://web:8080?to=bob@example.com https://registry:443/@scope/a postgres://db:5432/x?user=a@b',
  ])('stays as it is: %j', (text) => expectMasks(text));

  it.each([
    'MountVolume.SetUp failed for volume "token" : secret "db" not found',
    'failed to fetch token: unexpected status: 401 Unauthorized',
    'failed to fetch anonymous token: Get "https://auth.example.com/token?scope=a": EOF',
    'token: expired',
    'token: i/o timeout',
    'invalid token: [invalid bearer token, lookup failed]',
    'authorization: request was denied',
    "couldn't find key password in Secret shop/db",
    'invalid password: must have 8 characters, use --token to sign in',
    'failed to sync secret: shop/db-credentials',
  ])('stays as it is in the message %j', (text) => expectMasks(text, true));
});

it('masks any password of a setting whole, and a second pass changes nothing', () => {
  // Whatever follows `@host.name/` in a URL is its path.
  const password = fc.stringMatching(/^[A-Za-z\d]{2}[\w!%+@^~./-]{0,20}Q7x$/).filter((text) => !/@.+\..*\//.test(text));
  const forms = [
    'password: X\n',
    'a.password=X',
    '{"password":"X"}',
    'run --password X',
    'https://a:X@b/',
    'a?token=X&b=c',
  ];
  fc.assert(
    fc.property(password, fc.constantFrom(...forms), (secret, form) => expectMasks(form.replace('X', `«${secret}»`))),
    { seed: 1, numRuns: 500 },
  );
});

describe('a log', () => {
  const through = (...chunks: string[]) => {
    const masker = new LogMasker(names);
    const lines = chunks.flatMap((chunk) => masker.mask(chunk.split('\n').map((text) => ({ text }))));
    return lines.map(({ text }) => text).join('\n');
  };

  it('keeps its lines, and masks a key that arrives in several chunks', () => {
    const [begin, end] = pem('PRIVATE KEY', '').split('\n\n') as [string, string];
    expect(through(`start\n${begin}\n${BASE64}`, BASE64, `AB==\n${end.trim()}\nready token=a1`)).toBe(
      `start\n${begin}\n(redacted)\n(redacted)\n(redacted)\n${end}ready token=(redacted)`,
    );
  });

  it('masks the rest of a key whose beginning is before the tail', () => {
    expect(through(`${BASE64}\n${BASE64}\nready\n${BASE64}`)).toBe(`(redacted)\n(redacted)\nready\n${BASE64}`);
  });

  it('masks a Secret manifest', () => {
    expect(through('kind: Secret\ndata:', '  a: YQ==\ntype: Opaque')).toBe(
      'kind: Secret\ndata:\n  a: (redacted)\ntype: Opaque',
    );
  });
});
