import { CONFIG_MAP, SECRET, SERVICE } from '@/lib/k8s/kind-keys';
import type { KindRow, OperatorTable, ReferenceRow } from '@/lib/kinds/operators/table';
import { TRAEFIK_GROUPS } from '@/lib/kinds/operators/traefik-names';

const own = (path: string, kind: string): ReferenceRow => ({ path, to: [kind], providerQualified: true });
const secret = (path: string): ReferenceRow => ({ path, to: [SECRET] });

const backend = (path: string): ReferenceRow[] => [
  { path, to: [SERVICE, 'TraefikService'], type: 'routes', providerQualified: true },
  // The transport is looked up in the backend's namespace, which may not be the route's.
  own(`${path}[?(!@.namespace)].serversTransport`, 'ServersTransport'),
];

const TLS: ReferenceRow[] = [
  { ...secret('spec.tls.secretName'), note: 'TLS certificate' },
  // Traefik has a built-in option and store called "default", which an object in any namespace may replace.
  own('spec.tls.options[?(@.name!="default")]', 'TLSOption'),
  { ...own('spec.tls.options[?(@.name=="default")]', 'TLSOption'), ifPresent: true },
  { ...own('spec.tls.store', 'TLSStore'), ifPresent: true },
];

const trust = (path: string): ReferenceRow[] => [
  secret(`${path}.rootCAsSecrets[]`),
  secret(`${path}.rootCAs[].secret`),
  { path: `${path}.rootCAs[].configMap`, to: [CONFIG_MAP] },
  secret(`${path}.certificatesSecrets[]`),
];

const STREAM_BACKEND: ReferenceRow = {
  path: 'spec.routes[].services[]',
  to: [SERVICE],
  type: 'routes',
  providerQualified: true,
};
const ROUTE: Partial<KindRow> = { role: 'route', statusOptional: true, card: ['spec.routes[].match'] };

export const TRAEFIK: OperatorTable = {
  groups: TRAEFIK_GROUPS,
  category: 'networking',
  kinds: {
    IngressRoute: {
      ...ROUTE,
      about:
        'An IngressRoute has Traefik send the HTTP requests that match its rules to Services. Each rule may pass them through Middlewares first.',
      references: [...backend('spec.routes[].services[]'), own('spec.routes[].middlewares[]', 'Middleware'), ...TLS],
    },
    IngressRouteTCP: {
      ...ROUTE,
      about:
        'An IngressRouteTCP has Traefik send TCP connections to Services. It can tell them apart by server name only when they use TLS.',
      references: [
        STREAM_BACKEND,
        own('spec.routes[].services[][?(!@.namespace)].serversTransport', 'ServersTransportTCP'),
        own('spec.routes[].middlewares[]', 'MiddlewareTCP'),
        ...TLS,
      ],
    },
    IngressRouteUDP: {
      ...ROUTE,
      about:
        'An IngressRouteUDP has Traefik send UDP packets to Services. It has no rules, so it takes all that reaches its entry points.',
      card: ['spec.entryPoints[]'],
      references: [STREAM_BACKEND],
    },
    TraefikService: {
      about:
        'A TraefikService splits or mirrors requests among Services. A route names it in place of a single Service.',
      role: 'route',
      statusOptional: true,
      references: [
        'spec.weighted.services[]',
        'spec.highestRandomWeight.services[]',
        'spec.mirroring',
        'spec.mirroring.mirrors[]',
      ].flatMap(backend),
    },
    Middleware: {
      about:
        'A Middleware has Traefik check or change HTTP requests on their way to a Service. A route that names a missing one is not served.',
      statusOptional: true,
      references: [
        own('spec.chain.middlewares[]', 'Middleware'),
        ...backend('spec.errors.service'),
        ...['basicAuth', 'digestAuth', 'rateLimit.redis'].map((path) => secret(`spec.${path}.secret`)),
        ...['forwardAuth', 'rateLimit.redis'].flatMap((path) => [
          secret(`spec.${path}.tls.caSecret`),
          secret(`spec.${path}.tls.certSecret`),
        ]),
      ],
    },
    MiddlewareTCP: {
      about:
        'A MiddlewareTCP has Traefik limit TCP connections by source address or number. It acts only on the routes that name it.',
      statusOptional: true,
    },
    ServersTransport: {
      about:
        'A ServersTransport sets how Traefik connects to HTTP backends. It holds timeouts, trusted authorities and client certificates.',
      statusOptional: true,
      references: trust('spec'),
    },
    ServersTransportTCP: {
      about:
        'A ServersTransportTCP sets how Traefik connects to TCP backends. It holds timeouts, trusted authorities and client certificates.',
      statusOptional: true,
      references: trust('spec.tls'),
    },
    TLSOption: {
      about:
        'A TLSOption sets the TLS versions, ciphers and client certificates that Traefik accepts. The one called default applies to routes that name none.',
      statusOptional: true,
      references: [secret('spec.clientAuth.secretNames[]')],
    },
    TLSStore: {
      about:
        'A TLSStore holds certificates that Traefik may serve for any route. Its default certificate is served when no other matches.',
      statusOptional: true,
      references: [secret('spec.defaultCertificate.secretName'), secret('spec.certificates[].secretName')],
    },
  },
};
