import type { Field } from '@/lib/k8s/field';
import type { KindKey } from '@/lib/k8s/identity';
import { CONFIG_MAP, SECRET, SERVICE } from '@/lib/k8s/kind-keys';
import type { NamedTarget } from '@/lib/kinds/definition';
import { qualifiedName } from '@/lib/kinds/qualified-name';
import { settingsOf } from './calls';
import { containersOf, type Container } from './containers';

/** The endings of flags whose value is an object's name. `--client-secret=VALUE` is a credential, and is not among them. */
const FLAGS: readonly (readonly [RegExp, KindKey])[] = [
  [/config-?maps?(-?name)?$/i, CONFIG_MAP],
  [/(secret-?name|(tls|ssl|ca|certs?|certificate)-?secret|default-ssl-certificate)$/i, SECRET],
  [/(publish(ed)?-?service|default-backend-service)$/i, SERVICE],
];
const MAY_NAME_ONE = /config-?map|secret|certificate|service/i;

/** A quick check that skips parsing for most containers, which have no such flag. */
function mayNameOne({ field }: Container): boolean {
  return [...field.get('command').strings, ...field.get('args').strings].some((text) => MAY_NAME_ONE.test(text));
}

/** What a controller reads through the API, as in `--configmap=$(POD_NAMESPACE)/settings`. All are guesses. */
export function namedInArguments(spec: Field, namespace: string | null): NamedTarget[] {
  return containersOf(spec)
    .filter(mayNameOne)
    .flatMap((container) =>
      settingsOf(container, namespace).flatMap(({ name, value, field }) => {
        const kind = name.startsWith('-') ? FLAGS.find(([pattern]) => pattern.test(name))?.[1] : undefined;
        const note = `${name} in ${container.name}`;
        return (kind === undefined ? [] : qualifiedName(value, kind, namespace)).map((id): NamedTarget => ({
          id,
          field: field.path,
          note,
          inferred: true,
          ifPresent: true,
        }));
      }),
    );
}
