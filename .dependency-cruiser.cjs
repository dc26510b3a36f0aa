// The layers of docs/architecture.md. A folder may import only those before it. Type imports count too.
const ANALYSES = [
  'health',
  'rbac',
  'audit',
  'releases',
  'drift',
  'acceptances',
  'diff',
  'changes',
  'loops',
  'controllers',
  'incidents',
  'posture',
  'hazards',
  'preview',
];
const LIB = [
  ...['k8s', 'query', 'kinds', 'store', ...ANALYSES.map((name) => `analysis/${name}`)].map((name) => `lib/${name}/`),
  'lib/analysis/[^/]+$',
  ...['config', 'views', 'learn', 'report', 'export', 'layout', 'api'].map((name) => `lib/${name}/`),
];
const SERVER = ['platform', 'sources', 'history', 'engine', 'http', 'cli'].map((name) => `server/${name}/`);
const LAYERS = [...LIB, ...SERVER];

const TESTS = ['\\.test\\.ts$', '/testing/'];
const TOOLS = '^(lab|e2e|bench|conformance|scripts|deploy)/';

/** @type {import('dependency-cruiser').IConfiguration} */
module.exports = {
  forbidden: [
    { name: 'no-circle-of-files', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'no-circle-of-folders',
      severity: 'error',
      scope: 'folder',
      from: { path: '^(components|lib|server)/' },
      to: { circular: true },
    },
    ...LAYERS.slice(0, -1).map((layer, index) => ({
      name: 'no-upward-import',
      severity: /** @type {const} */ ('error'),
      from: { path: `^${layer}` },
      to: { path: LAYERS.slice(index + 1).map((above) => `^${above}`) },
    })),
    {
      name: 'in-no-layer',
      severity: 'error',
      from: { path: '^(lib|server)/', pathNot: LAYERS.map((layer) => `^${layer}`) },
      to: {},
    },
    {
      name: 'no-page-in-server',
      severity: 'error',
      from: { path: '^(lib|server)/' },
      to: { path: '^(app|components)/' },
    },
    { name: 'no-server-in-page', severity: 'error', from: { path: '^(app|components)/' }, to: { path: '^server/' } },
    { name: 'no-route-in-component', severity: 'error', from: { path: '^components/' }, to: { path: '^app/' } },
    { name: 'no-tool-in-product', severity: 'error', from: { pathNot: TOOLS }, to: { path: TOOLS } },
  ],
  options: {
    includeOnly: '^(app|components|lib|server|lab|e2e|bench|conformance|scripts|deploy)/',
    exclude: { path: TESTS },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
