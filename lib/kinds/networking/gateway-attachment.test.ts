import { expect, it } from 'vitest';
import { inspect } from '@/lib/kinds/testing/fixture';

const from = (namespaces: string): string => `allowedRoutes: {namespaces: {${namespaces}}}`;
const byTeam = (team: string): string => from(`from: Selector, selector: {matchLabels: {team: ${team}}}`);

/** The route and its hosts, its parent reference, the first listener, and what the finding says is lacking. */
it.each([
  ['HTTPRoute r', '', '', '', undefined],
  ['HTTPRoute r', '', 'sectionName: http, port: 80', '', undefined],
  ['HTTPRoute r', '', 'sectionName: http, port: 53', '', 'is called http and has port 53'],
  ['HTTPRoute r', '', 'sectionName: dns', '', 'takes HTTPRoutes'],
  ['GRPCRoute r', '', '', 'allowedRoutes: {kinds: [{kind: HTTPRoute}]}', 'takes GRPCRoutes'],
  ['HTTPRoute blog/r', '', '', '', 'allows routes from namespace blog'],
  ['HTTPRoute blog/r', '', '', from('from: All'), undefined],
  ['HTTPRoute blog/r', '', '', byTeam('news'), undefined],
  ['HTTPRoute blog/r', '', '', byTeam('sales'), 'allows routes from namespace blog'],
  ['HTTPRoute unseen/r', '', '', byTeam('sales'), undefined],
  ['HTTPRoute r', 'b.example', '', 'hostname: a.example', 'serves b.example'],
  ['HTTPRoute r', 'b.example, a.example', '', 'hostname: a.example', undefined],
  ['HTTPRoute r', 'x.y.a.example', '', 'hostname: "*.a.example"', undefined],
  ['HTTPRoute r', 'a.example', '', 'hostname: "*.a.example"', 'serves a.example'],
  ['HTTPRoute r', '"*.example"', '', 'hostname: a.example', undefined],
])('%s for [%s], attached by {%s} to a listener with {%s}', (route, hosts, reference, listener, lack) => {
  const { messages } = inspect(`
${route}: {spec: {hostnames: [${hosts}], parentRefs: [{name: g, namespace: shop, ${reference}}]}}
Gateway g: {spec: {listeners: [{name: http, port: 80, protocol: HTTP, ${listener}}, {name: dns, port: 53, protocol: UDP}]}}
Namespace blog: {labels: {team: news}}`);
  expect(messages).toEqual(lack === undefined ? [] : [expect.stringContaining(lack)]);
});

it("takes the controller's word that a route is accepted", () => {
  const { findings } = inspect(`
HTTPRoute r: {spec: {parentRefs: [{name: g}]}, status: {parents: [{parentRef: {name: g}, conditions: [{type: Accepted, status: "True"}]}]}}
Gateway g: {spec: {listeners: [{name: raw, port: 80, protocol: TCP}]}}`);
  expect(findings).toEqual([]);
});
