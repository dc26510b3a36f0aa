image:
  # No image is published. Build deploy/Dockerfile, push it, and name it here.
  repository: ''
  # The chart's appVersion when empty. A digest wins over a tag.
  tag: ''
  digest: ''
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

rbac:
  # False leaves all roles and bindings to you.
  create: true
  # With names here, Driftmap reads only those namespaces, through a Role in each, and no cluster-scoped kind.
  namespaces: []
  # Lets Driftmap list Secrets. It drops their values, but whoever takes over its pod could read them.
  secrets: false
  # Lets Driftmap read pods' logs.
  logs: true
  # Custom kinds, by API group. Without `resources`, all of the group's.
  #   - group: cert-manager.io
  #   - group: argoproj.io
  #     resources: [rollouts]
  customKinds: []

auth:
  # token: every holder sees all that Driftmap sees. oidc and proxy: each viewer sees what RBAC allows them.
  mode: token
  sessionMaxAge: 12h
  token:
    # A Secret that holds the token. When empty, the chart makes one, and keeps it across upgrades.
    secretName: ''
    secretKey: token
  oidc:
    issuer: ''
    clientId: ''
    # A Secret that holds the client's secret. A public client has none.
    secretName: ''
    secretKey: client-secret
    scopes: []
    # These four should match the API server's, so that a viewer has the name that RBAC knows.
    userClaim: ''
    userPrefix: ''
    groupsClaim: ''
    groupsPrefix: ''
  proxy:
    # The CIDRs that the proxy connects from. Anything in them can claim to be anyone.
    trusted: []

# The address at which browsers reach Driftmap. By default, that of the Ingress.
publicUrl: ''

history:
  enabled: true
  maxAge: 7d
  # Keep it well under persistence.size.
  maxSize: 1GB

# More than one needs a database. See docs/postgresql.md.
replicas: 1

# Keeps history, baselines, acceptances and sign-ins in PostgreSQL.
database:
  # A Secret that holds the URL, postgres://USER:PASSWORD@HOST/DATABASE. When empty, they are kept on the volume.
  secretName: ''
  secretKey: url
  # A Secret that holds the replicas' key for digests, of 32 bytes or more. When empty, the chart makes one, and keeps it.
  digestKey:
    secretName: ''
    secretKey: digest-key

# Applies to more than one replica.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# Other clusters to watch, beside the one that Driftmap runs in.
kubeconfig:
  # A Secret that holds a kubeconfig. Its other keys are files beside it, such as a token or a certificate.
  secretName: ''
  secretKey: config
  # Only the contexts that are named here are watched.
  contexts: []

# Holds history, baselines and the key for digests. Without it, they go with the pod. With a database, no claim is made.
persistence:
  enabled: true
  size: 5Gi
  # The cluster's default class when empty.
  storageClass: ''
  existingClaim: ''

# The content of driftmap.yaml.
config: {}

# The team's walkthroughs, which every viewer can read: see docs/writing-walkthroughs.md. Give one of the two.
tours:
  # File names that end in .md, and their content.
  files: {}
  # A ConfigMap in the release's namespace with such keys.
  existingConfigMap: ''

service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  enabled: false
  host: ''
  className: ''
  annotations: {}
  tls:
    enabled: true
    # The controller's default certificate when empty.
    secretName: ''

# Needs the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# Alert rules on the metrics, as a PrometheusRule. Needs the same CRDs.
prometheusRule:
  enabled: false
  labels: {}
  # How long errors, and drift, must last.
  errorsFor: 10m
  driftFor: 30m

serviceAccount:
  create: true
  name: ''
  annotations: {}

resources:
  requests:
    cpu: 100m
    memory: 384Mi
  limits:
    memory: 2Gi

# OpenShift assigns the user and group ids, so there the chart leaves them out. auto looks for OpenShift's API.
openshift: auto

# These two meet the restricted Pod Security Standard.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ''

# Anyone who can read the pod can read its arguments, so give secrets through extraEnv's secretKeyRef.
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
