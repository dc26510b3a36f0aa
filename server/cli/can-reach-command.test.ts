import { it } from 'vitest';
import { app, make, service } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { runCli } from './testing/run-cli';

const POLICY = make('networking.k8s.io/v1', 'NetworkPolicy', 'shop/from-web', {
  spec: { podSelector: {}, ingress: [{ from: [{ podSelector: { matchLabels: { app: 'web' } } }] }] },
});
const items = [...app('shop/web'), ...app('shop/cart'), service('shop/cart'), POLICY];
const ALLOWED = `Deployment shop/web can reach Service shop/cart on 443/TCP.

web-0 and web-1 to cart-0 and cart-1 on 443/TCP
  egress   allowed  No policy isolates the sender for egress
  ingress  allowed  from-web allows any port from pods with app=web in this namespace
                    NetworkPolicy shop/from-web, spec.ingress[0].from[0]

NetworkPolicies take effect only if the network plugin enforces them.
`;

it.concurrent.for([
  ['deploy/web svc/cart --complete', 0, 'stdout', ALLOWED],
  ['deploy/cart deploy/web 80 --complete -o json', 1, 'stdout', '"verdict": "denied"'],
  ['deploy/cart deploy/web 80', 2, 'stderr', 'give --complete'],
  ['deploy/web svc/cart 80', 2, 'stderr', 'error: Service cart has no port 80. It has 443/TCP.\n'],
] as const)('can-reach %s exits %i', async ([words, code, stream, text], { expect }) => {
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const result = await runCli(['can-reach', ...words.split(' '), '--from', '-'], { input });
  expect(result).toMatchObject({ code, [stream]: expect.stringContaining(text) });
});
