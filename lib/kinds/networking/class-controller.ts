import type { Field } from '@/lib/k8s/field';
import { DAEMON_SET, DEPLOYMENT, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import type { NamedTarget, RuleContext, Relationship, Summary } from '@/lib/kinds/definition';

const CONTROLLER_KINDS = [DEPLOYMENT, DAEMON_SET, STATEFUL_SET];

/** Maps a class's controller name to the image that implements it. */
const KNOWN_CONTROLLERS: readonly (readonly [RegExp, RegExp])[] = [
  [/^k8s\.io\/.*nginx/, /ingress-nginx\/controller|nginx-ingress-controller/],
  [/^nginx\.org\//, /nginx\/nginx-(plus-)?ingress/],
  [/^gateway\.nginx\.org\//, /nginx-gateway-fabric[:@]/],
  [/^traefik\.io\//, /(^|[/-])traefik([:@]|$)/],
  [/^haproxy/, /haproxytech\/kubernetes-ingress|haproxy-ingress/],
  [/^projectcontour\.io\//, /\/contour([:@]|$)/],
  [/^istio\.io\//, /\/pilot([:@]|$)/],
  [/^(ingress|gateway)\.k8s\.aws\//, /aws-load-balancer-controller/],
  [/^azure\/application-gateway/, /azure-application-gateway/],
  [/konghq\.com\//, /kong\/(kubernetes-ingress-controller|gateway-operator)/],
  [/^gateway\.envoyproxy\.io\//, /envoyproxy\/gateway/],
  [/cilium/, /cilium\/operator/],
];

/** Only workloads that look like this have their arguments read. */
const LOOKS_LIKE_A_CONTROLLER = /ingress|gateway|controller/;

/** A class names its controller by a string that no object carries, so the workload behind it is an inference. */
export function classController(key: string): Relationship {
  return {
    type: 'uses',
    to: CONTROLLER_KINDS,
    declaredBy: `\`spec.${key}\`, found in a workload's arguments or known by its image (inferred)`,
    computed: (subject, ctx) => controllersOf(ctx.body(subject.id).get('spec', key), ctx),
  };
}

function controllersOf(field: Field, ctx: RuleContext): NamedTarget[] {
  const controller = field.string;
  if (controller === undefined) return [];
  const image = KNOWN_CONTROLLERS.find(([name]) => name.test(controller))?.[1];
  const runsImage = ({ facts }: Summary): boolean => facts.images?.some((each) => image?.test(each)) ?? false;
  const candidates = CONTROLLER_KINDS.flatMap((kind) => ctx.list(kind, null))
    .filter((each) => runsImage(each) || LOOKS_LIKE_A_CONTROLLER.test([each.name, each.facts.images].join()))
    .map((workload) => ({ workload, args: argumentsOf(ctx.body(workload.id)) }));
  const naming = candidates.filter(({ args }) =>
    args.some((arg) => arg === controller || arg.endsWith(`=${controller}`)),
  );
  const namesAnother = (args: string[]): boolean => args.some((arg) => arg.startsWith('--controller-class'));
  const found =
    naming.length > 0 ? naming : candidates.filter(({ workload, args }) => runsImage(workload) && !namesAnother(args));
  return found.map(({ workload }) => ({ id: workload.id, field: field.path, inferred: true, note: 'controller' }));
}

function argumentsOf(workload: Field): string[] {
  return workload
    .itemsAt('spec', 'template', 'spec', 'containers')
    .flatMap((container) => [...container.get('command').strings, ...container.get('args').strings]);
}
